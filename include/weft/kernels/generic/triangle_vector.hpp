// Multiplies or solves one vector with a stored triangle: the portable forms.
#pragma once

#include "weft/kernels/generic/triangles.hpp"
#include "weft/kernels/update.hpp"

namespace WEFT_NAMESPACE::detail {

// Where the elements of a stored triangle stand in the matrix that it describes.
enum class TriangleUse { as_stored, transposed, symmetric };

// Kernels walk down the columns of `a`, so a triangle stored by rows is given transposed.
template <class T, TriangleUse Use>
struct TriangleAndVector {
  using value_type = T;
  static constexpr bool direct = Use != TriangleUse::transposed;
  static constexpr bool mirrored = Use != TriangleUse::as_stored;

  Matrix<const T, true> a;
  Matrix<const T, true> x;
  bool lower;
  bool unit;
  bool hermitian;

  WEFT_FORCE_INLINE bool conjugates_mirror() const { return a.conjugated != hermitian; }
  WEFT_FORCE_INLINE T as_direct(const T& stored) const { return a.conjugated ? weft::conj(stored) : stored; }
  WEFT_FORCE_INLINE T as_mirrored(const T& stored) const {
    return conjugates_mirror() ? weft::conj(stored) : stored;
  }

  WEFT_FORCE_INLINE T diagonal_term(Index i) const {
    return unit ? x(i, 0) : hermitian ? weft::real(a(i, i)) * x(i, 0) : a.value(i, i) * x(i, 0);
  }
};

template <class Job>
struct TriangleRowSum {
  Job job;
  typename Job::value_type* sums;

  WEFT_FUNCTION void operator()(Index i) const {
    auto sum = job.diagonal_term(i);
    for (Index p = 0; p < job.a.rows; ++p) {
      const bool stored = job.lower == (p < i);
      if (Job::direct && stored && p != i) sum += job.as_direct(job.a(i, p)) * job.x(p, 0);
      if (Job::mirrored && !stored && p != i) sum += job.as_mirrored(job.a(p, i)) * job.x(p, 0);
    }
    sums[i] = sum;
  }
};

template <class T>
struct UpdateFromSums {
  Update<T> update;
  const T* sums;

  WEFT_FUNCTION void operator()(Index i) const { update(i, sums[i]); }
};

template <class Space, class Job, class Output>
void GenericKernels::triangle_product(const Space& space, std::string_view label, const Job& job,
                                      const Output& update) {
  using T = typename Job::value_type;
  const Workspace<typename Space::memory_space> sums(space, static_cast<std::size_t>(job.a.rows) * sizeof(T));
  launch_range(space, label, Range{0, job.a.rows}, TriangleRowSum<Job>{job, sums.template as<T>()});
  launch_range(space, label, Range{0, job.a.rows}, UpdateFromSums<T>{update, sums.template as<T>()});
}

template <class Space, class Job>
void GenericKernels::vector_solve(const Space& space, std::string_view label, const Job& job) {
  launch_box(space, label, Box<2, true>{{}, {1, 1}, {}, 1},
             TriangleColumn<true, typename Job::value_type>{job, job.a.rows});
}

}  // namespace WEFT_NAMESPACE::detail
