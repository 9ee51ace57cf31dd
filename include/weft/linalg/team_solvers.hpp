// Factors and solves one small system inside a kernel: by a whole team, or by the calling thread.
#pragma once

#include "weft/blas/arguments.hpp"
#include "weft/kernels/generic/tridiagonal.hpp"

namespace WEFT_NAMESPACE::detail {

// The `Threads` of kernels/generic/elimination.hpp, for a team's members or for all their lanes.
template <class Member, TeamLevel Level = TeamLevel::all>
struct TeamThreads {
  const Member& member;

  WEFT_FORCE_INLINE void barrier() const { member.team_barrier(); }

  template <class Body>
  WEFT_FORCE_INLINE void for_each(int begin, int end, const Body& body) const {
    weft::parallel_for(nested_range<Level>(member, begin, end), [&](int i) { body(i); });
  }

  template <class Key>
  WEFT_FORCE_INLINE int first_largest(int begin, int end, const Key& key) const {
    ValLocScalar<decltype(key(begin)), int> best{};
    weft::parallel_reduce(
        nested_range<Level>(member, begin, end),
        [&](int i, decltype(best)& own) { keep_extreme_location<false>(own, {key(i), i}); }, MaxLoc(best));
    return best.loc;
  }
};

template <class A>
concept SystemMatrix = ViewOfRank<A, 2> && blas::Scalar<typename A::non_const_value_type>;

template <class A>
concept WritableSystemMatrix = SystemMatrix<A> && WritableView<A>;

template <class P>
concept SystemPivots = ViewOfRank<P, 1> && std::is_same_v<typename P::non_const_value_type, int>;

template <class P>
concept WritableSystemPivots = SystemPivots<P> && WritableView<P>;

template <class B, class A>
concept SystemSides = (ViewOfRank<B, 1> || ViewOfRank<B, 2>) && WritableView<B> &&
                      std::is_same_v<typename B::value_type, typename A::non_const_value_type>;

// A vector is one column.
template <class B>
WEFT_FORCE_INLINE auto side_elements(const B& b) {
  return [&b](int i, [[maybe_unused]] int j) -> typename B::value_type& {
    if constexpr (B::rank.value == 1) {
      return b(i);
    } else {
      return b(i, j);
    }
  };
}

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_system(const char* operation,
                                                                             Array<Index, 2> shape,
                                                                             Index band, Index other_rows) {
  Message message;
  message << operation << ": A is " << Joined{shape.data(), 2, "×"};
  if (band == 0 && shape[0] != shape[1]) fail(message << ", which is not square");
  if (band != 0 && shape[1] != band) fail(message << ", but its last extent must be " << band);
  fail(message << ", but another argument has " << other_rows << " rows");
}

// Returns the number of rows, which all the views must share. `band` is the length of a's rows, or 0 if it is
// square.
template <class A, class... Others>
WEFT_FORCE_INLINE int checked_order(const char* operation, Index band, const A& a, const Others&... others) {
  const Array<Index, 2> shape{static_cast<Index>(a.extent(0)), static_cast<Index>(a.extent(1))};
  Index rows = shape[0];
  ((rows = others.extent(0) == a.extent(0) ? rows : static_cast<Index>(others.extent(0))), ...);
  if (rows != shape[0] || shape[1] != (band == 0 ? shape[0] : band))
    fail_system(operation, shape, band, rows);
  return static_cast<int>(rows);
}

template <class Threads, class A, class Pivots, class B>
WEFT_FORCE_INLINE void solve_each_by_tridiagonal_lu(const Threads& threads, int n, const A& a,
                                                    const Pivots& pivots, const B& b) {
  using T = typename B::value_type;
  threads.for_each(0, b.extent_int(1), [&](int j) {
    solve_by_tridiagonal_lu<T>(n, a, pivots, [&](int i) -> T& { return side_elements(b)(i, j); });
  });
  threads.barrier();
}

namespace qualified_only {

/// As the routines for batches, on one matrix in scratch or in the space's memory. Every member must call
/// them, after a barrier if others wrote the arguments. They end with a barrier, and a factorisation gives
/// its status to all. They abort if the extents do not match.
/// @{
template <ExecutionSpace Space, WritableSystemMatrix A, WritableSystemPivots Pivots>
WEFT_FORCE_INLINE int team_lu(const TeamMember<Space>& member, const A& a, const Pivots& pivots) {
  const int n = checked_order("team_lu", 0, a, pivots);
  return factor_small_lu<typename A::value_type>(TeamThreads<TeamMember<Space>>{member}, n, n, a, pivots);
}

template <ExecutionSpace Space, SystemMatrix A, SystemPivots Pivots, SystemSides<A> B>
WEFT_FORCE_INLINE void team_lu_solve(const TeamMember<Space>& member, const A& factors, const Pivots& pivots,
                                     const B& b) {
  const int n = checked_order("team_lu_solve", 0, factors, pivots, b);
  solve_by_lu<typename B::value_type>(TeamThreads<TeamMember<Space>>{member}, n, b.extent_int(1), factors,
                                      pivots, side_elements(b));
}

template <ExecutionSpace Space, WritableSystemMatrix A>
WEFT_FORCE_INLINE int team_cholesky(const TeamMember<Space>& member, const A& a) {
  const int n = checked_order("team_cholesky", 0, a);
  return factor_small_cholesky<typename A::value_type>(TeamThreads<TeamMember<Space>>{member}, n, a);
}

template <ExecutionSpace Space, SystemMatrix A, SystemSides<A> B>
WEFT_FORCE_INLINE void team_cholesky_solve(const TeamMember<Space>& member, const A& factors, const B& b) {
  const int n = checked_order("team_cholesky_solve", 0, factors, b);
  solve_by_cholesky<typename B::value_type>(TeamThreads<TeamMember<Space>>{member}, n, b.extent_int(1),
                                            factors, side_elements(b));
}

template <ExecutionSpace Space, WritableSystemMatrix A, WritableSystemPivots Pivots>
WEFT_FORCE_INLINE int team_tridiagonal_lu(const TeamMember<Space>& member, const A& a, const Pivots& pivots) {
  const int n = checked_order("team_tridiagonal_lu", 4, a, pivots);
  int status = 0;
  weft::single(
      PerTeam(member), [&](int& own) { own = factor_tridiagonal<typename A::value_type>(n, a, pivots); },
      status);
  member.team_barrier();
  return status;
}

template <ExecutionSpace Space, SystemMatrix A, SystemPivots Pivots, SystemSides<A> B>
WEFT_FORCE_INLINE void team_tridiagonal_lu_solve(const TeamMember<Space>& member, const A& factors,
                                                 const Pivots& pivots, const B& b) {
  const int n = checked_order("team_tridiagonal_lu_solve", 4, factors, pivots, b);
  solve_each_by_tridiagonal_lu(TeamThreads<TeamMember<Space>>{member}, n, factors, pivots, b);
}
/// @}

/// The same, by the calling thread alone.
/// @{
template <WritableSystemMatrix A, WritableSystemPivots Pivots>
WEFT_FUNCTION int serial_lu(const A& a, const Pivots& pivots) {
  const int n = checked_order("serial_lu", 0, a, pivots);
  return factor_small_lu<typename A::value_type>(OneThread{}, n, n, a, pivots);
}

template <SystemMatrix A, SystemPivots Pivots, SystemSides<A> B>
WEFT_FUNCTION void serial_lu_solve(const A& factors, const Pivots& pivots, const B& b) {
  const int n = checked_order("serial_lu_solve", 0, factors, pivots, b);
  solve_by_lu<typename B::value_type>(OneThread{}, n, b.extent_int(1), factors, pivots, side_elements(b));
}

template <WritableSystemMatrix A>
WEFT_FUNCTION int serial_cholesky(const A& a) {
  const int n = checked_order("serial_cholesky", 0, a);
  return factor_small_cholesky<typename A::value_type>(OneThread{}, n, a);
}

template <SystemMatrix A, SystemSides<A> B>
WEFT_FUNCTION void serial_cholesky_solve(const A& factors, const B& b) {
  const int n = checked_order("serial_cholesky_solve", 0, factors, b);
  solve_by_cholesky<typename B::value_type>(OneThread{}, n, b.extent_int(1), factors, side_elements(b));
}

template <WritableSystemMatrix A, WritableSystemPivots Pivots>
WEFT_FUNCTION int serial_tridiagonal_lu(const A& a, const Pivots& pivots) {
  const int n = checked_order("serial_tridiagonal_lu", 4, a, pivots);
  return factor_tridiagonal<typename A::value_type>(n, a, pivots);
}

template <SystemMatrix A, SystemPivots Pivots, SystemSides<A> B>
WEFT_FUNCTION void serial_tridiagonal_lu_solve(const A& factors, const Pivots& pivots, const B& b) {
  const int n = checked_order("serial_tridiagonal_lu_solve", 4, factors, pivots, b);
  solve_each_by_tridiagonal_lu(OneThread{}, n, factors, pivots, b);
}
/// @}

}  // namespace qualified_only
}  // namespace WEFT_NAMESPACE::detail
