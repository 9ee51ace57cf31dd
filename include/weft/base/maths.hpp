// Maths functions and constants that work in kernels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "weft/base/complex.hpp"

namespace WEFT_NAMESPACE {

/// `numbers::pi`, `numbers::e_v<float>` and the rest of <numbers>.
namespace numbers = std::numbers;  // NOLINT(misc-unused-alias-decls)

/// The standard functions themselves, which nvcc provides on the GPU. So they never clash with std's.
// NOLINTBEGIN(misc-unused-using-decls)
using std::abs, std::fabs, std::fmod, std::remainder, std::fma, std::fmax, std::fmin, std::fdim;
using std::acos, std::asin, std::atan, std::atan2, std::cos, std::sin, std::tan;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::cbrt, std::hypot, std::pow, std::sqrt;
using std::ceil, std::floor, std::nearbyint, std::rint, std::round, std::trunc;
using std::clamp, std::max, std::min;
using std::copysign, std::frexp, std::ldexp, std::logb, std::modf, std::nextafter;
using std::erf, std::erfc, std::lgamma, std::tgamma;
using std::exp, std::exp2, std::expm1, std::log, std::log10, std::log1p, std::log2;
using std::isfinite, std::isinf, std::isnan, std::signbit;
// NOLINTEND(misc-unused-using-decls)

/// 1 / sqrt(x), correctly rounded in each step, and so the same on every back end.
template <std::floating_point T>
WEFT_FUNCTION T rsqrt(T x) {
  return 1 / std::sqrt(x);
}

/// The modulus, which does not overflow where its square would.
template <std::floating_point T>
WEFT_FUNCTION T abs(const complex<T>& z) {
  return std::hypot(z.real(), z.imag());
}

/// The squared modulus.
template <std::floating_point T>
WEFT_FUNCTION constexpr T norm(const complex<T>& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

/// The angle, in [-π, π].
template <std::floating_point T>
WEFT_FUNCTION T arg(const complex<T>& z) {
  return std::atan2(z.imag(), z.real());
}

template <std::floating_point T>
WEFT_FUNCTION complex<T> polar(T modulus, T angle) {
  return {modulus * std::cos(angle), angle == 0 ? angle : modulus * std::sin(angle)};
}

template <std::floating_point T>
WEFT_FUNCTION complex<T> exp(const complex<T>& z) {
  return weft::polar(std::exp(z.real()), z.imag());
}

/// The principal values of these three have their cut along the negative real axis.
template <std::floating_point T>
WEFT_FUNCTION complex<T> log(const complex<T>& z) {
  return {std::log(weft::abs(z)), weft::arg(z)};
}

template <std::floating_point T>
WEFT_FUNCTION complex<T> sqrt(const complex<T>& z) {
  if (z.real() == 0 && z.imag() == 0) return {0, z.imag()};
  const T larger = std::sqrt(std::abs(z.real()) / 2 + weft::abs(z) / 2);  // a sum, so nothing cancels
  const T smaller = std::abs(z.imag()) / (2 * larger);
  return {z.real() >= 0 ? larger : smaller, std::copysign(z.real() >= 0 ? smaller : larger, z.imag())};
}

template <class A, class B>
  requires detail::ComplexOperands<A, B>
WEFT_FUNCTION complex<detail::CommonReal<A, B>> pow(const A& base, const B& exponent) {
  using R = detail::CommonReal<A, B>;
  const complex<R> z = detail::at_precision<R>(base);
  if (exponent == B(0)) return 1;
  if (z == complex<R>(0) && weft::real(exponent) > 0) return 0;
  return weft::exp(exponent * weft::log(z));
}

template <std::floating_point T>
WEFT_FUNCTION complex<T> sinh(const complex<T>& z) {
  return {std::sinh(z.real()) * std::cos(z.imag()), std::cosh(z.real()) * std::sin(z.imag())};
}

template <std::floating_point T>
WEFT_FUNCTION complex<T> cosh(const complex<T>& z) {
  return {std::cosh(z.real()) * std::cos(z.imag()), std::sinh(z.real()) * std::sin(z.imag())};
}

/// By the addition formula, which stays finite where sinh and cosh overflow.
template <std::floating_point T>
WEFT_FUNCTION complex<T> tanh(const complex<T>& z) {
  const T a = std::tanh(z.real());
  const T b = std::tan(z.imag());
  return complex<T>(a, b) / complex<T>(1, a * b);
}

template <std::floating_point T>
WEFT_FUNCTION complex<T> sin(const complex<T>& z) {
  const complex<T> w = weft::sinh(complex<T>(-z.imag(), z.real()));
  return {w.imag(), -w.real()};
}

template <std::floating_point T>
WEFT_FUNCTION complex<T> cos(const complex<T>& z) {
  return weft::cosh(complex<T>(-z.imag(), z.real()));
}

template <std::floating_point T>
WEFT_FUNCTION complex<T> tan(const complex<T>& z) {
  const complex<T> w = weft::tanh(complex<T>(-z.imag(), z.real()));
  return {w.imag(), -w.real()};
}

/// Prints (re,im), as std::complex does.
template <class Stream, std::floating_point T>
  requires requires(Stream& out) { out.precision(); }
Stream& operator<<(Stream& out, const complex<T>& z) {
  out << '(' << z.real() << ',' << z.imag() << ')';
  return out;
}

}  // namespace WEFT_NAMESPACE
