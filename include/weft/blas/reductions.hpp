// The level-1 routines that return a number. Each waits for it, and joins its terms as parallel_reduce does.
#pragma once

#include "weft/blas/arguments.hpp"
#include "weft/kernels/vectorized.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class Sum, bool Conjugates, class X, class Y>
struct DotTerms {
  using cost = CheapTerms;

  X x;
  Y y;

  WEFT_FORCE_INLINE void operator()(Index i, Sum& sum) const {
    const auto first = static_cast<Sum>(x(i));
    sum += (Conjugates ? weft::conj(first) : first) * static_cast<Sum>(y(i));
  }
};

template <class X>
struct SquareTerms {
  using cost = CheapTerms;

  X x;
  double scale;
  double zero;  // adding it keeps -ffast-math from moving the scale out of the square

  WEFT_FORCE_INLINE void operator()(Index i, double& sum) const {
    const double re = scale * weft::real(x(i)) + zero;
    sum += re * re;
    if constexpr (is_complex<typename X::non_const_value_type>) {
      const double im = scale * x(i).imag() + zero;
      sum += im * im;
    }
  }
};

template <class X>
struct SizeTerms {
  using cost = CheapTerms;

  X x;

  WEFT_FORCE_INLINE void operator()(Index i, RealIn<X>& sum) const { sum += sum_of_parts(x(i)); }
};

template <class Sum, class Space, class Terms>
Sum sum_of_terms(const Space& space, const char* name, const Terms& terms) {
  check_readable(name, named("x", terms.x));
  Sum sum{};
  weft::parallel_reduce(name, RangePolicy<Space>(space, 0, terms.x.size()), terms, sum);
  return sum;
}

template <class Sum, bool Conjugates, class Space, class X, class Y>
Sum run_dot(const Space& space, const char* name, const X& x, const Y& y) {
  check_extents(name, named("x", x), 0, named("y", y), 0);
  check_readable(name, named("y", y));
  return sum_of_terms<Sum>(space, name, DotTerms<Sum, Conjugates, X, Y>{x, y});
}

}  // namespace detail

namespace blas {

/// The sum of conj(x) y. Throws Error if the extents differ.
template <Input<1> X, InputLike<typename X::non_const_type> Y, SpaceFor<X> Space>
typename X::non_const_value_type dot(const Space& space, const X& x, const Y& y) {
  return detail::run_dot<typename X::non_const_value_type, true>(space, "dot", x, y);
}

template <Input<1> X, InputLike<typename X::non_const_type> Y>
typename X::non_const_value_type dot(const X& x, const Y& y) {
  return blas::dot(typename X::execution_space{}, x, y);
}

/// The sum of x y, with no conjugate.
template <Input<1> X, InputLike<typename X::non_const_type> Y, SpaceFor<X> Space>
typename X::non_const_value_type dotu(const Space& space, const X& x, const Y& y) {
  return detail::run_dot<typename X::non_const_value_type, false>(space, "dotu", x, y);
}

template <Input<1> X, InputLike<typename X::non_const_type> Y>
typename X::non_const_value_type dotu(const X& x, const Y& y) {
  return blas::dotu(typename X::execution_space{}, x, y);
}

/// The dot product of two vectors of floats, computed in double.
template <Input<1> X, InputLike<typename X::non_const_type> Y, SpaceFor<X> Space>
  requires std::is_same_v<typename X::non_const_value_type, float>
double dsdot(const Space& space, const X& x, const Y& y) {
  return detail::run_dot<double, false>(space, "dsdot", x, y);
}

template <Input<1> X, InputLike<typename X::non_const_type> Y>
  requires std::is_same_v<typename X::non_const_value_type, float>
double dsdot(const X& x, const Y& y) {
  return blas::dsdot(typename X::execution_space{}, x, y);
}

/// The Euclidean norm. It overflows or underflows only if the result does.
template <Input<1> X, SpaceFor<X> Space>
  requires Scalar<typename X::non_const_value_type>
detail::RealIn<X> nrm2(const Space& space, const X& x) {
  const auto norm_at = [&](double scale) {
    // Being volatile keeps -ffast-math from seeing through the zero, or moving the root past the scale or a
    // cast.
    const volatile double zero = 0;
    const volatile double root =
        std::sqrt(detail::sum_of_terms<double>(space, "nrm2", detail::SquareTerms<X>{x, scale, zero}));
    return root / scale;
  };
  // Squares are summed as doubles, which hold those of all floats. Extreme doubles take a second pass.
  const double norm = norm_at(1);
  if constexpr (std::is_same_v<detail::RealIn<X>, double>) {
    if (norm > 0x1p511) return norm_at(0x1p-600);
    if (norm < 0x1p-450) return norm_at(0x1p600);
  }
  return static_cast<detail::RealIn<X>>(norm);
}

template <Input<1> X>
  requires Scalar<typename X::non_const_value_type>
detail::RealIn<X> nrm2(const X& x) {
  return blas::nrm2(typename X::execution_space{}, x);
}

/// The sum of |re| + |im| over the elements.
template <Input<1> X, SpaceFor<X> Space>
detail::RealIn<X> asum(const Space& space, const X& x) {
  return detail::sum_of_terms<detail::RealIn<X>>(space, "asum", detail::SizeTerms<X>{x});
}

template <Input<1> X>
detail::RealIn<X> asum(const X& x) {
  return blas::asum(typename X::execution_space{}, x);
}

/// The index, from 0, of the first NaN, or else of the first largest |re| + |im|; or -1 if x is empty.
template <Input<1> X, SpaceFor<X> Space>
Index iamax(const Space& space, const X& x) {
  detail::check_readable("iamax", detail::named("x", x));
  const detail::ProfiledLaunch profiled(space, "iamax", Event::reduce);
  if (x.size() == 0) return -1;
  return detail::Kernels<Space>::place_of_largest(space, "iamax",
                                                  detail::matrix_of<const typename X::value_type>(x));
}

template <Input<1> X>
Index iamax(const X& x) {
  return blas::iamax(typename X::execution_space{}, x);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
