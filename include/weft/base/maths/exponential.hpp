// exp, and the functions that are built on it: tanh and erf.
#pragma once

#include <numbers>

#include "weft/base/maths/constants.hpp"
#include "weft/base/maths/pack.hpp"

WEFT_DETAIL_EXACT_SUMS_BEGIN
namespace WEFT_NAMESPACE::detail::maths {

// x = n ln 2 + r, where n is whole and r is at most half of ln 2.
template <class V, class F = Format<V>, class T = typename F::Real, class K = Constants<T>>
struct ExpReduction {
  // Below this size e^x is a normal number.
  static constexpr T normal_limit = sizeof(T) == 4 ? 87 : 708;
  // It leaves the exponent field of 2^n in the sum's low bits.
  static constexpr T rounder = F::rounder + T{F::one >> F::fraction_bits};

  V rounded;
  V n;
  V head;  // of r; it is exact

  WEFT_FORCE_INLINE explicit ExpReduction(const V& x)
      : rounded(fused(x, std::numbers::log2e_v<T>, V(rounder))),
        n(rounded - V(rounder)),
        head(fused(n, V(-K::ln2_high), x)) {}

  WEFT_FORCE_INLINE V r() const { return fused(n, V(-K::ln2_low), head); }

  // e^r, where the low parts are what r lost in rounding.
  template <class... Low>
  WEFT_FORCE_INLINE static Sum<V> exp_of(const V& r, const Low&... low) {
    const Sum<V> linear = fast_two_sum(V(1), r);
    return {linear.high, fused(r * r, polynomial(K::exp_series(), r), (linear.low + ... + low))};
  }

  // 2^n, and y times that, where they are normal.
  WEFT_FORCE_INLINE V power() const { return from_bits(bits(rounded) << F::fraction_bits); }
  WEFT_FORCE_INLINE V scale(const Sum<V>& y) const { return fused(y.low, power(), y.high * power()); }

  // The same for any x. Each half of 2^n is normal, and only the second product rounds.
  WEFT_FORCE_INLINE V scale_any(const Sum<V>& y, const V& x) const {
    const auto biased_twice = bits(rounded) + (F::one >> F::fraction_bits);
    const auto half = biased_twice >> 1;
    const V scaled = (y.high + y.low) * from_bits(half << F::fraction_bits) *
                     from_bits((biased_twice - half) << F::fraction_bits);
    const V beyond = choose(x < V(0), V(0), choose(V(0) < x, V(F::infinity), V(F::nan)));
    return choose(magnitude(x) < V(normal_limit * 3 / 2), scaled, beyond);
  }
};

struct Exp {
  template <class V>
  WEFT_FORCE_INLINE static V of(const V& x) {
    const ExpReduction<V> reduced(x);
    const Sum<V> y = reduced.exp_of(reduced.r());
    if (all(magnitude(x) < V(ExpReduction<V>::normal_limit))) [[likely]]
      return reduced.scale(y);
    return reduced.scale_any(y, x);
  }
};

// The odd function whose value at |x| is y.
template <class V, class F = Format<V>>
WEFT_FORCE_INLINE V odd_at(const V& x, const V& y) {
  return choose(V(-1) < magnitude(x), from_bits(bits(y) | (bits(x) & F::sign)), V(F::nan));
}

// tanh x = t / (t + 2), where t = e^2x - 1.
struct Tanh {
  template <class V, class K = Constants<typename Format<V>::Real>>
  WEFT_FORCE_INLINE static V of(const V& x) {
    const V limit(20);  // tanh rounds to 1 before this
    const V size = choose(magnitude(x) < limit, magnitude(x), limit);
    const ExpReduction<V> reduced(size + size);
    const V r = reduced.r();
    const V power = reduced.power();
    const V tail = fused(r * r, polynomial(K::exp_series(), r), reduced.n * V(-K::ln2_low));
    const V t = fused(power, tail, fused(power, reduced.head, power - V(1)));
    const V q = t / (t + V(2));
    // One step of Newton's takes back the rounding of the divisor, whose inverse is (1 - q) / 2. Near 1
    // that is too rough, and the step is not needed.
    const V residual = fused(-q, t, fused(q, V(-2), t));
    return odd_at(x, choose(size < V(4), fused(residual, fused(q, V(-0.5F), V(0.5F)), q), q));
  }
};

// Below 1 this is x + x P(x²), and from there on 1 - e^Q(x - 1).
struct Erf {
  template <class V, class K = Constants<typename Format<V>::Real>>
  WEFT_FORCE_INLINE static V of(const V& x) {
    const V size = magnitude(x);
    V y(0);
    if (!all(V(1) < size)) y = fused(size, polynomial<2>(K::erf_series(), size * size), size);
    if (!all(size < V(1))) {
      const V t = choose(size < V(K::erf_limit), size, V(K::erf_limit)) - V(1);
      const ExpReduction<V> reduced(polynomial<2>(K::erfc_series(), t));
      y = choose(size < V(1), y, V(1) - reduced.scale(reduced.exp_of(reduced.r())));
    }
    return odd_at(x, y);
  }
};

}  // namespace WEFT_NAMESPACE::detail::maths
WEFT_DETAIL_EXACT_SUMS_END
