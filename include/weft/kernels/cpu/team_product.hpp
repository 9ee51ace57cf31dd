// One small product that a team shares, on a CPU: each member takes some columns to the vector kernel.
#pragma once

#include "weft/kernels/cpu/unpacked_product.hpp"
#include "weft/kernels/generic/team_product.hpp"

namespace WEFT_NAMESPACE::detail {

// Says whether the product suits that kernel.
template <class T>
bool multiply_by_members([[maybe_unused]] const SmallProducts<T>& job, [[maybe_unused]] int rank,
                         [[maybe_unused]] int size) {
  if constexpr (std::is_floating_point_v<T>) {
    if (job.alpha == T{0} || job.b.columns < size || job.a.rows == 0 || job.a.columns == 0) return false;
    UnpackedProduct<T>(job, job.a.rows, job.b.columns, false)
        .multiply(size == 1 ? job : job.columns_in(share_of(job.b.columns, rank, size)));
  }
  return std::is_floating_point_v<T>;
}

template <class Member, class Job>
WEFT_FORCE_INLINE void CpuKernels::team_product(const Member& member, const Job& job) {
  WEFT_IF_HOST(if (multiply_by_members(job.plain, member.team_rank(), member.team_size())) return;)
  multiply_in_team_blocks<4, true>(member, job);
}

}  // namespace WEFT_NAMESPACE::detail
