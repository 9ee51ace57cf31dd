// Measures a matrix's columns.
#pragma once

#include "weft/linalg/finite_check.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr Index column_piece_rows = 16'384;

inline Index pieces_in_column(Index rows) { return max(ceil_div(rows, column_piece_rows), 1); }

// Pieces are counted along the rows.
template <class T>
WEFT_FORCE_INLINE Columns<T> column_piece(const Columns<T>& a, Index piece) {
  const Index first = piece / a.columns * column_piece_rows;
  return a.block({first, min(first + column_piece_rows, a.rows)}, {piece % a.columns, piece % a.columns + 1});
}

// Calls finish(piece, j, size) with the largest real or imaginary part in each piece of column j, or NaN if
// it holds one.
template <class Space, class T, class Finish>
struct ColumnSizes {
  using R = Real<T>;

  Columns<const T> a;
  Finish finish;

  WEFT_FUNCTION void operator()(const TeamMember<Space>& team) const {
    const Index piece = team.league_rank();
    const Columns<const T> own = column_piece(a, piece);
    PartRank<R> rank = 0;
    weft::parallel_reduce(
        TeamVectorRange(team, own.rows),
        [&](Index i, PartRank<R>& most) { keep_extreme<false>(most, rank_of_parts(own(i, 0))); },
        Max<PartRank<R>>(rank));
    weft::single(PerTeam(team), [&] {
      finish(piece / a.columns, piece % a.columns, own.rows > 0 ? __builtin_bit_cast(R, rank) : R{0});
    });
  }
};

template <class R>
struct KeepSize {
  Columns<R> sizes;

  WEFT_FUNCTION void operator()(Index piece, Index j, R size) const { sizes(piece, j) = size; }
};

// Calls finish(0, j, size) for each whole column.
template <class Space, class T, class Finish>
void measure_columns(const Space& space, const char* label, const Columns<const T>& a, const Finish& finish) {
  using R = Real<T>;
  const Index parts = pieces_in_column(a.rows);
  if (parts <= 1) {
    return weft::parallel_for(label, TeamPolicy<Space>(space, a.columns, AUTO),
                              ColumnSizes<Space, T, Finish>{a, finish});
  }
  const ScratchMatrix<Space, R> sizes(space, parts, a.columns);
  weft::parallel_for(label, TeamPolicy<Space>(space, parts * a.columns, AUTO),
                     ColumnSizes<Space, T, KeepSize<R>>{a, {sizes.matrix()}});
  measure_columns(space, label, sizes.matrix().readonly(), finish);
}

}  // namespace WEFT_NAMESPACE::detail
