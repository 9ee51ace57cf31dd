// Interchanges a matrix's rows as a list of pivots says: the portable form.
#pragma once

#include "weft/backend/backend.hpp"
#include "weft/kernels/generic/manifest.hpp"
#include "weft/kernels/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

// For each k of `steps` in turn, or from the last if `backwards`, swaps rows k and pivots[k], which is not
// above it. The columns `skipped` stay as they are.
template <class T>
struct Interchanges {
  using value_type = T;

  Columns<T> a;
  const Index* pivots;
  Interval steps;
  Interval skipped;
  bool backwards;

  WEFT_FORCE_INLINE Index columns() const { return a.columns - skipped.size(); }
  WEFT_FORCE_INLINE Index column(Index j) const { return j < skipped.begin ? j : j + skipped.size(); }
};

// What all the interchanges do to one of the rows that take a step. No other row moves but to or from these.
struct RowMove {
  int from;
  int to;
};

// Follows each such row backwards through the interchanges, and then each forwards.
struct TraceRow {
  const Index* pivots;
  Interval steps;
  bool backwards;
  RowMove* moves;

  WEFT_FUNCTION void operator()(Index trace) const {
    constexpr int together = 32;
    const int count = static_cast<int>(steps.size());
    const bool forwards = trace >= count;
    const Index i = forwards ? trace - count : trace;
    int row = static_cast<int>(steps.begin + i);
    for (int first = 0; first < count; first += together) {
      int ones[together];
      int others[together];
      WEFT_UNROLL
      for (int k = 0; k < together; ++k) {
        ones[k] = static_cast<int>(forwards ? steps.begin + first + k : steps.end - 1 - first - k);
        others[k] = first + k < count ? static_cast<int>(pivots[ones[k]]) : ones[k];
      }
      WEFT_UNROLL
      for (int k = 0; k < together; ++k) row = row == ones[k] ? others[k] : row == others[k] ? ones[k] : row;
    }
    (forwards != backwards ? moves[i].to : moves[i].from) = row;
  }
};

// All rows are fetched before any is placed.
template <class T>
struct MoveRows {
  Interchanges<T> job;
  const RowMove* moves;
  Columns<T> fetched;
  bool by_rows;
  bool places;

  WEFT_FORCE_INLINE void operator()(Index fast, Index slow) const {
    const Index i = by_rows ? slow : fast;
    const Index j = job.column(by_rows ? fast : slow);
    if (!places) {
      fetched(fast, slow) = job.a(moves[i].from, j);
      return;
    }
    if (moves[i].to >= job.steps.end) job.a(moves[i].to, j) = job.a(job.steps.begin + i, j);
    job.a(job.steps.begin + i, j) = fetched(fast, slow);
  }
};

template <class Space, class Job>
void GenericKernels::interchange_rows(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  const Index rows = job.steps.size();
  if (rows * job.columns() == 0) return;
  const Workspace moves(space, static_cast<std::size_t>(rows) * sizeof(RowMove));
  const Workspace room(space, static_cast<std::size_t>(rows * job.columns()) * sizeof(T));
  launch_range(space, label, Range{0, 2 * rows},
               TraceRow{job.pivots, job.steps, job.backwards, moves.template as<RowMove>()});
  const bool by_rows = !job.a.leans_left();
  const Point<2> extent{by_rows ? job.columns() : rows, by_rows ? rows : job.columns()};
  const Columns<T> fetched{room.template as<T>(), extent[0], extent[1], 1, extent[0]};
  for (const bool places : {false, true}) {
    launch_box(space, label, Box<2, true>{{}, extent, {}, least_parallel_elements},
               MoveRows<T>{job, moves.template as<RowMove>(), fetched, by_rows, places});
  }
}

}  // namespace WEFT_NAMESPACE::detail
