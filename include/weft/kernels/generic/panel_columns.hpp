// LU and Cholesky on a few columns of a panel: the portable forms.
//
// In every form, an element loses its products one at a time, from the first column on. So under
// WEFT_STRICT_FP they all give the same bits.
#pragma once

#include "weft/kernels/generic/largest.hpp"
#include "weft/parallel/team/launch.hpp"
#include "weft/parallel/team/nested.hpp"

namespace WEFT_NAMESPACE::detail {

// Factors some columns of a panel, from their diagonal down, and interchanges the panel's whole rows. Its
// columns are contiguous, and it has no fewer rows than columns. `pivots` has one for each of those, which
// counts from `first_row` above the panel.
template <class T>
struct LuColumns {
  using value_type = T;

  Columns<T> panel;
  Interval columns;
  Index* pivots;
  Index first_row;
  BlockExchange exchange;
  bool solves_beside;  // for the rows of U in all the later columns: see PanelWidths
};

// Turns the elements below a pivot into multipliers. They stay as they are below a zero, and are divided if
// the pivot's reciprocal could overflow.
template <class T>
struct PivotDivisor {
  T pivot;
  bool has_reciprocal = sum_of_parts(pivot) >= std::numeric_limits<Real<T>>::min();
  T reciprocal = has_reciprocal ? T{1} / pivot : T{1};

  WEFT_FORCE_INLINE T operator()(const T& element) const {
    return has_reciprocal || pivot == T{0} ? element * reciprocal : element / pivot;
  }
};

template <class Space, class T>
struct ChoosePivot {
  LuColumns<T> job;
  Index j;

  WEFT_FUNCTION void operator()(const TeamMember<Space>& team) const {
    const LargestTerms<T> terms{job.panel.block({j, job.panel.rows}, {j, j + 1}).readonly()};
    typename LargestTerms<T>::Best best{};
    weft::parallel_reduce(TeamVectorRange(team, terms.x.rows), terms,
                          MaxLoc<typename LargestTerms<T>::SizeRank>(best));
    const Index pivot = j + (best.val == 0 ? 0 : best.loc);
    team.team_barrier();
    weft::parallel_for(TeamVectorRange(team, job.panel.columns), [&](Index column) {
      const T kept = job.panel(j, column);
      job.panel(j, column) = job.panel(pivot, column);
      job.panel(pivot, column) = kept;
    });
    weft::single(PerTeam(team), [&] { job.pivots[j] = job.first_row + pivot; });
  }
};

// Clears the first column of `a` below its pivot.
template <class T>
struct EliminateRow {
  Columns<T> a;

  WEFT_FUNCTION void operator()(Index i) const {
    const T multiplier = PivotDivisor<T>{a(0, 0)}(a(i, 0));
    a(i, 0) = multiplier;
    for (Index j = 1; j < a.columns; ++j) a(i, j) -= multiplier * a(0, j);
  }
};

// The forms differ in the signs of their zeros.
template <class T>
struct ClearZeroSigns {
  Columns<T> a;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const { a(i, j) = total_of(a(i, j)); }
};

template <class Space, class T>
void clear_zero_signs([[maybe_unused]] const Space& space, [[maybe_unused]] std::string_view label,
                      [[maybe_unused]] const Columns<T>& a) {
  if constexpr (strict_fp)
    launch_box(space, label, Box<2, true>{{}, {a.rows, a.columns}, {}, least_parallel_elements},
               ClearZeroSigns<T>{a});
}

template <class Space, class Job>
void GenericKernels::lu_columns(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  const Index rows = job.panel.rows;
  for (Index j = job.columns.begin; j < job.columns.end; ++j) {
    weft::parallel_for(label, TeamPolicy<Space>(space, 1, AUTO), ChoosePivot<Space, T>{job, j});
    launch_range(space, label, Range{1, rows - j - 1, least_parallel_elements},
                 EliminateRow<T>{job.panel.block({j, rows}, {j, job.columns.end})});
  }
  clear_zero_signs(space, label, job.panel.block({job.columns.begin, rows}, job.columns));
}

// Factors the lower triangle of the square at the top of `a`, whose columns are contiguous, and solves the
// rows below it. A pivot that is not positive leaves NaN or zero on the diagonal.
template <class T>
struct CholeskyColumns {
  using value_type = T;

  Columns<T> a;
  BlockExchange exchange;

  WEFT_FORCE_INLINE T remainder(Index i, Index j) const {
    T rest = a(i, j);
    for (Index k = 0; k < j; ++k) rest -= a(i, k) * weft::conj(a(j, k));
    return rest;
  }

  WEFT_FORCE_INLINE Real<T> reciprocal(Index j) const { return 1 / weft::real(a(j, j)); }

  WEFT_FUNCTION void factor_square() const {
    for (Index j = 0; j < a.columns; ++j) {
      a(j, j) = std::sqrt(weft::real(remainder(j, j)));
      const Real<T> factor = reciprocal(j);
      for (Index i = j + 1; i < a.columns; ++i) a(i, j) = remainder(i, j) * factor;
    }
  }

  // Iteration 0 takes the square, and a later launch the rows below.
  WEFT_FUNCTION void operator()(Index i) const {
    if (i == 0) return factor_square();
    for (Index j = 0; j < a.columns; ++j) a(i, j) = remainder(i, j) * reciprocal(j);
  }
};

template <class Space, class Job>
void GenericKernels::cholesky_columns(const Space& space, std::string_view label, const Job& job) {
  launch_range(space, label, Range{0, 1}, job);
  launch_range(space, label, Range{job.a.columns, job.a.rows - job.a.columns}, job);
}

}  // namespace WEFT_NAMESPACE::detail
