// Row sums on the simulated GPU: the CPU's, with each row that a kernel visits watched as an iteration.
#pragma once

#include "weft/kernels/checked/manifest.hpp"
#include "weft/kernels/cpu/row_sums.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Space, class Job, class Visit>
void CheckedKernels::row_sums(const Space& /*space*/, std::string_view label, const Job& job, Index parts,
                              const Visit& visit) {
  watch<1>(label, visit, {}, {job.a.rows}, true, [&] {
    CpuKernels::row_sums(Serial{}, label, job, parts,
                         [&visit](Index i, Index part, typename Job::value_type sum) {
                           as_iteration([&] { visit(i, part, sum); }, i);
                         });
  });
}

}  // namespace WEFT_NAMESPACE::detail
