// Sets each element of a matrix from the same elements of others, on a CPU: in its widest vectors, whatever
// the compiler's flags.
//
// Width matters even out of cache: with fewer instructions to a line, a core has more lines in flight. On a
// Xeon, AXPY takes a quarter longer in 16-byte vectors than in 64.
#pragma once

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/generic/transform.hpp"

namespace WEFT_NAMESPACE::detail {

// Threads share out a cache line's worth of rows at a time, so the same rows are left to single lanes at any
// thread count.
template <class Isa, class Job>
[[gnu::always_inline]] inline void transform_share(const Job& shared, int rank, int count) {
  using T = typename Job::value_type;
  using V = SimdOf<Isa, T>;
  constexpr int line = cache_line_bytes / sizeof(T);
  const CopyIfCheap<Job> job = shared;
  const bool contiguous = job.all_operands([](const auto& m) { return m.row_stride == 1; });
  const Index lines = ceil_div(job.out.rows, line);
  const Interval share = share_of(lines * job.out.columns, rank, count);
  for (Index j = share.begin / lines; j * lines < share.end; ++j) {
    Index i = max(share.begin - j * lines, 0) * line;
    const Index end = min((share.end - j * lines) * line, job.out.rows);
    for (; contiguous && i + line <= end; i += line)
      unrolled<line / V::size()>([&](int v)
                                     WEFT_DETAIL_INLINED { job.template compute<V>(i + v * V::size(), j); });
    WEFT_UNROLL_BY(1)
    for (; i < end; ++i) job.template compute<Simd<T, 1, Isa>>(i, j);
  }
}

template <class Space, class Job>
void CpuKernels::transform(const Space& space, std::string_view label, const Job& job) {
  const auto compute = for_instruction_set<Real<typename Job::value_type>, void(const Job&, int, int)>(
      []<class Isa>(Isa) { return &Isa::template run<transform_share<Isa, Job>, const Job&, int, int>; });
  run_workers(space, label, job.out.rows * job.out.columns > least_parallel_elements, job, compute);
}

}  // namespace WEFT_NAMESPACE::detail
