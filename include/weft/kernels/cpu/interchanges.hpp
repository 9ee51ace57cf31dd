// Interchanges a matrix's rows on a CPU: each thread makes all the swaps in its own columns.
#pragma once

#include <algorithm>

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/generic/interchanges.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
void interchange_columns(const Interchanges<T>& job, Interval columns) {
  const Index width = job.a.leans_left() ? CpuKernels::interchanged_columns : columns.size();
  const auto row_at = [&](Index step) {
    return job.backwards ? job.steps.end - 1 - step : job.steps.begin + step;
  };
  for (Index first = columns.begin; first < columns.end; first += width) {
    const Columns<T> a = job.a.columns_in({first, min(first + width, columns.end)});
    for (Index step = 0; step < job.steps.size(); ++step) {
      const Index k = row_at(step);
      const Index pivot = job.pivots[k];
      if (a.column_stride == 1 &&
          step + 2 < job.steps.size()) {  // each row starts with a miss, which nothing foresees
        for (Index j = 0; j < min(a.columns, CpuKernels::interchange_prefetch_bytes / Index{sizeof(T)});
             j += Index{cache_line_bytes / sizeof(T)}) {
          prefetch(a.address(row_at(step + 2), j));
          prefetch(a.address(job.pivots[row_at(step + 2)], j));
        }
      }
      if (pivot == k) continue;
      if (a.column_stride == 1) {
        std::swap_ranges(&a(k, 0), &a(k, 0) + a.columns, &a(pivot, 0));
      } else {
        for (Index j = 0; j < a.columns; ++j) std::swap(a(k, j), a(pivot, j));
      }
    }
  }
}

template <class Space, class Job>
void CpuKernels::interchange_rows(const Space& space, std::string_view label, const Job& job) {
  const bool parallel = job.steps.size() * job.columns() > least_parallel_elements;
  run_workers(space, label, parallel, job, [](const Job& own, int rank, int threads) {
    const Interval mine = aligned_share_of(own.columns(), 8, rank, threads);
    const Index gap = own.skipped.begin;
    interchange_columns(own, {mine.begin, min(mine.end, gap)});
    interchange_columns(own, {max(mine.begin, gap) + own.skipped.size(), mine.end + own.skipped.size()});
  });
}

}  // namespace WEFT_NAMESPACE::detail
