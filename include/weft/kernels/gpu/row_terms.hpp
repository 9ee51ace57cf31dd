// What the GPU's kernels for row sums share: how a thread loads its terms, and how a block folds its sums.
#pragma once

#include "weft/kernels/gpu/wide_access.hpp"

namespace WEFT_NAMESPACE::detail {

// Calls use(load(p)) for p = first, first + step, ... below `end`, with several loads in flight.
template <int Loads, class Load, class Use>
WEFT_DEVICE void stream(Index first, Index step, Index end, const Load& load, const Use& use) {
  for (; first + (Loads - 1) * step < end; first += Loads * step) {
    decltype(load(first)) loaded[Loads];
    WEFT_UNROLL
    for (int u = 0; u < Loads; ++u) loaded[u] = load(first + u * step);
    WEFT_UNROLL
    for (int u = 0; u < Loads; ++u) use(loaded[u]);
  }
  WEFT_UNROLL_BY(1)
  for (; first < end; first += step) use(load(first));
}

template <class A, class X>
struct RowOperands {
  A a;
  X x;
};

// A block may read only 128 bytes of a line, and its neighbour or its next step needs the rest.
template <class V>
WEFT_DEVICE V load_once(const typename V::value_type* from) {
  if constexpr (sizeof(V) == 16) {
    return Gpu::load_16_bytes_once<V>(from);
  } else {
    return V::load(from);
  }
}

// Folds the sums of the threads along y, a power of two, into those of the first. `scratch` has a V for each
// thread.
template <class V>
WEFT_DEVICE void fold_along_y(V& sums, V* scratch) {
  const Dim3 thread = Gpu::thread_index();
  const Dim3 size = Gpu::block_size();
  V* const own = scratch + thread.y * size.x + thread.x;
  for (unsigned half = size.y / 2; half > 0; half /= 2) {
    if (thread.y >= half && thread.y < 2 * half) *own = sums;
    Gpu::block_barrier();
    if (thread.y < half) sums += own[half * size.x];
  }
}

}  // namespace WEFT_NAMESPACE::detail
