// Measures a matrix's columns.
#pragma once

#include "weft/linalg/householder.hpp"

namespace WEFT_NAMESPACE::detail {

// Calls finish(j, size) with the largest real or imaginary part of each column, or NaN if it holds one.
template <class Space, class T, class Finish>
struct ColumnSizes {
  Columns<const T> a;
  Finish finish;

  WEFT_FUNCTION void operator()(const TeamMember<Space>& team) const {
    const Index j = team.league_rank();
    Real<T> size = 0;
    weft::parallel_reduce(
        TeamVectorRange(team, a.rows),
        [&](Index i, Real<T>& most) {
          keep_extreme<false>(most, std::abs(weft::real(a(i, j))));
          if constexpr (is_complex<T>) keep_extreme<false>(most, std::abs(a(i, j).imag()));
        },
        Max<Real<T>>(size));
    weft::single(PerTeam(team), [&] { finish(j, size); });
  }
};

template <class Space, class T, class Finish>
void measure_columns(const Space& space, const char* label, const Columns<const T>& a, const Finish& finish) {
  weft::parallel_for(label, TeamPolicy<Space>(space, a.columns, AUTO),
                     ColumnSizes<Space, T, Finish>{a, finish});
}

}  // namespace WEFT_NAMESPACE::detail
