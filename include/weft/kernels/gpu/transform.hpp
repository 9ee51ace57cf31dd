// Sets each element of a matrix from the same elements of others, on a GPU: 16 bytes to a thread, if aligned.
#pragma once

#include "weft/kernels/generic/transform.hpp"
#include "weft/kernels/gpu/manifest.hpp"
#include "weft/kernels/gpu/wide_access.hpp"

namespace WEFT_NAMESPACE::detail {

// The threads after those of the whole vectors take the rows that are left, which saves a launch.
template <class Job>
struct WideTransformKernel {
  using T = typename Job::value_type;
  static constexpr int lanes = wide_lanes<T>;

  Job job;
  Index vectors;

  WEFT_FORCE_INLINE void operator()(Index k, Index j = 0) const {
    if (k < vectors) return job.template compute<Simd<T, lanes>, WideAccess<>>(k * lanes, j);
    job.template compute<Simd<T, 1>>(vectors * (lanes - 1) + k, j);
  }
};

template <class Space, class Job>
void GpuKernels::transform(const Space& space, std::string_view label, const Job& job) {
  if constexpr (constexpr int lanes = wide_lanes<typename Job::value_type>; lanes > 1) {
    if (job.all_operands([](const auto& m) { return has_aligned_columns(m); })) {
      const Index vectors = job.out.rows / lanes;
      return launch_down_columns(space, label, vectors + job.out.rows % lanes, job.out.columns,
                                 WideTransformKernel<Job>{job, vectors});
    }
  }
  GenericKernels::transform(space, label, job);
}

}  // namespace WEFT_NAMESPACE::detail
