// A fixed-size array that works in kernels.
#pragma once

#include <type_traits>

#include "weft/base/integer.hpp"

namespace WEFT_NAMESPACE {

/// N values of T, held by value: an aggregate like std::array, usable in kernels.
template <class T, std::size_t N>
  requires std::is_object_v<T>
struct Array {
  using value_type = T;

  T elements[N];

  WEFT_FUNCTION static constexpr std::size_t size() { return N; }
  WEFT_FUNCTION static constexpr bool empty() { return false; }
  WEFT_FUNCTION constexpr T& operator[](IndexLike auto i) { return elements[i]; }
  WEFT_FUNCTION constexpr const T& operator[](IndexLike auto i) const { return elements[i]; }
  WEFT_FUNCTION constexpr T* data() { return elements; }
  WEFT_FUNCTION constexpr const T* data() const { return elements; }
  WEFT_FUNCTION constexpr T* begin() { return elements; }
  WEFT_FUNCTION constexpr const T* begin() const { return elements; }
  WEFT_FUNCTION constexpr T* end() { return elements + N; }
  WEFT_FUNCTION constexpr const T* end() const { return elements + N; }

  WEFT_FUNCTION friend constexpr bool operator==(const Array& a, const Array& b) {
    for (std::size_t i = 0; i < N; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }
};

template <class T>
  requires std::is_object_v<T>
struct Array<T, 0> {
  using value_type = T;

  WEFT_FUNCTION static constexpr std::size_t size() { return 0; }
  WEFT_FUNCTION static constexpr bool empty() { return true; }
  WEFT_FUNCTION constexpr T& operator[](IndexLike auto /*i*/) const { __builtin_unreachable(); }
  WEFT_FUNCTION constexpr T* data() const { return nullptr; }
  WEFT_FUNCTION constexpr T* begin() const { return nullptr; }
  WEFT_FUNCTION constexpr T* end() const { return nullptr; }
  WEFT_FUNCTION friend constexpr bool operator==(const Array& /*a*/, const Array& /*b*/) { return true; }
};

template <class T, class... Rest>
Array(T, Rest...) -> Array<T, 1 + sizeof...(Rest)>;

namespace detail {

// An index, an extent or a stride for each dimension.
template <int Rank>
using Point = Array<Index, static_cast<std::size_t>(Rank)>;

}  // namespace detail

}  // namespace WEFT_NAMESPACE
