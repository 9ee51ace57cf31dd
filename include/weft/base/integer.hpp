// Integer arithmetic for extents and shares of work.
#pragma once

#include <type_traits>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE {

/// What may be given as an index, an extent or a bound: any integer or unscoped enumerator.
template <class T>
concept IndexLike = std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, Index>);

/// What may be given as a new view's extent or a policy's bound: those, or a real number, which is truncated.
template <class T>
concept SizeLike = IndexLike<T> || std::is_floating_point_v<T>;

namespace detail {

inline constexpr Index largest_index = INT64_MAX;

// In a namespace of their own, so that argument-dependent lookup never offers them for a user's numbers.
namespace of_indices {
WEFT_FUNCTION constexpr Index min(Index a, Index b) { return a < b ? a : b; }
WEFT_FUNCTION constexpr Index max(Index a, Index b) { return a < b ? b : a; }
}  // namespace of_indices
using namespace of_indices;  // NOLINT(google-build-using-namespace)

WEFT_FUNCTION constexpr Index ceil_div(Index a, Index b) {
  WEFT_IF_HOST(if (a > 0 && a <= b) return 1;)  // small calls save most divisions
  return a / b + (a % b > 0 ? 1 : 0);
}
WEFT_FUNCTION constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

// The least power of two that is at least n, up to 2^62.
WEFT_FUNCTION constexpr Index ceil_power_of_two(Index n) {
  Index power = 1;
  while (power < n && power < (Index{1} << 62)) power *= 2;
  return power;
}

// A real number that no Index holds becomes -1, which no extent may be.
template <SizeLike T>
WEFT_FUNCTION constexpr std::size_t to_extent(T size) {
  if constexpr (std::is_floating_point_v<T>) {
    if (!(size >= 0 && size < T(0x1p63))) return ~std::size_t{0};
  }
  return static_cast<std::size_t>(size);
}

// The half-open range [begin, end).
struct Interval {
  Index begin = 0;
  Index end = 0;

  WEFT_FUNCTION constexpr Index size() const { return end - begin; }
};

// Share number `rank` when [0, total) is cut into `count` contiguous shares of nearly equal size.
WEFT_FUNCTION constexpr Interval share_of(Index total, Index rank, Index count) {
  const Index each = total / count;
  const Index extra = total % count;
  const Index begin = rank * each + min(rank, extra);
  return {begin, begin + each + (rank < extra ? 1 : 0)};
}

// The same, but the cuts are at multiples of `unit`.
WEFT_FUNCTION constexpr Interval aligned_share_of(Index total, Index unit, Index rank, Index count) {
  if (count == 1) return {0, total};
  const Interval units = share_of(ceil_div(total, unit), rank, count);
  return {min(units.begin * unit, total), min(units.end * unit, total)};
}

}  // namespace detail
}  // namespace WEFT_NAMESPACE
