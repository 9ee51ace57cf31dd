// Copies between two layouts on the GPU, through shared memory, so that both sides move whole lines.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int transpose_edge = 32;
inline constexpr int transpose_lines = 8;  // that a block moves at once

template <class T>
struct TransposeTile {
  T* to;
  const T* from;
  Transposition plane;
  unsigned tiles_down;

  WEFT_DEVICE void operator()(const GpuBlock& /*block*/) const {
    using Padded = Uninitialized<T, transpose_edge*(transpose_edge + 1)>;  // against bank conflicts
    auto& storage = Gpu::shared_variable<Padded, TransposeTile>();
    const auto held = [&](int i, int j) -> T& { return storage.data()[i * (transpose_edge + 1) + j]; };
    const Index top = Index{Gpu::block_index().x % tiles_down} * transpose_edge;
    const Index left = Index{Gpu::block_index().x / tiles_down} * transpose_edge;
    const int rows = static_cast<int>(min(plane.rows - top, transpose_edge));
    const int columns = static_cast<int>(min(plane.columns - left, transpose_edge));
    T* const target = to + Gpu::block_index().y * plane.to_step;
    const T* const source = from + Gpu::block_index().y * plane.from_step;
    const int lane = static_cast<int>(Gpu::thread_index().x);
    WEFT_UNROLL
    for (int line = 0; line < transpose_edge; line += transpose_lines) {
      const int i = line + static_cast<int>(Gpu::thread_index().y);
      if (i < rows && lane < columns) held(i, lane) = source[(top + i) * plane.from_pitch + left + lane];
    }
    Gpu::block_barrier();
    WEFT_UNROLL
    for (int line = 0; line < transpose_edge; line += transpose_lines) {
      const int j = line + static_cast<int>(Gpu::thread_index().y);
      if (j < columns && lane < rows) target[(left + j) * plane.to_pitch + top + lane] = held(lane, j);
    }
  }
};

// Thin planes are left to the generic copy, which wastes no threads on them.
template <class T>
  requires(sizeof(T) <= 16)
bool launch_transposition(const Gpu::Space& space, std::string_view label, T* to, const T* from,
                          const Transposition& plane) {
  const Index down = ceil_div(plane.rows, transpose_edge);
  const Index tiles = down * ceil_div(plane.columns, transpose_edge);
  if (min(plane.rows, plane.columns) < transpose_edge / 2 || tiles > Gpu::most_blocks_x ||
      plane.count > Gpu::most_blocks_yz)
    return false;
  launch_blocks<transpose_edge * transpose_lines, 0>(
      space, label, {tiles, {transpose_edge, transpose_lines}, 0, plane.count},
      TransposeTile<T>{to, from, plane, static_cast<unsigned>(down)});
  return true;
}

}  // namespace WEFT_NAMESPACE::detail
