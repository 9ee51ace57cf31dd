// After LU's leaf on a GPU: interchanges the rows of the panel's other columns, and may solve for the rows of
// U beside the leaf. A warp takes a column, with a lane for each of the leaf's rows.
#pragma once

#include "weft/kernels/generic/panel_columns.hpp"
#include "weft/kernels/gpu/exchange.hpp"

namespace WEFT_NAMESPACE::detail {

// Where each of the leaf's top rows came from, and where the row that stood there went.
struct LeafMoves {
  int from[FixedBlocks::leaf_columns<float>];
  int to[FixedBlocks::leaf_columns<float>];
};

WEFT_DEVICE LeafMoves& leaf_moves(const BlockExchange& exchange) {
  static_assert(sizeof(LeafMoves) <= exchange_header_bytes / 2);
  return *reinterpret_cast<LeafMoves*>(static_cast<char*>(exchange.memory) + exchange_header_bytes / 2);
}

template <class T>
struct GpuBesideLeaf {
  static constexpr int width = FixedBlocks::leaf_columns<T>;
  static constexpr int threads = 256;
  static constexpr int warps = threads / Gpu::warp_lanes;

  LuColumns<T> job;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    const int lane = static_cast<int>(Gpu::thread_index().x % Gpu::warp_lanes);
    const int count = static_cast<int>(job.columns.size());
    const Index other = block.rank * warps + Gpu::thread_index().x / Gpu::warp_lanes;
    const Index j = other < job.columns.begin ? other : other + count;
    const bool solves = job.solves_beside && j > job.columns.begin;
    Gpu::await_earlier_kernels();
    if (j >= job.panel.columns) return;
    const int row = lane < count ? lane : 0;
    T* const column = &job.panel(job.columns.begin, j);
    const T* const square = &job.panel(job.columns.begin + row, job.columns.begin);
    const int from = leaf_moves(job.exchange).from[row];
    const int to = leaf_moves(job.exchange).to[row];
    T l[width];
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) l[k] = solves && k < row ? square[k * job.panel.column_stride] : T{};
    const T old = column[row];
    T x = column[from];
    Gpu::warp_barrier();
    if (solves) {
      WEFT_UNROLL
      for (int k = 0; k < width - 1; ++k) {
        const T above = shuffle(x, k);
        if (k < row) x -= l[k] * above;
      }
    }
    if (lane >= count) return;
    column[lane] = x;
    if (to >= count) column[to] = old;
  }
};

template <class T>
void finish_beside_leaf(const Gpu::Space& space, std::string_view label, const LuColumns<T>& job) {
  using Kernel = GpuBesideLeaf<T>;
  launch_blocks<Kernel::threads, 1, KernelStart::early>(
      space, label, {ceil_div(job.panel.columns - job.columns.size(), Kernel::warps), {Kernel::threads}},
      Kernel{job});
}

}  // namespace WEFT_NAMESPACE::detail
