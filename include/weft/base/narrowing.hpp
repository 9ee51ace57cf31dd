// Warns where a floating-point number is given for integer elements.
//
// Compilers keep quiet about anything inside a system header, so the warning must arise in the caller's own
// line: it is that of a deprecated overload, or of a deprecated conversion to a parameter's type.
#pragma once

#include <concepts>
#include <type_traits>

#include "weft/base/config.hpp"

#define WEFT_DETAIL_WARN_OF_TRUNCATION                                                                     \
  [[deprecated(                                                                                            \
      "weft: this floating-point number narrows to the elements' integer type, so 0.5 becomes 0; pass an " \
      "integer")]]

namespace WEFT_NAMESPACE::detail {

template <class From, class To>
concept Truncates = std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>;

template <class T>
class IntegerArgument {
 public:
  IntegerArgument() = default;

  template <std::convertible_to<T> From>
    requires(!Truncates<From, T>)
  WEFT_FUNCTION constexpr IntegerArgument(const From& value) : value_(static_cast<T>(value)) {}

  template <Truncates<T> From>
  WEFT_DETAIL_WARN_OF_TRUNCATION WEFT_FUNCTION constexpr IntegerArgument(From value)
      : value_(static_cast<T>(value)) {}

  WEFT_FUNCTION constexpr operator T() const { return value_; }

 private:
  T value_ = 0;
};

// The type of a parameter that takes a number for the elements of a view of type V.
template <class V, class T = typename V::value_type>
using ScalarFor = std::conditional_t<Truncates<double, T>, IntegerArgument<T>, T>;

}  // namespace WEFT_NAMESPACE::detail
