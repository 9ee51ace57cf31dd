// The product of a stored triangle and a vector, which symv and trmv share.
#pragma once

#include "weft/blas/gemv.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
struct KeepRowSum {
  static constexpr bool is_library_kernel = true;

  T* sums;
  bool adds;

  WEFT_FORCE_INLINE void operator()(Index i, T sum) const { sums[i] = adds ? sums[i] + sum : sum; }
};

template <class Job, class T = typename Job::value_type>
struct AddDiagonalTerm {
  Job job;
  const T* sums;
  Update<T> update;

  WEFT_FUNCTION void operator()(Index i) const { update(i, sums[i] + job.diagonal_term(i)); }
};

// The result may overwrite x. In the fixed order, the terms on each side of the diagonal are a row sum. That
// reads a symmetric matrix twice, but gives the same bits however it is stored.
template <class Space, class Job, class T>
void multiply_triangle(const Space& space, const char* label, const Job& job, const Update<T>& update) {
  if constexpr (has_fixed_order<T>) {
    const Workspace<typename Space::memory_space> room(space,
                                                       static_cast<std::size_t>(job.a.rows) * sizeof(T));
    T* const sums = room.template as<T>();
    if constexpr (Job::direct)
      sum_rows(space, label, TriangleRowSums<T, true, Gemv>{{{}, job.a, job.x}, job.lower},
               KeepRowSum<T>{sums, false});
    if constexpr (Job::mirrored) {
      Matrix<const T, false> mirror = job.a.transposed();
      mirror.conjugated = job.conjugates_mirror();
      sum_rows(space, label, TriangleRowSums<T, false, Gemv>{{{}, mirror, job.x}, !job.lower},
               KeepRowSum<T>{sums, Job::direct});
    }
    launch_range(space, label, Range{0, job.a.rows, least_parallel_elements / 4},
                 AddDiagonalTerm<Job>{job, sums, update});
  } else {
    Kernels<Space>::triangle_product(space, label, job, update);
  }
}

}  // namespace WEFT_NAMESPACE::detail
