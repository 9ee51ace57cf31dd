// Copies between two layouts on the GPU, through shared memory, so that both sides move whole lines.
#pragma once

#include "weft/backend/cuda/loops.hpp"
#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int transpose_edge = 32;

template <class T>
__global__ void __launch_bounds__(cuda_block_threads)
    transpose_kernel(T* to, const T* from, Transposition plane, unsigned tiles_down) {
  constexpr int lines = cuda_block_threads / transpose_edge;
  __shared__ Uninitialized<T, transpose_edge*(transpose_edge + 1)> storage;  // padded against bank conflicts
  const auto held = [&](int i, int j) -> T& { return storage.data()[i * (transpose_edge + 1) + j]; };
  const Index top = Index{Gpu::block_index().x % tiles_down} * transpose_edge;
  const Index left = Index{Gpu::block_index().x / tiles_down} * transpose_edge;
  const int rows = static_cast<int>(min(plane.rows - top, transpose_edge));
  const int columns = static_cast<int>(min(plane.columns - left, transpose_edge));
  const int lane = Gpu::thread_index().x;
  WEFT_UNROLL
  for (int turn = 0; turn < transpose_edge; turn += lines) {
    const int i = turn + Gpu::thread_index().y;
    if (i < rows && lane < columns) held(i, lane) = from[(top + i) * plane.from_pitch + left + lane];
  }
  Gpu::block_barrier();
  WEFT_UNROLL
  for (int turn = 0; turn < transpose_edge; turn += lines) {
    const int j = turn + Gpu::thread_index().y;
    if (j < columns && lane < rows) to[(left + j) * plane.to_pitch + top + lane] = held(lane, j);
  }
}

// Thin planes are left to the generic copy, which wastes no threads on them.
template <class T>
  requires(sizeof(T) <= 16)
bool launch_transposition(const Gpu::Space& space, std::string_view label, T* to, const T* from,
                          const Transposition& plane) {
  const Index down = ceil_div(plane.rows, transpose_edge);
  const Index tiles = down * ceil_div(plane.columns, transpose_edge);
  if (min(plane.rows, plane.columns) < transpose_edge / 2 || tiles > Gpu::most_blocks_x) return false;
  launch_kernel<transpose_kernel<T>>(
      space, label, {dim3_of(tiles), dim3_of(transpose_edge, cuda_block_threads / transpose_edge)}, to, from,
      plane, static_cast<unsigned>(down));
  return true;
}

}  // namespace WEFT_NAMESPACE::detail
