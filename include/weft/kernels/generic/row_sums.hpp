// Sums terms along each row of a matrix: the portable form.
#pragma once

#include "weft/backend/backend.hpp"
#include "weft/kernels/generic/manifest.hpp"
#include "weft/kernels/matrix.hpp"
#include "weft/simd/operations.hpp"

namespace WEFT_NAMESPACE::detail {

// For each row i, `sum = add_term(sum, a(i, p), x(p))` over all p. Without HasX, there is no x.
template <class T, bool Left, bool HasX, class AddTerm>
struct RowSums {
  using value_type = T;
  static constexpr bool left = Left;
  static constexpr bool has_x = HasX;
  static constexpr bool is_library_kernel = LibraryKernel<AddTerm>;

  AddTerm add_term;
  Matrix<const T, Left> a;
  Matrix<const T, true> x;

  WEFT_FORCE_INLINE T x_at([[maybe_unused]] Index p) const {
    if constexpr (HasX) return x(p, 0);
    return {};
  }

  // `of_a` is as it is stored.
  template <class V>
  [[gnu::flatten]] WEFT_FORCE_INLINE void add(V& sum, const V& of_a, [[maybe_unused]] const V& of_x) const {
    if constexpr (HasX) {
      sum = add_term(V(sum), conjugated_if(a.conjugated, of_a), of_x);
    } else {
      sum = add_term(V(sum), conjugated_if(a.conjugated, of_a));
    }
  }
};

template <class Job, class Visit>
struct RowSumKernel {
  Job job;
  Index parts;
  Visit visit;

  WEFT_FUNCTION void operator()(Index i, Index part) const {
    using V = Simd<typename Job::value_type, 1>;
    const Interval depth = aligned_share_of(job.a.columns, split_k_unit, part, parts);
    V sum;
    for (Index p = depth.begin; p < depth.end; ++p) job.add(sum, V(job.a(i, p)), V(job.x_at(p)));
    visit(i, part, sum[0]);
  }
};

template <class Space, class Job, class Visit>
void GenericKernels::row_sums(const Space& space, std::string_view label, const Job& job, Index parts,
                              const Visit& visit) {
  launch_box(space, label, Box<2, true>{{}, {job.a.rows, parts}},
             RowSumKernel<Job, Visit>{job, parts, visit});
}

}  // namespace WEFT_NAMESPACE::detail
