// Kokkos's maths functions and constants.
#pragma once

#include "../../Kokkos_Macros.hpp"
#include "weft/base/half_maths.hpp"

// NOLINTBEGIN(misc-unused-using-decls)
namespace Kokkos {

namespace numbers = weft::numbers;  // NOLINT(misc-unused-alias-decls)

using weft::abs, weft::fabs, weft::fdim, weft::fma, weft::fmax, weft::fmin, weft::fmod, weft::remainder;
using weft::acos, weft::asin, weft::atan, weft::atan2, weft::cos, weft::sin, weft::tan;
using weft::acosh, weft::asinh, weft::atanh, weft::cosh, weft::sinh, weft::tanh;
using weft::cbrt, weft::hypot, weft::pow, weft::rsqrt, weft::sqrt;
using weft::ceil, weft::floor, weft::nearbyint, weft::rint, weft::round, weft::trunc;
using weft::clamp, weft::max, weft::min;
using weft::copysign, weft::frexp, weft::ldexp, weft::logb, weft::modf, weft::nextafter;
using weft::erf, weft::erfc, weft::lgamma, weft::tgamma;
using weft::exp, weft::exp2, weft::expm1, weft::log, weft::log10, weft::log1p, weft::log2;
using weft::isfinite, weft::isinf, weft::isnan, weft::signbit;

using std::fpclassify, std::isgreater, std::isgreaterequal, std::isless, std::islessequal, std::islessgreater;
using std::ilogb, std::nexttoward, std::scalbln, std::scalbn;
using std::isnormal, std::isunordered, std::nan, std::remquo;

using ::acosf, ::atanf, ::atan2f, ::sinhf, ::coshf, ::tanhf, ::asinhf, ::acoshf;
using ::acosl, ::atanl, ::atan2l, ::sinhl, ::coshl, ::tanhl, ::asinhl, ::acoshl;
using ::atanhf, ::erff, ::erfcf, ::tgammaf, ::lgammaf, ::ceilf, ::floorf, ::truncf;
using ::atanhl, ::erfl, ::erfcl, ::tgammal, ::lgammal, ::ceill, ::floorl, ::truncl;
using ::copysignf;
using ::copysignl;
using ::fabsf, ::fmodf, ::remainderf, ::remquof, ::fmaf, ::fmaxf, ::fminf, ::fdimf;
using ::fabsl, ::fmodl, ::remainderl, ::remquol, ::fmal, ::fmaxl, ::fminl, ::fdiml;
using ::ldexpf, ::modff, ::scalbnf, ::scalblnf, ::ilogbf, ::logbf, ::nextafterf, ::nexttowardf;
using ::ldexpl, ::modfl, ::scalbnl, ::scalblnl, ::ilogbl, ::logbl, ::nextafterl, ::nexttowardl;
using ::nanf, ::expf, ::exp2f, ::expm1f, ::logf, ::log10f, ::log2f, ::log1pf;
using ::nanl, ::expl, ::exp2l, ::expm1l, ::logl, ::log10l, ::log2l, ::log1pl;
using ::powf, ::sqrtf, ::cbrtf, ::hypotf, ::sinf, ::cosf, ::tanf, ::asinf;
using ::powl, ::sqrtl, ::cbrtl, ::hypotl, ::sinl, ::cosl, ::tanl, ::asinl;
using ::roundf, ::lroundf, ::llroundf, ::nearbyintf, ::rintf, ::lrintf, ::llrintf, ::frexpf;
using ::roundl, ::lroundl, ::llroundl, ::nearbyintl, ::rintl, ::lrintl, ::llrintl, ::frexpl;

#ifdef KOKKOS_ENABLE_SYCL
// SYCL's kernels lack the C library's. As templates, these give way to those in an unqualified call.
#define WEFT_DETAIL_ROUNDS_TO(Integer, name, rounding) \
  template <class T>                                   \
    requires std::is_arithmetic_v<T>                   \
  Integer name(T x) {                                  \
    return static_cast<Integer>(std::rounding(x));     \
  }
WEFT_DETAIL_ROUNDS_TO(long, lround, round)
WEFT_DETAIL_ROUNDS_TO(long long, llround, round)
WEFT_DETAIL_ROUNDS_TO(long, lrint, rint)
WEFT_DETAIL_ROUNDS_TO(long long, llrint, rint)
#undef WEFT_DETAIL_ROUNDS_TO
#else
using std::llrint, std::llround, std::lrint, std::lround;
#endif

template <std::integral T>
WEFT_FUNCTION double rsqrt(T x) {
  return weft::rsqrt(static_cast<double>(x));
}
WEFT_FUNCTION inline float rsqrtf(float x) { return weft::rsqrt(x); }
inline long double rsqrtl(long double x) { return 1 / std::sqrt(x); }

template <class T>
  requires std::is_arithmetic_v<T> || weft::detail::ShortReal<T>
WEFT_FUNCTION constexpr auto rcp(T x) {
  return 1 / static_cast<std::conditional_t<std::is_integral_v<T>, double, T>>(x);
}
WEFT_FUNCTION constexpr float rcpf(float x) { return 1 / x; }
constexpr long double rcpl(long double x) { return 1 / x; }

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

}  // namespace Kokkos
// NOLINTEND(misc-unused-using-decls)
