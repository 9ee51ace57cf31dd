// The eigenvalues and eigenvectors of a symmetric or Hermitian matrix.
#pragma once

#include "weft/blas/structure.hpp"
#include "weft/linalg/divide_and_conquer.hpp"
#include "weft/linalg/householder.hpp"
#include "weft/linalg/scaling.hpp"
#include "weft/linalg/tridiagonal_form.hpp"

namespace WEFT_NAMESPACE {

/// What `eigh` returns for a view: A = `vectors` diag(`values`) `vectors`ᴴ.
template <blas::Scalar T, MemorySpace Memory>
struct EighResult {
  /// The eigenvalues, which rise.
  View<detail::Real<T>*, Memory> values;
  /// Column j is the eigenvector of `values(j)`. The columns are orthonormal.
  View<T**, Memory> vectors;
};

namespace detail {

template <class Memory, class Space, class T>
EighResult<T, Memory> find_eigenpairs(const Space& space, const char* label, const Named& name,
                                      const Columns<const T>& given, bool with_vectors) {
  using R = Real<T>;
  check_square(label, name);
  check_readable(label, name);
  const ProfiledLaunch profiled(space, label);
  const Index n = given.rows;
  const R scale = scale_for(check_finite(space, label, name, given, true), 0, 0);
  const ScratchMatrix<Space, T> a(space, padded_length<T>(n), n);
  const ScratchMatrix<Space, T> tau(space, n, 1);
  TwoDiagonals<Space, R> tridiagonal(space, n);
  copy_part(space, label, a.matrix().rows_in({0, n}), given, reduced_part<Space>, scale);
  if (n > 0) reduce_to_tridiagonal(space, label, a.matrix().rows_in({0, n}), tridiagonal, tau.matrix().data);
  const auto [diagonal, beside] = tridiagonal.fetch(label);
  const DivideAndConquer<Space, R, false> solved(space, label, diagonal, beside, with_vectors);
  EighResult<T, Memory> result{unscaled_values<Memory>(space, "values", solved.values(), scale), {}};
  if (!with_vectors) return result;
  result.vectors = new_result<T, 2, Memory>(space, "vectors", n, n);
  if (n == 0) return result;
  fill_by_columns(space, as_columns<T>(result.vectors), [&](const Columns<T>& vectors) {
    solved.copy_vectors(false, vectors);
    const Reflectors<T> q{a.matrix().block({1, n}, {0, n - 1}).readonly(),
                          Kernels<Space>::reflector_block,
                          {},
                          tau.matrix().data};
    q.apply(space, label, false, vectors.rows_in({1, n}));
  });
  return result;
}

namespace qualified_only {

/// The eigenvalues and eigenvectors of a symmetric or Hermitian matrix, of which only the lower triangle is
/// read. It waits, and throws Error if the matrix is not square or not finite.
template <DenseMatrix A, blas::SpaceFor<A> Space>
EighResult<DenseElement<A>, DenseMemory<A>> eigh(const Space& space, const A& a) {
  return find_eigenpairs<DenseMemory<A>>(space, "eigh", named("A", view_of(a)),
                                         as_columns<const DenseElement<A>>(a), true);
}

template <DenseMatrix A>
auto eigh(const A& a) {
  return qualified_only::eigh(DenseSpace<A>{}, a);
}

/// The eigenvalues alone.
template <DenseMatrix A, blas::SpaceFor<A> Space>
auto eigvalsh(const Space& space, const A& a) {
  return find_eigenpairs<DenseMemory<A>>(space, "eigvalsh", named("A", view_of(a)),
                                         as_columns<const DenseElement<A>>(a), false)
      .values;
}

template <DenseMatrix A>
auto eigvalsh(const A& a) {
  return qualified_only::eigvalsh(DenseSpace<A>{}, a);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
