// sin and cos. Each is ± sin r, for an r of at most π/2 that differs from x by a multiple of π or of π/2.
#pragma once

#include <numbers>

#include "weft/base/maths/constants.hpp"
#include "weft/base/maths/pack.hpp"

WEFT_DETAIL_EXACT_SUMS_BEGIN
namespace WEFT_NAMESPACE::detail::maths {

template <class V>
struct Angle {
  Sum<V> r;
  V half_turns;  // its last bit says whether the sine changes sign
};

// Knuth's exact sum. It adds b to `sum`, and the rounding error to `lost`.
WEFT_FORCE_INLINE void add_exactly(double& sum, double& lost, double b) {
  const double a = sum;
  sum = a + b;
  const double part = sum - a;
  lost += (a - (sum - part)) + (b - part);
}

// Clang vectorises no look-up under a condition. A float reaches so few rows that it can select among them.
template <class T>
WEFT_FORCE_INLINE double inverse_pi_part(std::uint64_t row, int part) {
  const Entry<double>* column = inverse_pi() + part;
  if constexpr (sizeof(T) == 4) {
    const auto from = [=](std::uint64_t first, double earlier)
                          WEFT_DETAIL_INLINED { return choose(row < first, earlier, column[4 * first]); };
    return from(4, from(3, from(2, from(1, column[0]))));
  } else {
    return column[4 * row];
  }
}

// Payne and Hanek's reduction, for a large x. With x = m 2^(32 j) and m whole, x / π is m times a row of the
// table, modulo 2.
template <bool Cosine, class T>
WEFT_FORCE_INLINE void reduce_large(T x, Angle<T>& angle) {
  const std::uint64_t word = bits(static_cast<double>(x));
  const std::uint64_t row = (((word >> 52) - (1023 + Format<T>::fraction_bits - 32)) / 32) % 32;
  const double m = from_bits(word - ((row - 1) << 57));
  const double parts[] = {inverse_pi_part<T>(row, 0), inverse_pi_part<T>(row, 1), inverse_pi_part<T>(row, 2),
                          inverse_pi_part<T>(row, 3)};

  double turns = fused(m, parts[0], -2 * ::rint(m * parts[0] / 2));
  turns = fused(::rint(turns / 2), -2, turns);
  const double second = product(m, parts[1]);
  double lost = 0;
  add_exactly(turns, lost, second);
  const double n = ::rint(Cosine ? turns + 0.5 : turns);
  if constexpr (Cosine) {
    add_exactly(turns, lost, 0.5 - n);
  } else {
    turns -= n;
  }

  // Up to 62 leading bits of a double's fraction cancel, and 30 of a float's.
  double low = fused(m, parts[1], -second);
  if constexpr (sizeof(T) == 4) {
    turns += fused(m, parts[2], lost + low);
    const double r = product(turns, double{std::numbers::pi});
    angle.r.high = static_cast<float>(r);
    angle.r.low = static_cast<float>(r - static_cast<double>(angle.r.high));
  } else {
    using K = Constants<T>;
    const double third = product(m, parts[2]);
    const double terms[] = {lost, low};
    low = fused(m, parts[3], fused(m, parts[2], -third));
    add_exactly(turns, low, terms[0]);
    add_exactly(turns, low, terms[1]);
    add_exactly(turns, low, third);
    const double high = product(turns, T{K::pi_high});
    low = fused(low, K::pi_high, fused(turns, K::pi_middle + K::pi_low, fused(turns, K::pi_high, -high)));
    angle.r = fast_two_sum(high, low);
  }
  angle.half_turns = static_cast<T>(n) + Format<T>::rounder;
}

template <bool Cosine>
struct Circular {
  template <class V, class F = Format<V>, class T = typename F::Real, class K = Constants<T>>
  WEFT_FORCE_INLINE static V of(const V& x) {
    const V size = magnitude(x);
    Angle<V> angle;  // not returned, as clang cannot vectorise the pair of floats in which that happens
    reduce(size, angle);
    if constexpr (std::is_same_v<V, T>) {
      if (!(size < K::short_reduction_limit)) [[unlikely]] {
        if (!(size < F::infinity)) return F::nan;
        reduce_large<Cosine>(size, angle);
      }
      return sine(x, angle);
    } else {
      if (all(size < V(K::short_reduction_limit))) [[likely]]
        return sine(x, angle);
      V y = x;
      for (int lane = 0; lane < V::size; ++lane) y.lanes[lane] = of(T{x.lanes[lane]});
      return y;
    }
  }

 private:
  // Cody and Waite's reduction, with π in three parts. The middle one is so short that its product is exact.
  template <class V, class F = Format<V>, class T = typename F::Real, class K = Constants<T>>
  WEFT_FORCE_INLINE static void reduce(const V& x, Angle<V>& angle) {
    const V inverse(std::numbers::inv_pi_v<T>);
    const V rounded = Cosine ? fused(x, inverse, V(0.5F)) + V(F::rounder) : fused(x, inverse, V(F::rounder));
    const V n = Cosine ? (rounded - V(F::rounder)) - V(0.5F) : rounded - V(F::rounder);
    const V head = fused(n, V(-K::pi_high), x);
    const V high = fused(n, V(-K::pi_middle), head);
    V low = fused(n, V(-K::pi_low), fused(n, V(-K::pi_middle), head - high));
    // The head is exact, unless π/2 was taken from a small x.
    if constexpr (Cosine) low = low + (x - fused(n, V(K::pi_high), head));
    angle.r.high = high;
    angle.r.low = low;
    angle.half_turns = rounded;
  }

  // sin r = r (1 - r²/8 + r² P(r²)). The first two terms are kept exactly, and the third is small.
  template <class V, class F = Format<V>, class T = typename F::Real, class K = Constants<T>>
  WEFT_FORCE_INLINE static V sine(const V& x, const Angle<V>& angle) {
    const V& r = angle.r.high;
    const V square = r * r;
    const V eighth = r * V(-0.125F);
    const V head = fused(eighth, r, V(1));
    const V tail = fused(square, polynomial<1>(K::sin_series(), square), fused(eighth, r, V(1) - head));
    const V rough_cosine = fused(square, V(-0.4375F), V(1));
    auto sign = bits(angle.half_turns) << F::sign_bit;
    if constexpr (!Cosine) sign = sign ^ (bits(x) & F::sign);
    // One number is slow to reach the integer registers and return, so a factor changes its sign.
    if constexpr (std::is_same_v<V, T>) {
      const T unit = from_bits(sign | F::one);
      return fused(r * unit, head, fused(r * unit, tail, angle.r.low * unit * rough_cosine));
    } else {
      return from_bits(bits(fused(r, head, fused(r, tail, angle.r.low * rough_cosine))) ^ sign);
    }
  }
};

using Sin = Circular<false>;
using Cos = Circular<true>;

}  // namespace WEFT_NAMESPACE::detail::maths
WEFT_DETAIL_EXACT_SUMS_END
