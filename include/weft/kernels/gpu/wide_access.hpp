// Moves a Simd of 16 bytes in one access, which a GPU needs to use its whole bandwidth.
#pragma once

#include "weft/backend/gpu/gpu.hpp"
#include "weft/kernels/matrix.hpp"
#include "weft/simd/operations.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
inline constexpr int wide_lanes = 16 / sizeof(T);

// The address must be aligned as the Simd is, and in global memory if Global. Narrower ones move lane by
// lane.
template <bool Global = true>
struct WideAccess {
  template <class V>
  WEFT_FORCE_INLINE static V load(const typename V::value_type* from) {
    WEFT_IF_DEVICE(if constexpr (V::size() > 1 && sizeof(V) == 16) return Gpu::load_16_bytes<V, Global>(from);
                   else)
    return V::load(from);
  }

  template <class V>
  WEFT_FORCE_INLINE static void store(typename V::value_type* to, const V& value) {
    WEFT_IF_DEVICE(if constexpr (V::size() > 1 && sizeof(V) == 16) Gpu::store_16_bytes<Global>(to, value);
                   else)
    value.store(to);
  }
};

template <class T, bool Left>
WEFT_FORCE_INLINE bool has_aligned_columns(const Matrix<T, Left>& m) {
  return m.row_stride == 1 && (m.columns == 1 || m.column_stride % wide_lanes<T> == 0) &&
         reinterpret_cast<std::uintptr_t>(m.data) % 16 == 0;
}

// Whether wide accesses cover each column exactly.
template <class T, bool Left>
WEFT_FORCE_INLINE bool has_wide_columns(const Matrix<T, Left>& m) {
  return has_aligned_columns(m) && m.rows % wide_lanes<T> == 0;
}

}  // namespace WEFT_NAMESPACE::detail
