// A logarithm and a cosine made of + - * / alone. The C library's and CUDA's differ in their last bits.
//
// They take a double or a Simd of them. Seeds keep their numbers, so no operation here may change.
#pragma once

#include "weft/simd/maths.hpp"

namespace WEFT_NAMESPACE::detail {

WEFT_FORCE_INLINE double sum_of_products(double a, double b, double c, double d) { return a * b + c * d; }

// The compiler fuses this just as it does the line above, even if Isa can fuse and the file's flags cannot.
template <int Lanes, class Isa, class V = Simd<double, Lanes, Isa>>
WEFT_FORCE_INLINE V sum_of_products(const Simd<double, Lanes, Isa>& a, const std::type_identity_t<V>& b,
                                    const std::type_identity_t<V>& c, const std::type_identity_t<V>& d) {
  if constexpr (Isa::vector_bytes == 0) {
    return V([&](int k) WEFT_DETAIL_INLINED { return sum_of_products(a[k], b[k], c[k], d[k]); });
  } else if constexpr (flags_allow_fusing) {
    V sum;
    SimdAccess::lanes(sum) =
        SimdAccess::lanes(a) * SimdAccess::lanes(b) + SimdAccess::lanes(c) * SimdAccess::lanes(d);
    return sum;
  } else {
    V first = a * b;
    V second = c * d;
    Isa::keep_rounded(SimdAccess::lanes(first));
    Isa::keep_rounded(SimdAccess::lanes(second));
    return first + second;
  }
}

// x = 2^exponent m, where m is in [√½, √2).
template <class V>
struct ExponentAndMantissa {
  V exponent;
  V m;
};

// These two take a positive, normal x. Adding to its bits carries into the exponent from √2 on.
inline constexpr std::uint64_t bits_of_root_half = 0x3fe6a09e667f3bcd;

WEFT_FORCE_INLINE ExponentAndMantissa<double> split_exponent(double x) {
  const std::uint64_t word = maths::bits(x);
  const std::int64_t exponent = static_cast<std::int64_t>(word - bits_of_root_half) >> 52;
  return {static_cast<double>(static_cast<int>(exponent)),
          maths::from_bits(word - (static_cast<std::uint64_t>(exponent) << 52))};
}

template <int Lanes, class Isa, class V = Simd<double, Lanes, Isa>>
WEFT_FORCE_INLINE ExponentAndMantissa<V> split_exponent(const Simd<double, Lanes, Isa>& x) {
  if constexpr (Isa::vector_bytes == 0) {
    return {V([&](int k) WEFT_DETAIL_INLINED { return split_exponent(x[k]).exponent; }),
            V([&](int k) WEFT_DETAIL_INLINED { return split_exponent(x[k]).m; })};
  } else {
    using Format = maths::Format<double>;
    const auto moved = same_bits<Simd<std::uint64_t, Lanes, Isa>>(x) + (Format::one - bits_of_root_half);
    V exponent = same_bits<V>((moved >> 52) | maths::bits(Format::whole)) - (Format::whole + 1023);
    Isa::keep_rounded(SimdAccess::lanes(exponent));
    return {exponent, same_bits<V>((moved & (Format::least_normal - 1)) + std::uint64_t{bits_of_root_half})};
  }
}

// With s = (m - 1) / (m + 1), log m = 2 (s + s³/3 + s⁵/5 + ...).
template <class V>
WEFT_FORCE_INLINE V series_log(const V& x) {
  const auto [exponent, m] = split_exponent(x);
  const V s = (m - 1) / (m + 1);
  V sum = 1.0 / 21;
  WEFT_UNROLL
  for (int power = 19; power > 0; power -= 2) sum = sum_of_products(sum, s * s, 1.0 / power, 1);
  return sum_of_products(exponent, double{numbers::ln2}, 2 * s, sum);
}

// cos(2π fraction) for fraction in [0, 1), as the sine of an angle within ±π/2. The reduction is exact.
template <class V>
WEFT_FORCE_INLINE V series_cos_2pi(const V& fraction) {
  const V x = 2 * numbers::pi * (weft::abs(fraction - 0.5) - 0.25);
  V sum = 1;
  WEFT_UNROLL
  for (int power = 21; power > 1; power -= 2)
    sum = sum_of_products(sum * (x * x), -1.0 / (power * (power - 1)), 1, 1);
  return x * sum;
}

// A normal number from two uniform ones.
template <class V>
WEFT_FORCE_INLINE V box_muller(const V& first, const V& second) {
  return weft::sqrt(-2 * series_log(1 - first)) * series_cos_2pi(second);
}

}  // namespace WEFT_NAMESPACE::detail
