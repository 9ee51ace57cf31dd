// The level-1 routines that rewrite vectors: scal, copy, swap and the application of rotations.
#pragma once

#include "weft/blas/rotations.hpp"
#include "weft/blas/scale_output.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class Number, class X>
struct ScaleVector {
  Number alpha;
  X x;

  WEFT_FORCE_INLINE void operator()(Index i) const { x(i) *= alpha; }
};

template <class Alpha, class X>
struct ScaleVectorByView {
  Alpha alpha;
  X x;

  WEFT_FORCE_INLINE void operator()(Index i) const { x(i) *= alpha(); }
};

struct Exchange {
  template <class T>
  WEFT_FORCE_INLINE Array<T, 2> operator()(const T& x, const T& y) const {
    return {y, x};
  }
};

template <class Own, class Other>
struct Mix {
  Own h11;
  Other h12;
  Other h21;
  Own h22;

  template <class T>
  WEFT_FORCE_INLINE Array<T, 2> operator()(const T& x, const T& y) const {
    return {h11 * x + h12 * y, h21 * x + h22 * y};
  }
};

template <class X, class Y, class Rule>
struct RewritePair {
  X x;
  Y y;
  Rule rule;

  WEFT_FORCE_INLINE void operator()(Index i) const {
    const auto both = rule(x(i), y(i));
    x(i) = both[0];
    y(i) = both[1];
  }
};

template <class Space, class Kernel>
void launch_elements(const Space& space, const char* name, std::size_t count, const Kernel& kernel) {
  if (is_recording())
    return record_call(space, name,
                       [=](std::string_view /*label*/) { launch_elements(space, name, count, kernel); });
  const ProfiledLaunch profiled(space, name);
  launch_range(space, name, Range{0, static_cast<Index>(count), least_parallel_elements}, kernel);
}

inline void check_pair(const char* operation, const Named& x, const Named& y) {
  check_extents(operation, x, 0, y, 0);
  check_writable(operation, x);
  check_writable(operation, y);
  check_input(operation, x, y);
}

template <class Space, class X, class Y, class Rule>
void rewrite_pair(const Space& space, const char* name, const X& x, const Y& y, const Rule& rule) {
  check_pair(name, named("x", x), named("y", y));
  launch_elements(space, name, x.size(), RewritePair<X, Y, Rule>{x, y, rule});
}

// A factor for elements of type T. A real one stays real, so that it meets no 0 × infinity.
template <class Number, class T>
using FactorFor = std::conditional_t<std::is_arithmetic_v<Number>, Real<T>, T>;

}  // namespace detail

namespace blas {

/// x = alpha x. A complex x also takes a real alpha.
template <Output<1> X, std::convertible_to<typename X::value_type> Alpha, SpaceFor<X> Space>
void scal(const Space& space, const Alpha& alpha, const X& x) {
  using Number = detail::FactorFor<Alpha, typename X::value_type>;
  detail::check_writable("scal", detail::named("x", x));
  detail::launch_elements(space, "scal", x.size(),
                          detail::ScaleVector<Number, X>{static_cast<Number>(alpha), x});
}

template <Output<1> X, std::convertible_to<typename X::value_type> Alpha>
void scal(const Alpha& alpha, const X& x) {
  blas::scal(typename X::execution_space{}, alpha, x);
}

template <Output<1> X, std::convertible_to<typename X::value_type> Alpha, SpaceFor<X> Space>
  requires detail::Truncates<Alpha, typename X::value_type>
WEFT_DETAIL_WARN_OF_TRUNCATION void scal(const Space& space, const Alpha& alpha, const X& x) {
  blas::scal(space, static_cast<typename X::value_type>(alpha), x);
}

template <Output<1> X, std::convertible_to<typename X::value_type> Alpha>
  requires detail::Truncates<Alpha, typename X::value_type>
WEFT_DETAIL_WARN_OF_TRUNCATION void scal(const Alpha& alpha, const X& x) {
  blas::scal(static_cast<typename X::value_type>(alpha), x);
}

/// The same with alpha in a rank-0 view, which is read in order on `space`.
template <Output<1> X, class Alpha, SpaceFor<X> Space>
  requires ScalarViewFor<Alpha, X> || ScalarViewFor<Alpha, X, detail::RealIn<X>>
void scal(const Space& space, const Alpha& alpha, const X& x) {
  detail::check_writable("scal", detail::named("x", x));
  detail::check_input("scal", detail::named("alpha", alpha), detail::named("x", x));
  detail::launch_elements(space, "scal", x.size(), detail::ScaleVectorByView<Alpha, X>{alpha, x});
}

template <Output<1> X, class Alpha>
  requires ScalarViewFor<Alpha, X> || ScalarViewFor<Alpha, X, detail::RealIn<X>>
void scal(const Alpha& alpha, const X& x) {
  blas::scal(typename X::execution_space{}, alpha, x);
}

inline namespace WEFT_DETAIL_FILE_KIND {

/// y = x, as if x were read first. Throws Error if the extents differ.
template <Output<1> Y, InputLike<Y> X, SpaceFor<Y> Space>
void copy(const Space& space, const X& x, const Y& y) {
  detail::check_extents("copy", detail::named("x", x), 0, detail::named("y", y), 0);
  weft::deep_copy(space, y, x);
}

template <Output<1> Y, InputLike<Y> X>
void copy(const X& x, const Y& y) {
  blas::copy(typename Y::execution_space{}, x, y);
}

}  // namespace WEFT_DETAIL_FILE_KIND

/// Exchanges the elements of x and y. Throws Error if the extents differ, or x overlaps y without being y.
template <Output<1> Y, OutputLike<Y> X, SpaceFor<Y> Space>
void swap(const Space& space, const X& x, const Y& y) {  // NOLINT(performance-noexcept-swap)
  if (x != y) detail::rewrite_pair(space, "swap", x, y, detail::Exchange{});
}

template <Output<1> Y, OutputLike<Y> X>
void swap(const X& x, const Y& y) {  // NOLINT(performance-noexcept-swap)
  blas::swap(typename Y::execution_space{}, x, y);
}

/// (x, y) = (c x + s y, c y - conj(s) x). Throws Error if the extents differ or the vectors overlap.
template <Output<1> Y, OutputLike<Y> X, std::convertible_to<typename Y::value_type> Sine, SpaceFor<Y> Space>
void rot(const Space& space, const X& x, const Y& y, detail::ScalarFor<Y, detail::RealIn<Y>> c,
         const Sine& s) {
  using Number = detail::FactorFor<Sine, typename Y::value_type>;
  const auto sine = static_cast<Number>(s);
  detail::rewrite_pair(space, "rot", x, y,
                       detail::Mix<detail::RealIn<Y>, Number>{c, sine, -weft::conj(sine), c});
}

template <Output<1> Y, OutputLike<Y> X, std::convertible_to<typename Y::value_type> Sine>
void rot(const X& x, const Y& y, detail::ScalarFor<Y, detail::RealIn<Y>> c, const Sine& s) {
  blas::rot(typename Y::execution_space{}, x, y, c, s);
}

template <Output<1> Y, OutputLike<Y> X, std::convertible_to<typename Y::value_type> Sine, SpaceFor<Y> Space>
  requires detail::Truncates<Sine, typename Y::value_type>
WEFT_DETAIL_WARN_OF_TRUNCATION void rot(const Space& space, const X& x, const Y& y,
                                        detail::ScalarFor<Y, detail::RealIn<Y>> c, const Sine& s) {
  blas::rot(space, x, y, c, static_cast<typename Y::value_type>(s));
}

template <Output<1> Y, OutputLike<Y> X, std::convertible_to<typename Y::value_type> Sine>
  requires detail::Truncates<Sine, typename Y::value_type>
WEFT_DETAIL_WARN_OF_TRUNCATION void rot(const X& x, const Y& y, detail::ScalarFor<Y, detail::RealIn<Y>> c,
                                        const Sine& s) {
  blas::rot(x, y, c, static_cast<typename Y::value_type>(s));
}

/// (x, y) = (h11 x + h12 y, h21 x + h22 y). Throws Error if the extents differ or the vectors overlap.
template <Output<1> Y, OutputLike<Y> X, SpaceFor<Y> Space>
void rotm(const Space& space, const X& x, const Y& y, const ModifiedRotation<detail::RealIn<Y>>& h) {
  detail::rewrite_pair(space, "rotm", x, y,
                       detail::Mix<detail::RealIn<Y>, detail::RealIn<Y>>{h.h11, h.h12, h.h21, h.h22});
}

template <Output<1> Y, OutputLike<Y> X>
void rotm(const X& x, const Y& y, const ModifiedRotation<detail::RealIn<Y>>& h) {
  blas::rotm(typename Y::execution_space{}, x, y, h);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
