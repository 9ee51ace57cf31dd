// Sets each element of a matrix from the same elements of others, on a GPU: 16 bytes to a thread, if aligned.
#pragma once

#include "weft/kernels/generic/transform.hpp"
#include "weft/kernels/gpu/manifest.hpp"
#include "weft/kernels/gpu/wide_access.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Space, class Job>
void GpuKernels::transform(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  Index wide = 0;
  if constexpr (constexpr int lanes = wide_lanes<T>; lanes > 1) {
    if (job.all_operands([](const auto& m) { return has_aligned_columns(m); }))
      wide = job.out.rows / lanes * lanes;
    launch_transform<Simd<T, lanes>, WideAccess<>>(space, label, job, {0, wide});
  }
  launch_transform<Simd<T, 1>, PlainAccess>(space, label, job, {wide, job.out.rows});
}

}  // namespace WEFT_NAMESPACE::detail
