// Kokkos's numbers, maths functions and small utilities.
#pragma once

#include <cstdio>
#include <limits>

#include "spaces.hpp"

// NOLINTBEGIN(misc-unused-using-decls)
namespace Kokkos {

using weft::abort, weft::Array, weft::complex, weft::conj, weft::imag, weft::polar, weft::real, weft::Timer;

namespace numbers = weft::numbers;  // NOLINT(misc-unused-alias-decls)

using weft::abs, weft::fabs, weft::fdim, weft::fma, weft::fmax, weft::fmin, weft::fmod, weft::remainder;
using weft::acos, weft::asin, weft::atan, weft::atan2, weft::cos, weft::sin, weft::tan;
using weft::acosh, weft::asinh, weft::atanh, weft::cosh, weft::sinh, weft::tanh;
using weft::cbrt, weft::hypot, weft::pow, weft::rsqrt, weft::sqrt;
using weft::ceil, weft::floor, weft::nearbyint, weft::round, weft::trunc;
using weft::clamp, weft::max, weft::min;
using weft::copysign, weft::logb, weft::nextafter;
using weft::erf, weft::erfc, weft::lgamma, weft::tgamma;
using weft::exp, weft::exp2, weft::expm1, weft::log, weft::log10, weft::log1p, weft::log2;
using weft::isfinite, weft::isinf, weft::isnan, weft::signbit;

// weft gives an Index where Kokkos gives an int, as from league_rank(), so these two take one of each.
template <std::signed_integral A, std::signed_integral B>
  requires(!std::is_same_v<A, B>)
WEFT_FUNCTION constexpr std::common_type_t<A, B> min(A a, B b) {
  return b < a ? b : a;
}

template <std::signed_integral A, std::signed_integral B>
  requires(!std::is_same_v<A, B>)
WEFT_FUNCTION constexpr std::common_type_t<A, B> max(A a, B b) {
  return a < b ? b : a;
}

template <std::movable T>
WEFT_FUNCTION constexpr void kokkos_swap(T& a, T& b) {
  T kept = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(kept);
}

using std::printf;

namespace Experimental {

#define WEFT_DETAIL_NUMERIC_TRAIT(name, member)                    \
  template <class T>                                               \
  inline constexpr auto name##_v = std::numeric_limits<T>::member; \
  template <class T>                                               \
  struct name {                                                    \
    static constexpr auto value = name##_v<T>;                     \
  }

WEFT_DETAIL_NUMERIC_TRAIT(infinity, infinity());
WEFT_DETAIL_NUMERIC_TRAIT(finite_min, lowest());
WEFT_DETAIL_NUMERIC_TRAIT(finite_max, max());
WEFT_DETAIL_NUMERIC_TRAIT(epsilon, epsilon());
WEFT_DETAIL_NUMERIC_TRAIT(norm_min, min());
WEFT_DETAIL_NUMERIC_TRAIT(denorm_min, denorm_min());
WEFT_DETAIL_NUMERIC_TRAIT(quiet_NaN, quiet_NaN());
WEFT_DETAIL_NUMERIC_TRAIT(digits, digits);

#undef WEFT_DETAIL_NUMERIC_TRAIT

}  // namespace Experimental
}  // namespace Kokkos
// NOLINTEND(misc-unused-using-decls)
