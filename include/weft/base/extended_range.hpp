// A real number with an exponent of its own, for steps that would overflow or underflow before the result
// does.
#pragma once

#include <concepts>
#include <limits>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

// A finite value × base^exponent. Scaling by the base is exact, so each operation rounds as R's own does.
template <std::floating_point R>
class ExtendedRange {
 public:
  WEFT_FUNCTION constexpr explicit ExtendedRange(R value, Index exponent = 0)
      : value_(value), exponent_(exponent) {
    for (; value_ >= base || value_ <= -base; ++exponent_) value_ /= base;
    for (; value_ != 0 && value_ < 1 / base && value_ > -1 / base; --exponent_) value_ *= base;
    constexpr Index most = Index{1} << 60;  // so that two exponents can be added
    if (value_ == 0 || exponent_ < -most) exponent_ = -most;
    if (exponent_ > most) exponent_ = most;
  }

  // The nearest R, which may be zero or infinite.
  WEFT_FUNCTION constexpr explicit operator R() const { return scaled(value_, exponent_); }

  // Whether the product of any three such numbers, or of their reciprocals, is zero or a normal R.
  WEFT_FUNCTION static constexpr bool is_moderate(R x) {
    const R size = x > -x ? x : -x;
    return size < base * base && (size > 1 / (base * base) || size == 0);
  }

  WEFT_FUNCTION constexpr ExtendedRange operator-() const { return ExtendedRange(-value_, exponent_); }

  WEFT_FUNCTION constexpr ExtendedRange operator+(const ExtendedRange& other) const {
    const Index top = exponent_ > other.exponent_ ? exponent_ : other.exponent_;
    return ExtendedRange(scaled(value_, exponent_ - top) + scaled(other.value_, other.exponent_ - top), top);
  }

  WEFT_FUNCTION constexpr ExtendedRange operator-(const ExtendedRange& other) const { return *this + -other; }

  WEFT_FUNCTION constexpr ExtendedRange operator*(const ExtendedRange& other) const {
    return ExtendedRange(value_ * other.value_, exponent_ + other.exponent_);
  }

  // The divisor must not be zero.
  WEFT_FUNCTION constexpr ExtendedRange operator/(const ExtendedRange& other) const {
    return ExtendedRange(value_ / other.value_, exponent_ - other.exponent_);
  }

 private:
  // About the eighth root of the largest R.
  static constexpr R base = [] {
    R power = 1;
    for (int e = 0; e < std::numeric_limits<R>::max_exponent / 8; ++e) power *= 2;
    return power;
  }();

  // Twelve steps take any value to zero or infinity.
  WEFT_FUNCTION static constexpr R scaled(R value, Index exponent) {
    for (Index step = 0; step < 12 && step < exponent; ++step) value *= base;
    for (Index step = 0; step < 12 && step < -exponent; ++step) value /= base;
    return value;
  }

  R value_;
  Index exponent_;
};

}  // namespace WEFT_NAMESPACE::detail
