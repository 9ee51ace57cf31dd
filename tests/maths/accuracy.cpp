// weft's own maths functions against MPFR, or against long double where that is missing.
#include "maths/arguments.hpp"
#include "support/catch.hpp"

#ifdef WEFT_TEST_MPFR
#include <mpfr.h>
#endif

namespace {

using maths_test::Function;

long double true_value(Function function, double x, double y) {
#ifdef WEFT_TEST_MPFR
  mpfr_t a;
  mpfr_t b;
  mpfr_init2(a, 80);
  mpfr_init2(b, 80);
  mpfr_set_d(a, x, MPFR_RNDN);
  mpfr_set_d(b, y, MPFR_RNDN);
  if (function == Function::pow) {
    mpfr_pow(a, a, b, MPFR_RNDN);
  } else {
    const std::array of_one = {&mpfr_exp, &mpfr_log, &mpfr_sin, &mpfr_cos, &mpfr_tanh, &mpfr_erf};
    of_one.at(static_cast<std::size_t>(function))(a, a, MPFR_RNDN);
  }
  const long double value = mpfr_get_ld(a, MPFR_RNDN);
  mpfr_clear(a);
  mpfr_clear(b);
  return value;
#else
  const long double a = x;
  const long double values[] = {std::exp(a),  std::log(a), std::sin(a),   std::cos(a),
                                std::tanh(a), std::erf(a), std::pow(a, y)};
  return values[static_cast<int>(function)];
#endif
}

// A NaN, an infinity, a zero and a sign must be exact.
template <class T>
long double error_in_ulps(T found, long double wanted) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(wanted);
  if (!std::isfinite(rounded) || !std::isfinite(found) || wanted == 0 ||
      std::signbit(found) != std::signbit(wanted))
    return maths_test::same_bits(found, rounded) ? 0 : 1e9;
  const int exponent = std::max(std::ilogb(wanted), Limits::min_exponent - 1);
  return std::ldexp(std::abs(found - wanted), Limits::digits - 1 - exponent);
}

}  // namespace

TEMPLATE_TEST_CASE("the maths functions keep their bounds on the host and in kernels", "", float, double) {
  for (const Function function : maths_test::functions) {
    const maths_test::Arguments<TestType> arguments(function);
    const auto in_kernel = maths_test::in_kernel(function, arguments);
    const int bound = function < Function::tanh ? 1 : 2;
    for (std::size_t i = 0; i < in_kernel.size(); ++i) {
      const TestType x = arguments.x[i];
      const TestType y = arguments.y[i];
      const long double wanted = true_value(function, x, y);
      const auto error = std::max(error_in_ulps(maths_test::apply(function, x, y), wanted),
                                  error_in_ulps(in_kernel[i], wanted));
      if (error <= bound) continue;
      CAPTURE(function, i, x, y, wanted, in_kernel[i]);
      REQUIRE(error <= bound);
    }
  }
}

TEMPLATE_TEST_CASE("a power that the type can hold is exact", "", float, double) {
  for (int base = -40; base <= 40; ++base) {
    double power = 1;
    for (int exponent = 0; exponent < 60 && std::abs(power) <= 0x1p24; ++exponent) {
      REQUIRE(weft::pow(static_cast<TestType>(base), static_cast<TestType>(exponent)) ==
              static_cast<TestType>(power));
      power *= base;
    }
  }
}
