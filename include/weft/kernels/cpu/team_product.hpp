// One small product that a team shares, on a CPU: each member takes some columns to the vector kernel.
#pragma once

#include "weft/kernels/cpu/in_place.hpp"
#include "weft/kernels/generic/team_product.hpp"

namespace WEFT_NAMESPACE::detail {

// Says whether the product suits that kernel.
template <class T>
bool multiply_by_members(const SmallProducts<T>& job, int rank, int size) {
  if (job.alpha == T{0} || job.b.columns < size) return false;
  if (size == 1) return multiply_in_place<true>(job);
  return multiply_in_place<true>(job.columns_in(share_of(job.b.columns, rank, size)));
}

template <class Member, class Job>
WEFT_FORCE_INLINE void CpuKernels::team_product(const Member& member, const Job& job) {
  WEFT_IF_HOST(if (multiply_by_members(job.plain, member.team_rank(), member.team_size())) return;)
  multiply_in_team_blocks<4, true>(member, job);
}

}  // namespace WEFT_NAMESPACE::detail
