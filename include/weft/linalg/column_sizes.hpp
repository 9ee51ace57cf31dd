// Measures a matrix's columns.
#pragma once

#include "weft/linalg/finite_check.hpp"

namespace WEFT_NAMESPACE::detail {

// Calls finish(part, j, size) with the largest real or imaginary part in each `part_rows` rows of each
// column, or NaN if they hold one.
template <class Space, class T, class Finish>
struct ColumnSizes {
  using R = Real<T>;

  Columns<const T> a;
  Index part_rows;
  Finish finish;

  WEFT_FUNCTION void operator()(const TeamMember<Space>& team) const {
    const Index j = team.league_rank() % a.columns;
    const Index part = team.league_rank() / a.columns;
    const Columns<const T> own = a.block({part * part_rows, min((part + 1) * part_rows, a.rows)}, {j, j + 1});
    PartRank<R> rank = 0;
    weft::parallel_reduce(
        TeamVectorRange(team, own.rows),
        [&](Index i, PartRank<R>& most) { keep_extreme<false>(most, rank_of_parts(own(i, 0))); },
        Max<PartRank<R>>(rank));
    weft::single(PerTeam(team), [&] { finish(part, j, own.rows > 0 ? __builtin_bit_cast(R, rank) : R{0}); });
  }
};

template <class R>
struct KeepSize {
  Columns<R> sizes;

  WEFT_FUNCTION void operator()(Index part, Index j, R size) const { sizes(part, j) = size; }
};

// Calls finish(0, j, size) for each whole column.
template <class Space, class T, class Finish>
void measure_columns(const Space& space, const char* label, const Columns<const T>& a, const Finish& finish) {
  using R = Real<T>;
  constexpr Index part_rows = 16'384;
  const Index parts = ceil_div(a.rows, part_rows);
  if (parts <= 1) {
    return weft::parallel_for(label, TeamPolicy<Space>(space, a.columns, AUTO),
                              ColumnSizes<Space, T, Finish>{a, part_rows, finish});
  }
  const ScratchMatrix<Space, R> sizes(space, parts, a.columns);
  weft::parallel_for(label, TeamPolicy<Space>(space, parts * a.columns, AUTO),
                     ColumnSizes<Space, T, KeepSize<R>>{a, part_rows, {sizes.matrix()}});
  measure_columns(space, label, sizes.matrix().readonly(), finish);
}

}  // namespace WEFT_NAMESPACE::detail
