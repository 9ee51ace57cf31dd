// A matrix product that the members of a team share inside a kernel.
#pragma once

#include "weft/blas/arguments.hpp"
#include "weft/tile/host/in_place.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_team_gemm(
    const Array<Index, 6>& extents) {
  fail(Message() << "team_gemm: A is " << Joined{&extents[0], 2, "×"} << ", B is "
                 << Joined{&extents[2], 2, "×"} << " and C is " << Joined{&extents[4], 2, "×"});
}

template <class M>
struct ElementsOf {
  const M& operand;

  WEFT_FORCE_INLINE typename M::non_const_value_type operator()(int i, int j) const {
    const typename M::non_const_value_type element = view_of(operand)(i, j);
    return is_conjugated<M> ? weft::conj(element) : element;
  }
};

// Each of the team's threads takes blocks of Size × Size. On a GPU they interleave along C's contiguous
// dimension.
template <int Size, class Space, class A, class B, class C, class T>
WEFT_FORCE_INLINE void team_blocks(const TeamMember<Space>& member, T alpha, const A& a, const B& b, T beta,
                                   const C& c) {
  const Array<int, 2> end{c.extent_int(0), c.extent_int(1)};
  const int depth = alpha == T{0} ? 0 : view_of(a).extent_int(1);
  const int down = (end[0] + Size - 1) / Size;
  const int across = (end[1] + Size - 1) / Size;
  constexpr int spacing = on_host<Space> ? Size : 1;
  weft::parallel_for(TeamVectorRange(member, Index{down} * across), [&](Index block) {
    const auto k = static_cast<int>(block);
    multiply_in_registers<T, Size, Size, int>(
        {(walks_left<C> ? k % down : k / across) * spacing,
         (walks_left<C> ? k / down : k % across) * spacing},
        {on_host<Space> ? 1 : down, on_host<Space> ? 1 : across}, end, depth, ElementsOf<A>{a},
        ElementsOf<B>{b}, [&](int i, int j, T sum) {
          c(i, j) = static_cast<T>(beta == T{0} ? alpha * sum : alpha * sum + beta * c(i, j));
        });
  });
}

// On a CPU, each member takes some columns to the vector kernel, if that suits them.
template <class T>
bool multiply_by_members(const SmallProducts<T>& job, int rank, int size) {
  if (size == 1) return multiply_in_place<true>(job);
  if (job.b.columns < size) return false;
  return multiply_in_place<true>(job.columns_in(share_of(job.b.columns, rank, size)));
}

// Tries the back end's vectors or tensor cores, and says whether they ran.
template <class Space, class T>
WEFT_FORCE_INLINE bool multiply_natively([[maybe_unused]] const TeamMember<Space>& member,
                                         [[maybe_unused]] const SmallProducts<T>& job) {
  if constexpr (on_host<Space>) {
    WEFT_IF_HOST(if (multiply_by_members(job, member.team_rank(), member.team_size())) return true;)
  } else {
    WEFT_IF_DEVICE(if (multiply_by_warps(job)) return true;)
  }
  return false;
}

}  // namespace detail

namespace blas {

/// C = alpha A B + beta C inside a team's kernel, on small matrices in scratch or in the space's memory.
/// Every member must call it, and C must not overlap A or B. Like a nested loop, it ends with no barrier.
/// Aborts if the extents do not match.
template <ExecutionSpace Space, Output<2> C, MatrixOperand<typename C::value_type> A,
          MatrixOperand<typename C::value_type> B>
WEFT_FORCE_INLINE void team_gemm(const TeamMember<Space>& member, detail::ScalarFor<C> alpha, const A& a,
                                 const B& b, detail::ScalarFor<C> beta, const C& c) {
  const auto extent = [](const auto& operand, int r) {
    return static_cast<Index>(detail::view_of(operand).extent(r));
  };
  if (extent(a, 0) != extent(c, 0) || extent(a, 1) != extent(b, 0) || extent(b, 1) != extent(c, 1))
    detail::fail_team_gemm(
        {extent(a, 0), extent(a, 1), extent(b, 0), extent(b, 1), extent(c, 0), extent(c, 1)});
  using T = typename C::value_type;
  const auto job = detail::small_products(T{alpha}, detail::matrix_of<const T>(a),
                                          detail::matrix_of<const T>(b), T{beta}, detail::matrix_of<T>(c));
  if (alpha != T{0} && detail::multiply_natively(member, job)) return;
  const Index threads = backend_of(member).template count<detail::TeamLevel::all>();
  if (detail::on_host<Space> || extent(c, 0) * extent(c, 1) >= 16 * threads) {
    detail::team_blocks<4>(member, T{alpha}, a, b, T{beta}, c);
  } else {
    detail::team_blocks<2>(member, T{alpha}, a, b, T{beta}, c);
  }
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
