// The batched LU routines of Kokkos Kernels, which a kernel calls for each small problem.
#pragma once

#include "batched.hpp"
#include "weft/linalg/team_solvers.hpp"

namespace KokkosBatched {
namespace weft_detail {

using KokkosBlas::weft_detail::fail_extents, KokkosBlas::weft_detail::operand;
using KokkosBlas::weft_detail::ValueOf, KokkosBlas::weft_detail::WithoutTeam;
using weft::detail::DiagonalKind, weft::detail::NoPivots, weft::detail::side_elements;

template <class Sharing, class Member>
WEFT_FORCE_INLINE auto threads_of([[maybe_unused]] const Member& member) {
  if constexpr (std::is_same_v<Sharing, Mode::Serial>) {
    return weft::detail::OneThread{};
  } else {
    return weft::detail::TeamThreads<Member, KokkosBlas::weft_detail::Sharers<Sharing, Member>::level>{
        member};
  }
}

// Aborts unless the view has at least this many rows and columns.
template <class V>
WEFT_FORCE_INLINE void check_room(const char* name, const V& view, int rows, int columns = 1) {
  if (view.extent_int(0) < rows || view.extent_int(1) < columns)
    fail_extents(name, {view.extent_int(0), view.extent_int(1), rows, columns});
}

// b = op(L U)⁻¹ b. The transpose has its ones on the diagonal of the upper factor.
template <class Operation, class Threads, class A, class B>
WEFT_FORCE_INLINE void solve_by_factors(const char* name, const Threads& threads, const A& a, const B& b) {
  constexpr bool transposed = Operation::letter == 'T' || Operation::letter == 'C';
  const int n = b.extent_int(0);
  check_room(name, a, n, n);
  const auto factors = operand(Operation::letter, a);
  weft::detail::substitute_forwards<ValueOf<B>, transposed ? DiagonalKind::general : DiagonalKind::unit>(
      threads, n, b.extent_int(1), factors, side_elements(b));
  weft::detail::substitute_backwards<ValueOf<B>, transposed ? DiagonalKind::unit : DiagonalKind::general>(
      threads, n, b.extent_int(1), factors, side_elements(b));
}

// The right side is one more column of the matrix, so the pivots need not be kept.
template <bool Exchanges, class Threads, class A, class X, class Y>
WEFT_FORCE_INLINE int solve_system(const Threads& threads, const A& a, const X& x, const Y& y) {
  using T = ValueOf<A>;
  const int n = weft::detail::checked_order("gesv", 0, a, x, y);
  threads.for_each(0, n, [&](int i) { x(i) = y(i); });
  threads.barrier();
  const auto both = [&](int i, int j) -> T& { return j < n ? a(i, j) : x(i); };
  int status = 0;
  if constexpr (Exchanges) {
    int unused = 0;
    status = weft::detail::factor_small_lu<T>(threads, n, n + 1, both,
                                              [place = &unused](int /*k*/) -> int& { return *place; });
  } else {
    status = weft::detail::factor_small_lu<T>(threads, n, n + 1, both, NoPivots{});
  }
  weft::detail::substitute_backwards<T, DiagonalKind::general>(threads, n, 1, a, side_elements(x));
  return status == 0 ? 0 : 1;
}

}  // namespace weft_detail

/// Exchanges no rows. Each pivot moves away from zero by `tiny`.
template <class Member, class Sharing, class Algorithm>
struct LU {
  template <class Team, class A>
  WEFT_FUNCTION static int invoke(const Team& team, const A& a, double tiny = 0) {
    weft::detail::factor_small_lu<weft_detail::ValueOf<A>>(weft_detail::threads_of<Sharing>(team),
                                                           a.extent_int(0), a.extent_int(1), a,
                                                           weft_detail::NoPivots{std::fabs(tiny)});
    return 0;
  }
};

template <class Member, class Operation, class Sharing, class Algorithm>
struct SolveLU {
  template <class Team, class A, class B>
  WEFT_FUNCTION static int invoke(const Team& team, const A& a, const B& b) {
    weft_detail::solve_by_factors<Operation>("solve_lu", weft_detail::threads_of<Sharing>(team), a, b);
    return 0;
  }
};

/// `room` is a vector with an element for each of the matrix's.
template <class Member, class Sharing, class Algorithm>
struct InverseLU {
  template <class Team, class A, class Room>
  WEFT_FUNCTION static int invoke(const Team& team, const A& a, const Room& room) {
    using T = weft_detail::ValueOf<A>;
    const auto threads = weft_detail::threads_of<Sharing>(team);
    const int n = weft::detail::checked_order("inverse_lu", 0, a);
    weft_detail::check_room("inverse_lu", room, n * n);
    threads.for_each(0, n * n, [&](int e) {
      room(e) = a(e / n, e % n);
      a(e / n, e % n) = e / n == e % n ? T{1} : T{0};
    });
    threads.barrier();
    weft::detail::solve_by_lu<T>(
        threads, n, n, [&](int i, int j) -> T { return room(i * n + j); }, weft_detail::NoPivots{}, a);
    return 0;
  }
};

template <class Algorithm>
struct SerialLU : weft_detail::WithoutTeam<LU<void, Mode::Serial, Algorithm>> {};
template <class Member, class Algorithm>
struct TeamLU : LU<Member, Mode::Team, Algorithm> {};

template <class Operation, class Algorithm>
struct SerialSolveLU : weft_detail::WithoutTeam<SolveLU<void, Operation, Mode::Serial, Algorithm>> {};
template <class Member, class Operation, class Algorithm>
struct TeamSolveLU : SolveLU<Member, Operation, Mode::Team, Algorithm> {};

template <class Algorithm>
struct SerialInverseLU : weft_detail::WithoutTeam<InverseLU<void, Mode::Serial, Algorithm>> {};
template <class Member, class Algorithm>
struct TeamInverseLU : InverseLU<Member, Mode::Team, Algorithm> {};

/// The pivots count from 0. Returns 0, or the first column, counted from 1, whose pivot is zero or not
/// finite.
template <class Algorithm>
struct SerialGetrf {
  template <class A, class Pivots>
  WEFT_FUNCTION static int invoke(const A& a, const Pivots& pivots) {
    const int rows = a.extent_int(0);
    const int columns = a.extent_int(1);
    weft_detail::check_room("getrf", pivots, rows < columns ? rows : columns);
    return std::abs(weft::detail::factor_small_lu<weft_detail::ValueOf<A>>(weft::detail::OneThread{}, rows,
                                                                           columns, a, pivots));
  }
};

template <class Direction>
struct SerialLaswp {
  template <class Pivots, class A>
  WEFT_FUNCTION static int invoke(const Pivots& pivots, const A& a) {
    weft_detail::check_room("laswp", a, pivots.extent_int(0), 0);
    weft::detail::apply_pivots<weft_detail::ValueOf<A>>(
        weft::detail::OneThread{}, pivots.extent_int(0), a.extent_int(0), a.extent_int(1), pivots,
        weft_detail::side_elements(a), std::is_same_v<Direction, Direct::Backward>);
    return 0;
  }
};

template <class Operation, class Algorithm>
struct SerialGetrs {
  template <class A, class Pivots, class B>
  WEFT_FUNCTION static int invoke(const A& a, const Pivots& pivots, const B& b) {
    constexpr bool transposed = Operation::letter == 'T' || Operation::letter == 'C';
    weft::detail::checked_order("getrs", 0, a, pivots, b);
    if constexpr (!transposed) SerialLaswp<Direct::Forward>::invoke(pivots, b);
    weft_detail::solve_by_factors<Operation>("getrs", weft::detail::OneThread{}, a, b);
    if constexpr (transposed) SerialLaswp<Direct::Backward>::invoke(pivots, b);
    return 0;
  }
};

/// StaticPivoting is partial pivoting here.
struct Gesv {
  struct StaticPivoting {};
  struct NoPivoting {};
  using Default = StaticPivoting;
};

/// Solves A x = y, and overwrites A. Returns 1 if it is singular or not finite.
template <class Algorithm = Gesv::Default>
struct SerialGesv {
  template <class A, class X, class Y, class Room>
  WEFT_FUNCTION static int invoke(const A& a, const X& x, const Y& y, const Room& /*unused*/) {
    return weft_detail::solve_system<!std::is_same_v<Algorithm, Gesv::NoPivoting>>(weft::detail::OneThread{},
                                                                                   a, x, y);
  }
};

template <class Member, class Algorithm = Gesv::Default>
struct TeamGesv {
  template <class A, class X, class Y>
  WEFT_FUNCTION static int invoke(const Member& team, const A& a, const X& x, const Y& y) {
    return weft_detail::solve_system<!std::is_same_v<Algorithm, Gesv::NoPivoting>>(
        weft_detail::threads_of<Mode::Team>(team), a, x, y);
  }
};

template <class Member, class Algorithm = Gesv::Default>
struct TeamVectorGesv {
  template <class A, class X, class Y>
  WEFT_FUNCTION static int invoke(const Member& team, const A& a, const X& x, const Y& y) {
    return weft_detail::solve_system<!std::is_same_v<Algorithm, Gesv::NoPivoting>>(
        weft_detail::threads_of<Mode::TeamVector>(team), a, x, y);
  }
};

}  // namespace KokkosBatched
