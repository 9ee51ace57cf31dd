// The product of a matrix and a vector.
#pragma once

#include "weft/blas/scale_output.hpp"
#include "weft/vectorized/row_sums.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// GEMV, for every back end: the term of a simd_row_sums.
struct Gemv {
  static constexpr bool is_library_kernel = true;

  template <AnySimd V>
  WEFT_FORCE_INLINE V operator()(const V& sum, const V& a, const V& x) const {
    return strict_fp ? sum + a * x : weft::multiply_add(a, x, sum);  // memory bounds it, so it need not fuse
  }
};

template <class Space, class T, bool Left, class AnyUpdate>
void run_gemv(const Space& space, const char* label, const Matrix<const T, Left>& a,
              const Matrix<const T, true>& x, const AnyUpdate& update) {
  if (a.rows == 0) return;
  if (a.columns == 0 || is_known_to_be(update.alpha, T{0}))
    return scale_output(space, label, update.beta, update.out);
  sum_rows(space, label, RowSums<T, Left, true, Gemv>{{}, a, x}, update);
}

inline void check_gemv(const Named& a, const Named& x, const Named& y) {
  check_extents("gemv", a, 1, x, 0);
  check_extents("gemv", a, 0, y, 0);
  check_writable("gemv", y);
  check_input("gemv", a, y);
  check_input("gemv", x, y);
}

}  // namespace detail

namespace blas {

/// y = alpha A x + beta y, in order on `space`. y is not read if beta is 0, nor A and x if alpha is. Throws
/// Error if the extents do not match or y overlaps A or x.
template <Output<1> Y, MatrixFor<Y> A, InputLike<Y> X, SpaceFor<Y> Space>
void gemv(const Space& space, detail::ScalarFor<Y> alpha, const A& a, const X& x, detail::ScalarFor<Y> beta,
          const Y& y) {
  using T = typename Y::value_type;
  detail::check_gemv(detail::named("A", detail::view_of(a)), detail::named("x", x), detail::named("y", y));
  if (detail::is_recording())
    return detail::record_call(space, "gemv",
                               [=](std::string_view /*label*/) { blas::gemv(space, alpha, a, x, beta, y); });
  const detail::ProfiledLaunch profiled(space, "gemv");
  detail::with_own_layout<A>(detail::matrix_of<const T>(a), [&](const auto& matrix) {
    detail::run_gemv(space, "gemv", matrix, detail::matrix_of<const T>(x),
                     detail::Update<T>{alpha, beta, detail::matrix_of<T>(y)});
  });
}

/// The same on the default instance of y's execution space.
template <Output<1> Y, MatrixFor<Y> A, InputLike<Y> X>
void gemv(detail::ScalarFor<Y> alpha, const A& a, const X& x, detail::ScalarFor<Y> beta, const Y& y) {
  blas::gemv(typename Y::execution_space{}, alpha, a, x, beta, y);
}

/// The same with alpha, beta or both in a rank-0 view, which is read in order on `space`.
template <Output<1> Y, MatrixFor<Y> A, InputLike<Y> X, SpaceFor<Y> Space, class Alpha, class Beta>
  requires ScalarViewsFor<Alpha, Beta, Y>
void gemv(const Space& space, const Alpha& alpha, const A& a, const X& x, const Beta& beta, const Y& y) {
  using T = typename Y::value_type;
  detail::check_gemv(detail::named("A", detail::view_of(a)), detail::named("x", x), detail::named("y", y));
  const auto update = detail::checked_update("gemv", alpha, beta, y);
  if (detail::is_recording())
    return detail::record_call(space, "gemv",
                               [=](std::string_view /*label*/) { blas::gemv(space, alpha, a, x, beta, y); });
  const detail::ProfiledLaunch profiled(space, "gemv");
  detail::with_own_layout<A>(detail::matrix_of<const T>(a), [&](const auto& matrix) {
    detail::run_gemv(space, "gemv", matrix, detail::matrix_of<const T>(x), update);
  });
}

template <Output<1> Y, MatrixFor<Y> A, InputLike<Y> X, class Alpha, class Beta>
  requires ScalarViewsFor<Alpha, Beta, Y>
void gemv(const Alpha& alpha, const A& a, const X& x, const Beta& beta, const Y& y) {
  blas::gemv(typename Y::execution_space{}, alpha, a, x, beta, y);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
