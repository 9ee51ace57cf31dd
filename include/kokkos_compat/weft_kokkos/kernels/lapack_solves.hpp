// LU, Cholesky and the inverse of a triangle, as KokkosLapack spells them.
#pragma once

#include "lapack_arguments.hpp"
#include "weft/linalg/cholesky_panels.hpp"
#include "weft/linalg/finite_check.hpp"
#include "weft/linalg/lu_panels.hpp"

namespace KokkosLapack {
namespace weft_detail {

// Factors `a`, stores the pivots unless their view is empty, and returns LAPACK's status.
template <class Space, class A, class Pivots>
Index factor_lu(const char* name, const Space& space, const A& a, const Pivots& pivots,
                weft::detail::SharedList<Space, Index>& exchanges) {
  const Columns<ValueOf<A>> both = columns_of<ValueOf<A>>(name, space, "A", a);
  weft::detail::with_own_layout<A>(weft::detail::matrix_of<ValueOf<A>>(a), [&](const auto& matrix) {
    weft::detail::factor_lu(space, matrix, exchanges.in_kernels());
  });
  if (pivots.size() > 0) {
    std::vector<Index> from_one = exchanges.fetch(name);
    for (Index& row : from_one) ++row;
    store_list(space, pivots, from_one);
  }
  return first_zero_diagonal(name, space, both.readonly());
}

// An upper triangle is the lower one of the transpose.
template <class T, class Space, class A>
Columns<T> as_lower(const char* name, const Space& space, const char* triangle, const A& a) {
  weft::detail::check_square(name, named("A", a));
  const Columns<T> stored = columns_of<T>(name, space, "A", a);
  return letter_of(name, "triangle", triangle, "LU") == 'L' ? stored
                                                            : weft::detail::transposed_columns(stored);
}

template <class T>
struct CopyLower {
  Columns<T> to;
  Columns<const T> from;
  Index first_diagonal;

  WEFT_FUNCTION void operator()(Index i, Index j) const {
    if (i - j >= first_diagonal) to(i, j) = from(i, j);
  }
};

}  // namespace weft_detail

/// Overwrites A with its factors and B with the solutions. The pivots count from 1, and may be empty. Throws
/// Error if A or B is not finite, or if a pivot is zero.
template <weft::ExecutionSpace Space, weft_detail::Matrix A, weft_detail::Sides<A> B,
          weft_detail::Integers Pivots>
void gesv(const Space& space, const A& a, const B& b, const Pivots& pivots) {
  namespace detail = weft_detail;
  using T = detail::ValueOf<A>;
  detail::check_system("gesv", a, b);
  const auto factors = detail::columns_of<const T>("gesv", space, "A", a);
  const auto x = detail::columns_of<T>("gesv", space, "B", b);
  if (pivots.size() > 0) detail::check_least("gesv", "IPIV", pivots, 0, factors.rows);
  const weft::detail::ProfiledLaunch profiled(space, "gesv");
  weft::detail::check_finite(space, "gesv", detail::named("A", a), factors);
  weft::detail::check_finite(space, "gesv", detail::named("B", b), x.readonly());
  weft::detail::SharedList<Space, weft::Index> exchanges(space, factors.rows);
  if (const weft::Index status = detail::factor_lu("gesv", space, a, pivots, exchanges); status != 0) {
    weft::detail::throw_error(detail::Message() << "gesv: " << detail::named("A", a)
                                                << " is singular at column " << status - 1);
  }
  weft::detail::solve_lu(space, "gesv", factors, exchanges.in_kernels(), false, x);
  space.fence();
}

/// info(0) becomes 0, or the first column, counted from 1, whose pivot is zero.
template <weft::ExecutionSpace Space, weft_detail::Matrix A, weft_detail::Integers Pivots,
          weft_detail::Integers Info>
void getrf(const Space& space, const A& a, const Pivots& pivots, const Info& info) {
  const auto steps = static_cast<weft::Index>(std::min(a.extent(0), a.extent(1)));
  weft_detail::check_least("getrf", "Ipiv", pivots, 0, steps);
  weft_detail::check_least("getrf", "Info", info, 0, 1);
  const weft::detail::ProfiledLaunch profiled(space, "getrf");
  weft::detail::SharedList<Space, weft::Index> exchanges(space, steps);
  weft_detail::store_info(space, info, weft_detail::factor_lu("getrf", space, a, pivots, exchanges));
}

/// The mode is N, T or C. If a pivot is zero, info(0) says so as for getrf, and B is left alone.
template <weft::ExecutionSpace Space, weft_detail::Matrix A, weft_detail::Integers Pivots,
          weft_detail::Sides<A> B, weft_detail::Integers Info>
void getrs(const Space& space, const char* mode, const A& a, const Pivots& pivots, const B& b,
           const Info& info) {
  namespace detail = weft_detail;
  using T = detail::ValueOf<A>;
  const char letter = detail::letter_of("getrs", "mode", mode, "NTC");
  detail::check_system("getrs", a, b);
  auto factors = detail::columns_of<const T>("getrs", space, "A", a);
  const auto x = detail::columns_of<T>("getrs", space, "B", b);
  detail::check_least("getrs", "Ipiv", pivots, 0, factors.rows);
  detail::check_least("getrs", "Info", info, 0, 1);
  const weft::detail::ProfiledLaunch profiled(space, "getrs");
  const auto from_one = detail::list_on_host(space, pivots);
  weft::detail::SharedList<Space, weft::Index> exchanges(space, factors.rows);
  for (weft::Index k = 0; k < factors.rows; ++k) {
    exchanges[k] = static_cast<weft::Index>(from_one(k)) - 1;
    if (exchanges[k] >= k && exchanges[k] < factors.rows) continue;
    weft::detail::throw_error(detail::Message() << "getrs: element " << k << " of "
                                                << detail::named("Ipiv", pivots) << " is " << exchanges[k] + 1
                                                << ", but must be from " << k + 1 << " to " << factors.rows);
  }
  exchanges.send();
  const weft::Index status = detail::first_zero_diagonal("getrs", space, factors);
  factors.conjugated = letter == 'C';
  if (status == 0) weft::detail::solve_lu(space, "getrs", factors, exchanges.in_kernels(), letter != 'N', x);
  detail::store_info(space, info, status);
}

/// Overwrites the triangle L or U with its Cholesky factor. Throws Error if A is not finite, or not positive
/// definite.
template <weft::ExecutionSpace Space, weft_detail::Matrix A>
void potrf(const Space& space, const char* triangle, const A& a) {
  namespace detail = weft_detail;
  using T = detail::ValueOf<A>;
  const auto l = detail::as_lower<T>("potrf", space, triangle, a);
  const weft::detail::ProfiledLaunch profiled(space, "potrf");
  const weft::detail::ScratchMatrix<Space, weft::detail::Real<T>> diagonal(space, l.rows, 1);
  weft::detail::launch_range(space, "potrf",
                             weft::detail::Range{0, l.rows, weft::detail::least_parallel_elements},
                             weft::detail::KeepDiagonal<T>{l, diagonal.matrix().data});
  weft::detail::factor_cholesky(space, l);
  const weft::Index status = detail::first_bad_diagonal("potrf", space, l.readonly(), [](const T& root) {
    return !weft::detail::has_finite_parts(root) || weft::real(root) <= 0;
  });
  if (status == 0) return;
  weft::detail::throw_error(detail::Message()
                            << "potrf: " << detail::named("A", a)
                            << " is not positive definite, or not finite, at column " << status - 1);
}

template <weft::ExecutionSpace Space, weft_detail::Matrix A, weft_detail::Sides<A> B>
void potrs(const Space& space, const char* triangle, const A& a, const B& b) {
  using T = weft_detail::ValueOf<A>;
  weft_detail::check_system("potrs", a, b);
  auto l = weft_detail::as_lower<const T>("potrs", space, triangle, a);
  l.conjugated = weft_detail::letter_of("potrs", "triangle", triangle, "LU") == 'U';
  const auto x = weft_detail::columns_of<T>("potrs", space, "B", b);
  const weft::detail::ProfiledLaunch profiled(space, "potrs");
  weft::detail::solve_cholesky(space, "potrs", l, x);
}

/// Inverts a triangle in place, and returns 0. If its diagonal has a zero, it writes nothing, and returns
/// that column, counted from 1.
template <weft::ExecutionSpace Space, weft_detail::Matrix A>
int trtri(const Space& space, const char* triangle, const char* diagonal, const A& a) {
  namespace detail = weft::detail;
  using T = weft_detail::ValueOf<A>;
  constexpr weft::Index width = 256;
  const bool unit = weft_detail::letter_of("trtri", "diagonal", diagonal, "UN") == 'U';
  const auto l = weft_detail::as_lower<T>("trtri", space, triangle, a);
  const detail::ProfiledLaunch profiled(space, "trtri");
  if (const weft::Index status = unit ? 0 : weft_detail::first_zero_diagonal("trtri", space, l.readonly());
      status != 0)
    return static_cast<int>(status);
  // A panel of the inverse needs only the triangle from its own first column on.
  const detail::ScratchMatrix<Space, T> room(space, l.rows, weft::min(l.rows, width));
  for (weft::Index first = 0; first < l.rows; first += width) {
    const detail::Columns<T> rest = l.block({first, l.rows}, {first, l.rows});
    const detail::Columns<T> panel = room.matrix().block({0, rest.rows}, {0, weft::min(rest.rows, width)});
    detail::launch_matrix(space, "trtri", panel.rows, panel.columns, detail::SetIdentity<T>{panel, 0});
    detail::with_memory_order(rest.readonly(), [&](const auto& lower) {
      detail::run_triangular<true, false>(space, "trtri", lower, true, unit, T{1}, panel);
    });
    detail::launch_matrix(space, "trtri", panel.rows, panel.columns,
                          weft_detail::CopyLower<T>{rest, panel.readonly(), unit ? 1 : 0});
  }
  space.fence();
  return 0;
}

WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(gesv)
WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(getrf)
WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(getrs)
WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(potrf)
WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(potrs)
WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(trtri)

}  // namespace KokkosLapack
