// Shares a factorisation's update among a CPU's threads in blocks, while one of them factors the next panel.
#pragma once

#include <cmath>

#include "weft/backend/host/shared_count.hpp"
#include "weft/kernels/cpu/common.hpp"

namespace WEFT_NAMESPACE::detail {

// An instance of the same type, so that what runs on one thread is not compiled again.
template <class Space>
Space one_thread_of(const Space& space) {
  if constexpr (std::is_constructible_v<Space, int>) {
    return Space(1);
  } else {
    return space;
  }
}

// One thread's panel must not take much longer than the others' update. Two threads gain less than the
// smaller products cost them.
template <class Space>
bool CpuKernels::looks_ahead(const Space& space, Index columns, Index panel_work) {
  return space.concurrency() > 2 &&
         columns >= max(look_ahead_share * panel_work * space.concurrency() / 16, 256);
}

template <class Space, class Update, class Panel>
void CpuKernels::update_in_blocks(const Space& space, std::string_view label, const BlockUpdate& shape,
                                  const Update& update, const Panel& panel) {
  const Index rows = shape.rows.size();
  const Index columns = shape.columns.size();
  const auto square = static_cast<Index>(std::sqrt(
      static_cast<double>(rows * columns) / static_cast<double>(update_blocks * space.concurrency() + 8)));
  const Index edge = min(max(square, least_update_edge), most_update_edge);
  const Index across = max(ceil_div(columns, edge), 1);
  const Index down = ceil_div(rows, edge * edge / max(ceil_div(columns, across), 1));
  const Space own = one_thread_of(space);
  SharedCount claimed;
  const bool parallel = rows * columns * shape.depth >= least_parallel_product;
  run_workers(space, label, parallel, shape, [&](const BlockUpdate& all, int rank, int /*threads*/) {
    if constexpr (!std::is_null_pointer_v<Panel>) {
      if (rank == 0) panel(own);
    }
    for (Index block = claimed.add_one(); block < down * across; block = claimed.add_one()) {
      const Interval i = aligned_share_of(rows, 24, block % down, down);
      const Interval j = aligned_share_of(columns, 24, block / down, across);
      update(own, Interval{all.rows.begin + i.begin, all.rows.begin + i.end},
             Interval{all.columns.begin + j.begin, all.columns.begin + j.end});
    }
  });
}

}  // namespace WEFT_NAMESPACE::detail
