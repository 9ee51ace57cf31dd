// What the BLAS routines accept, and how they refuse the rest.
#pragma once

#include "weft/tile.hpp"

namespace WEFT_NAMESPACE {
namespace blas {

/// A view that a routine can write its result to.
template <class V, std::size_t Rank>
concept Output = ViewOfRank<V, Rank> && WritableView<V> && TileScalar<typename V::value_type>;

/// A view of the same rank, element type and memory as the output. It may be const.
template <class V, class Out>
concept InputLike =
    CopyableTo<V, Out> && std::is_same_v<typename V::memory_space, typename Out::memory_space>;

/// A matrix of the same element type and memory as the output, or its `conjugate` or `adjoint`.
template <class M, class Out>
concept MatrixFor = MatrixOperand<M, typename Out::value_type> &&
                    std::is_same_v<typename M::memory_space, typename Out::memory_space>;

/// An execution space that can touch the output.
template <class Space, class Out>
concept SpaceFor = ExecutionSpace<Space> && detail::can_access<Space, typename Out::memory_space>;

}  // namespace blas

namespace detail {

inline void check_extents(const char* operation, const Named& a, int a_dimension, const Named& b,
                          int b_dimension) {
  if (a.place.shape.extent[a_dimension] != b.place.shape.extent[b_dimension]) throw_mismatch(operation, a, b);
}

// Calls use(matrix), typed to be walked along its grain. Only LayoutStride leaves that open until now.
template <class V, class T, bool Left, class Use>
void along_grain(const Matrix<T, Left>& matrix, const Use& use) {
  if constexpr (std::is_same_v<typename V::array_layout, LayoutStride>) {
    if (!matrix.leans_left()) return use(matrix.template walked<!Left>());
  }
  use(matrix);
}

}  // namespace detail
}  // namespace WEFT_NAMESPACE
