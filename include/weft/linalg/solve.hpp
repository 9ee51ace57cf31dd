// One call for a solve, an inverse, a determinant or a Cholesky factor.
#pragma once

#include "weft/linalg/cholesky.hpp"
#include "weft/linalg/lu.hpp"

namespace WEFT_NAMESPACE::detail {

// A singular matrix has a determinant too.
template <class Space, class A>
auto factors_for_determinant(const Space& space, const char* operation, const A& a) {
  const Named name = named("A", view_of(a));
  check_square(operation, name);
  check_readable(operation, name);
  check_finite(space, operation, name, as_columns<const DenseElement<A>>(a));
  LU lu(space, a, FactorOptions{.check = false});
  for (Index j = 0;
       const auto& pivot : diagonal_of(space, operation, as_columns<const DenseElement<A>>(lu.factors())))
    check_overflow(operation, name, pivot, j++);
  return lu;
}

namespace qualified_only {

/// `LU(a).solve(b)`: a new view of the x with A x = b. Throws Error, naming the column, if A is singular.
template <DenseMatrix A, blas::SpaceFor<A> Space, SidesFor<A> B>
auto solve(const Space& space, const A& a, const B& b, const FactorOptions& options = {}) {
  check_square("solve", named("A", view_of(a)));
  check_extents("solve", named("A", view_of(a)), 0, named("b", b), 0);
  return LU(space, a, options).solve(b);
}

template <DenseMatrix A, SidesFor<A> B>
auto solve(const A& a, const B& b, const FactorOptions& options = {}) {
  return qualified_only::solve(DenseSpace<A>{}, a, b, options);
}

/// `LU(a).inverse()`.
template <DenseMatrix A, blas::SpaceFor<A> Space>
auto inverse(const Space& space, const A& a, const FactorOptions& options = {}) {
  check_square("inverse", named("A", view_of(a)));
  return LU(space, a, options).inverse();
}

template <DenseMatrix A>
auto inverse(const A& a, const FactorOptions& options = {}) {
  return qualified_only::inverse(DenseSpace<A>{}, a, options);
}

/// The determinant, also of a singular matrix. It waits.
template <DenseMatrix A, blas::SpaceFor<A> Space>
DenseElement<A> det(const Space& space, const A& a) {
  return factors_for_determinant(space, "det", a).det();
}

template <DenseMatrix A>
DenseElement<A> det(const A& a) {
  return qualified_only::det(DenseSpace<A>{}, a);
}

/// The determinant's sign and logarithm, also of a singular matrix. It waits.
template <DenseMatrix A, blas::SpaceFor<A> Space>
SignAndLog<DenseElement<A>> slogdet(const Space& space, const A& a) {
  return factors_for_determinant(space, "slogdet", a).slogdet();
}

template <DenseMatrix A>
SignAndLog<DenseElement<A>> slogdet(const A& a) {
  return qualified_only::slogdet(DenseSpace<A>{}, a);
}

/// `Cholesky(a).l()`.
template <DenseMatrix A, blas::SpaceFor<A> Space>
auto cholesky(const Space& space, const A& a, const FactorOptions& options = {}) {
  return Cholesky(space, a, options).l();
}

template <DenseMatrix A>
auto cholesky(const A& a, const FactorOptions& options = {}) {
  return qualified_only::cholesky(DenseSpace<A>{}, a, options);
}

}  // namespace qualified_only
}  // namespace WEFT_NAMESPACE::detail
