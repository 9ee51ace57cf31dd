// Reads the rank and the fixed extents from a data type such as double**[3], and stores the others.
#pragma once

#include <type_traits>

#include "weft/base/array.hpp"

namespace WEFT_NAMESPACE::detail {

// `Dynamic` run-time extents, followed by the fixed ones.
template <int Dynamic, Index... Fixed>
class Extents {
 public:
  static constexpr int rank = Dynamic + static_cast<int>(sizeof...(Fixed));
  static constexpr int rank_dynamic = Dynamic;

  // Zero for a run-time extent.
  WEFT_FUNCTION static constexpr Index fixed([[maybe_unused]] int r) {
    [[maybe_unused]] int position = Dynamic;
    Index extent = 0;
    ((extent = position++ == r ? Fixed : extent), ...);
    return extent;
  }

  constexpr Extents() = default;

  WEFT_FUNCTION constexpr explicit Extents(const Point<rank>& all) {
    for (int r = 0; r < Dynamic; ++r) dynamic_[r] = all[r];
  }

  WEFT_FORCE_INLINE constexpr Index operator[](int r) const { return r < Dynamic ? dynamic_[r] : fixed(r); }

 private:
  Point<Dynamic> dynamic_{};
};

// Whether extents of type From can be those of type To, as far as the types tell.
template <class To, class From>
constexpr bool extents_may_match() {
  for (int r = 0; r < To::rank; ++r) {
    if (To::fixed(r) != 0 && From::fixed(r) != 0 && To::fixed(r) != From::fixed(r)) return false;
  }
  return To::rank == From::rank;
}

template <class T, int Dynamic = 0, Index... Fixed>
struct ParseDataType {
  using value_type = T;
  using extents = Extents<Dynamic, Fixed...>;
};
template <class T, int Dynamic, Index... Fixed>
struct ParseDataType<T*, Dynamic, Fixed...> : ParseDataType<T, Dynamic + 1, Fixed...> {};
template <class T, std::size_t N, Index... Fixed>
struct ParseDataType<T[N], 0, Fixed...> : ParseDataType<T, 0, Fixed..., static_cast<Index>(N)> {};

template <class Data, class Value>
struct ReplaceValue {
  using type = Value;
};
template <class T, class Value>
struct ReplaceValue<T*, Value> {
  using type = typename ReplaceValue<T, Value>::type*;
};
template <class T, std::size_t N, class Value>
struct ReplaceValue<T[N], Value> {
  using type = typename ReplaceValue<T, Value>::type[N];
};

template <class T, int Rank>
struct AddDimensions : AddDimensions<T*, Rank - 1> {};
template <class T>
struct AddDimensions<T, 0> {
  using type = T;
};

// The data type with `Rank` run-time extents.
template <class T, int Rank>
using DynamicData = typename AddDimensions<T, Rank>::type;

}  // namespace WEFT_NAMESPACE::detail
