// A matrix product that the members of a team share inside a kernel.
#pragma once

#include "weft/blas/arguments.hpp"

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
  using Job = detail::TeamProduct<T, detail::walks_left<C>, detail::ElementsOf<A>, detail::ElementsOf<B>, C>;
  const auto plain =
      detail::make_small_products(T{alpha}, detail::matrix_of<const T>(a), detail::matrix_of<const T>(b),
                                  T{beta}, detail::matrix_of<T>(c));
  detail::Kernels<Space>::team_product(member, Job{plain, {a}, {b}, c});
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
