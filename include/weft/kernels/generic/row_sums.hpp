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
  static constexpr bool is_triangle = false;

  AddTerm add_term;
  Matrix<const T, Left> a;
  Matrix<const T, true> x;

  WEFT_FORCE_INLINE T x_at([[maybe_unused]] Index p) const {
    if constexpr (HasX) return x(p, 0);
    return {};
  }

  // Those of some columns that have a term in row i, and those of some rows that have one in column p.
  WEFT_FORCE_INLINE static Interval columns_of(Index /*i*/, Interval columns) { return columns; }
  WEFT_FORCE_INLINE static Interval rows_of(Index /*p*/, Interval rows) { return rows; }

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

// The same over the terms on one side of the diagonal. Only the kernels of the fixed order take it.
template <class T, bool Left, class AddTerm>
struct TriangleRowSums : RowSums<T, Left, true, AddTerm> {
  static constexpr bool is_triangle = true;

  bool lower;

  WEFT_FORCE_INLINE Interval columns_of(Index i, Interval columns) const {
    return side_of(i, lower, columns);
  }
  WEFT_FORCE_INLINE Interval rows_of(Index p, Interval rows) const { return side_of(p, !lower, rows); }

  WEFT_FORCE_INLINE static Interval side_of(Index diagonal, bool before, Interval all) {
    const Index cut = min(max(before ? diagonal : diagonal + 1, all.begin), all.end);
    return before ? Interval{all.begin, cut} : Interval{cut, all.end};
  }
};

// The columns of one part of a row.
template <class T>
WEFT_FORCE_INLINE Interval part_of_row(Index columns, Index part, Index parts) {
  return has_fixed_order<T> ? whole_segments_of(columns, row_segment<T>, part, parts)
                            : aligned_share_of(columns, split_k_unit, part, parts);
}

template <class Job, class Visit>
struct RowSumKernel {
  Job job;
  Index parts;
  Visit visit;

  WEFT_FUNCTION void operator()(Index i, Index part) const {
    using T = typename Job::value_type;
    using V = Simd<T, 1>;
    constexpr int count = has_fixed_order<T> ? row_accumulators<T> : 1;
    const Interval depth = job.columns_of(i, part_of_row<T>(job.a.columns, part, parts));
    V sums[std::size_t{count}];
    for (Index first = depth.begin / count * count; first < depth.end; first += count) {
      // A whole group has no branch between its terms, so their loads are in flight together.
      constexpr int group = count < 8 ? count : 8;
      unrolled<count / group>([&](int g) WEFT_DETAIL_INLINED {
        const Index p = first + Index{g} * group;
        const auto add = [&](int e) WEFT_DETAIL_INLINED {
          job.add(sums[g * group + e], V(job.a(i, p + e)), V(job.x_at(p + e)));
        };
        if (p >= depth.begin && p + group <= depth.end) return unrolled<group>(add);
        if (p >= depth.end) return;
        unrolled<group>([&](int e) WEFT_DETAIL_INLINED {
          if (p + e >= depth.begin && p + e < depth.end) add(e);
        });
      });
    }
    fold_halves<count>(sums);
    visit(i, part, sums[0][0]);
  }
};

template <class Space, class Job, class Visit>
void GenericKernels::row_sums(const Space& space, std::string_view label, const Job& job, Index parts,
                              const Visit& visit) {
  launch_box(space, label, Box<2, true>{{}, {job.a.rows, parts}},
             RowSumKernel<Job, Visit>{job, parts, visit});
}

}  // namespace WEFT_NAMESPACE::detail
