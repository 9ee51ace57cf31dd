// How a CPU cuts a product's result into tiles, and its depth into parts.
#pragma once

#include "weft/kernels/cpu/common.hpp"

namespace WEFT_NAMESPACE::detail {

// The register tile of the instruction set in use, in elements.
struct RegisterShape {
  Index lanes;
  Index rows;
  Index columns;
};

struct CpuTiling {
  Index down = 1;  // tiles along each side of a result
  Index across = 1;
  Index threads = 1;
  bool shared = false;    // all threads work on one tile at a time
  bool unpacked = false;  // the products are small or thin enough to pack nothing

  TilePlace place(const RegisterShape& registers, const Tiles& shape, Index t) const {
    if (down * across == 1) return {{0, shape.rows}, {0, shape.columns}, t};
    return {aligned_share_of(shape.rows, registers.lanes, t % down, down),
            aligned_share_of(shape.columns, unpacked ? 4 : registers.columns, t / down % across, across),
            t / (down * across)};
  }
};

template <class T>
bool is_small_product(const Tiles& shape) {
  return std::is_floating_point_v<T> && shape.batches == 1 &&
         max(max(shape.rows, shape.columns), shape.depth) <= CpuKernels::in_place_edge;
}

template <class T>
bool may_skip_packing(const Tiles& shape) {
  constexpr Index most = 3 * CpuKernels::in_place_edge * CpuKernels::in_place_edge;
  return std::is_floating_point_v<T> && (min(shape.rows, shape.columns) <= CpuKernels::thin_edge ||
                                         (shape.rows * shape.columns <= most && shape.depth <= most &&
                                          (shape.rows + shape.columns) * shape.depth <= most));
}

// A thin product is bound by reading its operands.
template <class T>
bool is_worth_sharing(const Tiles& shape) {
  const auto results = static_cast<double>(shape.rows * shape.columns * shape.batches);
  const auto lines = static_cast<double>(shape.rows + shape.columns) * static_cast<double>(shape.batches);
  const auto depth = static_cast<double>(shape.depth);
  return results * (depth + 6) * reals_in<T> * sizeof(T) >= 8 * CpuKernels::least_parallel_product ||
         lines * depth * sizeof(T) >= 8 * CpuKernels::least_parallel_pass;
}

// A tile for each thread. Each is at least 256 bytes tall, so it has whole vectors if the result does.
template <class T>
CpuTiling choose_small_tiling(const Tiles& shape, Index threads) {
  Index down = max(shape.rows * Index{sizeof(T)} / 256, 1);
  while (threads % down != 0) --down;
  return {down, min(threads / down, ceil_div(shape.columns, 4)), threads, false, true};
}

// Large results are shared by all threads, a large tile at a time, so that little is packed twice. Otherwise
// each thread has tiles of its own, as square as can be.
template <class T>
CpuTiling choose_tiling(const RegisterShape& registers, const Tiles& shape, Index threads) {
  if (!is_worth_sharing<T>(shape)) threads = 1;
  if (is_small_product<T>(shape)) return choose_small_tiling<T>(shape, threads);
  CpuTiling tiling{.threads = threads, .unpacked = may_skip_packing<T>(shape)};
  tiling.shared = tiling.threads > 1 && shape.batches < threads && shape.columns >= 512 &&
                  shape.depth >= 128 && shape.rows >= max(512, 2 * registers.rows * threads);
  const Index edge =
      tiling.shared || threads == 1 ? CpuKernels::shared_tile_edge : CpuKernels::solo_tile_edge;
  tiling.down = ceil_div(shape.rows, edge);
  tiling.across = ceil_div(shape.columns, edge * 8 / max(sizeof(T), 8));
  if (tiling.shared || tiling.threads == 1) return tiling;
  // Until the threads have equal numbers of tiles, or plenty, cut the longer side.
  const auto count = [&] { return tiling.down * tiling.across * shape.batches; };
  while (count() % tiling.threads != 0 && count() < 6 * tiling.threads) {
    const bool can_cut_rows = tiling.down < ceil_div(shape.rows, registers.rows);
    const bool can_cut_columns = tiling.across < ceil_div(shape.columns, registers.columns);
    if (!can_cut_rows && !can_cut_columns) break;
    // Threads that share rows each pack them, so a square is cut across its rows if it has enough of them.
    const Index excess = shape.rows * tiling.across - shape.columns * tiling.down;
    const bool taller = excess > 0 || (excess == 0 && shape.rows >= 4 * registers.rows * tiling.down);
    ++(can_cut_rows && (taller || !can_cut_columns) ? tiling.down : tiling.across);
  }
  return tiling;
}

template <class T, class Operand, class Shape>
Index CpuKernels::tile_parts(const Shape& shape) {
  if (shape.depth < 4 * least_part_depth || shape.rows * shape.columns > small_result ||
      !is_worth_sharing<T>(shape))
    return 1;
  return min(ceil_power_of_two(shape.depth / (2 * least_part_depth)), most_parts);
}

}  // namespace WEFT_NAMESPACE::detail
