// A logarithm and a cosine made of + - * / alone. The C library's and CUDA's differ in their last bits.
#pragma once

#include "weft/base/maths.hpp"

namespace WEFT_NAMESPACE::detail {

// For a positive, finite x. With x = 2^e m and s = (m - 1) / (m + 1), log m = 2 (s + s³/3 + s⁵/5 + ...).
WEFT_FORCE_INLINE double series_log(double x) {
  int exponent = 0;
  double m = std::frexp(x, &exponent);
  if (m < numbers::sqrt2 / 2) {
    m *= 2;
    --exponent;
  }
  const double s = (m - 1) / (m + 1);
  double sum = 0;
  WEFT_UNROLL
  for (int power = 21; power > 0; power -= 2) sum = sum * (s * s) + 1.0 / power;
  return exponent * numbers::ln2 + 2 * s * sum;
}

// cos(2π fraction) for fraction in [0, 1), as the sine of an angle within ±π/2. The reduction is exact.
WEFT_FORCE_INLINE double series_cos_2pi(double fraction) {
  const double x = 2 * numbers::pi * (fraction < 0.5 ? 0.25 - fraction : fraction - 0.75);
  double sum = 1;
  WEFT_UNROLL
  for (int power = 21; power > 1; power -= 2) sum = 1 - sum * (x * x) * (1.0 / (power * (power - 1)));
  return x * sum;
}

}  // namespace WEFT_NAMESPACE::detail
