// A sum of doubles with no rounding, as a fixed-point number that spans their whole range.
#pragma once

#include <cmath>
#include <limits>

#include "weft/base/integer.hpp"

namespace WEFT_NAMESPACE::detail {

// Word k counts units of 2^(32 k - 1074). A word has room for 2^31 digits before it must carry, so adding
// needs no carries, and two sums join by adding their words.
struct ExactSum {
  static constexpr int digits = 68;  // 2098 bits of doubles, and 78 for the count of terms
  static constexpr int nans = digits;
  static constexpr int positive_infinities = digits + 1;
  static constexpr int negative_infinities = digits + 2;
  static constexpr int words = digits + 3;
  static constexpr Index digit_mask = 0xffffffff;

  Index word[words] = {};

  // Calls add(word, amount) for each of the words that x changes.
  template <class Add>
  WEFT_FORCE_INLINE static void split(double x, const Add& add) {
    const auto bits = __builtin_bit_cast(std::uint64_t, x);
    const bool negative = bits >> 63 != 0;
    const auto exponent = static_cast<int>(bits >> 52 & 0x7ff);
    const std::uint64_t fraction = bits << 12 >> 12;
    if (exponent == 0x7ff)
      return add(fraction != 0 ? nans : negative ? negative_infinities : positive_infinities, Index{1});
    if (exponent == 0 && fraction == 0) return;
    const std::uint64_t mantissa = exponent == 0 ? fraction : fraction | std::uint64_t{1} << 52;
    const int lowest = exponent == 0 ? 0 : exponent - 1;
    const auto upper = static_cast<Index>(mantissa >> (32 - lowest % 32));
    const Index sign = negative ? -1 : 1;
    add(lowest / 32, sign * static_cast<Index>(mantissa << lowest % 32 & digit_mask));
    add(lowest / 32 + 1, sign * (upper & digit_mask));
    add(lowest / 32 + 2, sign * (upper >> 32));
  }

  void add(double x) {
    split(x, [this](int at, Index amount) { word[at] += amount; });
  }

  void add(const ExactSum& other) {
    for (int k = 0; k < words; ++k) word[k] += other.word[k];
    carry();
  }

  void negate() {
    for (int k = 0; k < digits; ++k) word[k] = -word[k];
    const Index positive = word[positive_infinities];
    word[positive_infinities] = word[negative_infinities];
    word[negative_infinities] = positive;
    carry();
  }

  // Leaves a digit in each word, and the sign in the last.
  void carry() {
    for (int k = 0; k + 1 < digits; ++k) {
      word[k + 1] += word[k] >> 32;
      word[k] &= digit_mask;
    }
  }

  // The nearest T, and of two the even one.
  template <class T>
  T rounded() const {
    using Format = std::numeric_limits<T>;
    const bool above = word[positive_infinities] > 0;
    const bool below = word[negative_infinities] > 0;
    if (word[nans] > 0 || (above && below)) return Format::quiet_NaN();
    if (above || below) return above ? Format::infinity() : -Format::infinity();
    ExactSum size = *this;
    size.carry();
    const bool negative = size.word[digits - 1] < 0;
    if (negative) size.negate();
    const auto bit = [&](int place) { return place >= 0 && (size.word[place / 32] >> place % 32 & 1) != 0; };
    int top = 32 * digits - 1;
    while (top > 0 && !bit(top)) top -= size.word[top / 32] == 0 ? 32 : 1;
    const auto last =
        static_cast<int>(max(top - Format::digits + 1, Format::min_exponent - Format::digits + 1074));
    Index kept = 0;
    for (int place = top; place >= last; --place) kept = 2 * kept + (bit(place) ? 1 : 0);
    bool beyond_half = last > 0 && (size.word[(last - 1) / 32] & ((Index{1} << (last - 1) % 32) - 1)) != 0;
    for (int k = 0; k < (last - 1) / 32; ++k) beyond_half = beyond_half || size.word[k] != 0;
    if (bit(last - 1) && (beyond_half || kept % 2 != 0)) ++kept;
    return std::ldexp(static_cast<T>(negative ? -kept : kept), last - 1074);
  }
};

}  // namespace WEFT_NAMESPACE::detail
