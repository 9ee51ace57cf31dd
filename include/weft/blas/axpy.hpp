// Adds a multiple of one vector, or matrix, to another.
#pragma once

#include "weft/blas/factor.hpp"
#include "weft/vectorized/transform.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// AXPY, for every back end: the function of a simd_transform.
template <class T>
struct Axpy {
  T alpha;

  template <AnySimd V>
  WEFT_FORCE_INLINE V operator()(const V& x, const V& y) const {
    return y + x * alpha;
  }
};

// The same with an alpha that only the kernel can read.
template <class T>
struct AxpyByView {
  const T* alpha;

  template <AnySimd V>
  WEFT_FORCE_INLINE V operator()(const V& x, const V& y) const {
    return *alpha == T{0} ? y : Axpy<T>{*alpha}(x, y);
  }
};

}  // namespace detail

namespace blas {

/// y += alpha x for vectors or matrices, in order on `space`. x is not read if alpha is 0. Throws Error if
/// the extents differ, or if x overlaps y without being y.
template <class Y, InputLike<Y> X, SpaceFor<Y> Space>
  requires Output<Y, 1> || Output<Y, 2>
void axpy(const Space& space, detail::ScalarFor<Y> alpha, const X& x, const Y& y) {
  using T = typename Y::value_type;
  detail::check_transform("axpy", detail::named("y", y), {detail::named("x", x)});
  if (detail::is_recording())
    return detail::record_call(space, "axpy",
                               [=](std::string_view /*label*/) { blas::axpy(space, alpha, x, y); });
  const detail::ProfiledLaunch profiled(space, "axpy");
  if (T{alpha} != T{0}) detail::transform(space, "axpy", detail::Axpy<T>{alpha}, y, x, y);
}

/// The same on the default instance of y's execution space.
template <class Y, InputLike<Y> X>
  requires Output<Y, 1> || Output<Y, 2>
void axpy(detail::ScalarFor<Y> alpha, const X& x, const Y& y) {
  blas::axpy(typename Y::execution_space{}, alpha, x, y);
}

/// The same with alpha in a rank-0 view, which is read in order on `space`.
template <class Y, ScalarViewFor<Y> Alpha, InputLike<Y> X, SpaceFor<Y> Space>
  requires Output<Y, 1> || Output<Y, 2>
void axpy(const Space& space, const Alpha& alpha, const X& x, const Y& y) {
  detail::check_transform("axpy", detail::named("y", y), {detail::named("x", x)});
  detail::check_input("axpy", detail::named("alpha", alpha), detail::named("y", y));
  if (detail::is_recording())
    return detail::record_call(space, "axpy",
                               [=](std::string_view /*label*/) { blas::axpy(space, alpha, x, y); });
  const detail::ProfiledLaunch profiled(space, "axpy");
  detail::transform(space, "axpy", detail::AxpyByView<typename Y::value_type>{alpha.data()}, y, x, y);
}

template <class Y, ScalarViewFor<Y> Alpha, InputLike<Y> X>
  requires Output<Y, 1> || Output<Y, 2>
void axpy(const Alpha& alpha, const X& x, const Y& y) {
  blas::axpy(typename Y::execution_space{}, alpha, x, y);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
