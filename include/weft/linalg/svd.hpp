// The singular value decomposition.
#pragma once

#include "weft/linalg/bidiagonal_form.hpp"
#include "weft/linalg/divide_and_conquer.hpp"
#include "weft/linalg/qr_panels.hpp"
#include "weft/linalg/scaling.hpp"

namespace WEFT_NAMESPACE {

/// What `svd` returns: A = `u` diag(`s`) `vh`, for an m × n matrix with k = min(m, n).
template <blas::Scalar T, MemorySpace Memory>
struct SvdResult {
  /// m × k, with orthonormal columns.
  View<T**, Memory> u;
  /// The k singular values, which fall.
  View<detail::Real<T>*, Memory> s;
  /// k × n, with orthonormal rows.
  View<T**, Memory> vh;
};

namespace detail {

// The decomposition of `scale` times a matrix that is not wide. `u` and `v` are empty, or become U and the
// transpose of Vᴴ. Returns the singular values.
template <class Space, class T>
std::vector<double> decompose_tall(const Space& space, const char* label, const Columns<const T>& given,
                                   Real<T> scale, const Columns<T>& u, const Columns<T>& v) {
  const Index m = given.rows;
  const Index n = given.columns;
  // Half of the reduction's work is in products with vectors, so it pays to shorten a tall matrix first.
  const bool shortens = 2 * m >= 3 * n;
  const ScratchMatrix<Space, T> copy(space, padded_length<T>(m), n);
  const ScratchMatrix<Space, T> triangle(space, shortens ? padded_length<T>(n) : 0, n);
  const ScratchMatrix<Space, T> gram(space, shortens ? qr_gram_rows<T, Space>(m, n) : 0, n);
  const Columns<T> whole = copy.matrix().rows_in({0, m});
  const Columns<T> a = shortens ? triangle.matrix().rows_in({0, n}) : whole;
  copy_part(space, label, whole, given, Copied::whole, scale);
  if (shortens) {
    factor_qr(space, whole, gram.matrix());
    launch_matrix(space, label, n, n, ExtractR<T>{a, whole.readonly(), nullptr});
  }
  const ScratchMatrix<Space, T> tau(space, n, 2);
  TwoDiagonals<Space, Real<T>> bidiagonal(space, n);
  reduce_to_bidiagonal(space, label, a, bidiagonal, &tau.matrix()(0, 0), &tau.matrix()(0, 1));
  const auto [diagonal, beside] = bidiagonal.fetch(label);
  const DivideAndConquer<Space, Real<T>, true> solved(space, label, diagonal, beside, u.columns > 0);
  if (u.columns == 0) return solved.values();

  constexpr Index width = Kernels<Space>::reflector_block;
  fill_by_columns(space, u, [&](const Columns<T>& out) {
    solved.copy_vectors(true, out);
    Reflectors<T>{a.readonly(), width, {}, &tau.matrix()(0, 0)}.apply(space, label, false,
                                                                      out.rows_in({0, a.rows}));
    if (shortens)
      Reflectors<T>{whole.readonly(), gram.matrix().rows, gram.matrix().readonly(), nullptr}.apply(
          space, label, false, out);
  });
  fill_by_columns(space, v, [&](const Columns<T>& out) {
    solved.copy_vectors(false, out);
    Reflectors<T>{transposed_columns(a.block({0, n - 1}, {1, n}).readonly()), width, {}, &tau.matrix()(0, 1)}
        .apply(space, label, false, out.rows_in({1, n}));
  });
  return solved.values();
}

// The same for any shape, with Vᴴ itself.
template <class Space, class T>
std::vector<double> decompose(const Space& space, const char* label, const Columns<const T>& a, Real<T> scale,
                              const Columns<T>& u, const Columns<T>& vh) {
  if (a.rows == 0 || a.columns == 0) return {};
  if (a.rows >= a.columns) return decompose_tall(space, label, a, scale, u, transposed_columns(vh));
  return decompose_tall(space, label, transposed_columns(a), scale, transposed_columns(vh), u);
}

template <class Memory, class Space, class T>
SvdResult<T, Memory> find_singular_values(const Space& space, const char* label, const Named& name,
                                          const Columns<const T>& a, bool with_vectors) {
  check_readable(label, name);
  const ProfiledLaunch profiled(space, label);
  const Real<T> scale = scale_for(check_finite(space, label, name, a), 0, 0);
  const Index k = with_vectors ? min(a.rows, a.columns) : 0;
  const auto u = new_result<T, 2, Memory>(space, "u", a.rows, k);
  const auto vh = new_result<T, 2, Memory>(space, "vh", k, a.columns);
  const std::vector<double> values = decompose(space, label, a, scale, as_columns<T>(u), as_columns<T>(vh));
  return {u, unscaled_values<Memory>(space, "s", values, scale), vh};
}

namespace qualified_only {

/// The thin singular value decomposition. It waits, and throws Error if the matrix is not finite.
template <DenseMatrix A, blas::SpaceFor<A> Space>
SvdResult<DenseElement<A>, DenseMemory<A>> svd(const Space& space, const A& a) {
  return find_singular_values<DenseMemory<A>>(space, "svd", named("A", view_of(a)),
                                              as_columns<const DenseElement<A>>(a), true);
}

template <DenseMatrix A>
auto svd(const A& a) {
  return qualified_only::svd(DenseSpace<A>{}, a);
}

/// The singular values alone.
template <DenseMatrix A, blas::SpaceFor<A> Space>
auto svdvals(const Space& space, const A& a) {
  return find_singular_values<DenseMemory<A>>(space, "svdvals", named("A", view_of(a)),
                                              as_columns<const DenseElement<A>>(a), false)
      .s;
}

template <DenseMatrix A>
auto svdvals(const A& a) {
  return qualified_only::svdvals(DenseSpace<A>{}, a);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
