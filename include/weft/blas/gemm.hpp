// The product of two matrices.
#pragma once

#include "weft/blas/scale_output.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// GEMM, for every back end: a kernel on the tile interface. Scalar is T, or a Factor.
template <class T, bool ALeft, bool BLeft, class Scalar = T>
struct Gemm {
  static constexpr bool is_library_kernel = true;

  Scalar alpha;
  Matrix<const T, ALeft> a;
  Matrix<const T, BLeft> b;
  Scalar beta;
  Matrix<T, true> c;
  Batches batches;

  template <AnyTile Tile>
  WEFT_FORCE_INLINE void operator()(Tile& tile) const {
    const Index k = tile.batch();
    if (std::is_same_v<Scalar, T> || value_of(alpha) != T{0})
      tile.add_product(a.moved_by(k * batches.a_step), b.moved_by(k * batches.b_step));
    tile.store(c.moved_by(k * batches.out_step), value_of(alpha), value_of(beta));
  }
};

// out = alpha a b + beta out.
template <class Space, class Scalar, class T, bool ALeft, bool BLeft, bool Left>
void multiply_matrices(const Space& space, std::string_view label, Scalar alpha,
                       const Matrix<const T, ALeft>& a, const Matrix<const T, BLeft>& b, Scalar beta,
                       const Matrix<T, Left>& out, const Batches& batches = {}) {
  constexpr bool any_layout = Kernels<Space>::tiles_read_any_layout;
  if constexpr (!Left) {  // Cᵀ = Bᵀ Aᵀ
    multiply_matrices(space, label, alpha, b.transposed(), a.transposed(), beta, out.transposed(),
                      batches.transposed());
  } else if constexpr (any_layout && !(ALeft && BLeft)) {
    multiply_matrices(space, label, alpha, a.template with_layout<true>(), b.template with_layout<true>(),
                      beta, out, batches);
  } else if (a.columns > 0 && !is_known_to_be(alpha, T{0})) {
    const TilePolicy<T, Space, LayoutLeft, SplitK> policy(space, a.rows, b.columns, a.columns);
    weft::parallel_for(label, policy.with_batches(batches.count),
                       Gemm<T, ALeft, BLeft, Scalar>{alpha, a, b, beta, out, batches});
  } else {
    scale_output(space, label, UpdateBy<T, Scalar>{alpha, beta, out}, batches);
  }
}

// The same for the matrices of operands of the types A, B and C.
template <class A, class B, class C, class Space, class Scalar, class T, bool ALeft, bool BLeft, bool Left>
void multiply_in_own_layouts(const Space& space, std::string_view label, Scalar alpha,
                             const Matrix<const T, ALeft>& a, const Matrix<const T, BLeft>& b, Scalar beta,
                             const Matrix<T, Left>& c, const Batches& batches = {}) {
  with_own_layout<A>(a, [&](const auto& left) {
    with_own_layout<B>(b, [&](const auto& right) {
      with_own_layout<C>(c, [&](const auto& out) {
        multiply_matrices(space, label, alpha, left, right, beta, out, batches);
      });
    });
  });
}

// A quick test that the usual operands pass. Only the others need the exact checks, which cost as much as an
// 8×8 product.
template <class A, class B, class C>
bool passes_quick_check(const A& a, const B& b, const C& c) {
  return a.columns == b.rows && a.rows == c.rows && b.columns == c.columns && plainly_writable(c) &&
         plainly_apart(a, c) && plainly_apart(b, c);
}

inline void check_gemm(const Named& a, const Named& b, const Named& c) {
  check_extents("gemm", a, 1, b, 0);
  check_extents("gemm", a, 0, c, 0);
  check_extents("gemm", b, 1, c, 1);
  check_writable("gemm", c);
  check_input("gemm", a, c);
  check_input("gemm", b, c);
}

}  // namespace detail

namespace blas {

/// C = alpha A B + beta C, in order on `space`. C is not read if beta is 0, nor A and B if alpha is. Throws
/// Error if the extents do not match or C overlaps A or B.
template <Output<2> C, MatrixFor<C> A, MatrixFor<C> B, SpaceFor<C> Space>
void gemm(const Space& space, detail::ScalarFor<C> alpha, const A& a, const B& b, detail::ScalarFor<C> beta,
          const C& c) {
  using T = typename C::value_type;
  const auto left = detail::matrix_of<const T>(a);
  const auto right = detail::matrix_of<const T>(b);
  const auto out = detail::matrix_of<T>(c);
  if (!detail::passes_quick_check(left, right, out)) {
    detail::check_gemm(detail::named("A", detail::view_of(a)), detail::named("B", detail::view_of(b)),
                       detail::named("C", c));
  }
  if (detail::is_recording())
    return detail::record_call(space, "gemm",
                               [=](std::string_view /*label*/) { blas::gemm(space, alpha, a, b, beta, c); });
  const detail::ProfiledLaunch profiled(space, "gemm");
  detail::multiply_in_own_layouts<A, B, C>(space, "gemm", T{alpha}, left, right, T{beta}, out);
}

/// The same on the default instance of C's execution space.
template <Output<2> C, MatrixFor<C> A, MatrixFor<C> B>
void gemm(detail::ScalarFor<C> alpha, const A& a, const B& b, detail::ScalarFor<C> beta, const C& c) {
  blas::gemm(typename C::execution_space{}, alpha, a, b, beta, c);
}

/// The same with alpha, beta or both in a rank-0 view, which is read in order on `space`.
template <Output<2> C, MatrixFor<C> A, MatrixFor<C> B, SpaceFor<C> Space, class Alpha, class Beta>
  requires ScalarViewsFor<Alpha, Beta, C>
void gemm(const Space& space, const Alpha& alpha, const A& a, const B& b, const Beta& beta, const C& c) {
  using T = typename C::value_type;
  const detail::Named output = detail::named("C", c);
  detail::check_gemm(detail::named("A", detail::view_of(a)), detail::named("B", detail::view_of(b)), output);
  const auto first = detail::checked_factor<T>("gemm", "alpha", alpha, output);
  const auto second = detail::checked_factor<T>("gemm", "beta", beta, output);
  if (detail::is_recording())
    return detail::record_call(space, "gemm",
                               [=](std::string_view /*label*/) { blas::gemm(space, alpha, a, b, beta, c); });
  const detail::ProfiledLaunch profiled(space, "gemm");
  detail::multiply_in_own_layouts<A, B, C>(space, "gemm", first, detail::matrix_of<const T>(a),
                                           detail::matrix_of<const T>(b), second, detail::matrix_of<T>(c));
}

template <Output<2> C, MatrixFor<C> A, MatrixFor<C> B, class Alpha, class Beta>
  requires ScalarViewsFor<Alpha, Beta, C>
void gemm(const Alpha& alpha, const A& a, const B& b, const Beta& beta, const C& c) {
  blas::gemm(typename C::execution_space{}, alpha, a, b, beta, c);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
