// The innermost loops of the CPU back ends, in forms that compilers vectorise.
//
// GCC vectorises a body that takes `int` only if its loop counts in `int` too. So each loop has a Counter
// type, which is `int` where the body takes that and the range is known to fit it.
#pragma once

#include "weft/base/integer.hpp"

// Where a body indexes a small array, GCC warns that a loop of fixed length would overrun it, although that
// loop runs only on longer ranges. These enclose the launches that have such loops.
#ifdef __clang__
#define WEFT_DETAIL_FIXED_LOOPS_BEGIN
#define WEFT_DETAIL_FIXED_LOOPS_END
#else
#define WEFT_DETAIL_FIXED_LOOPS_BEGIN \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Waggressive-loop-optimizations\"")
#define WEFT_DETAIL_FIXED_LOOPS_END _Pragma("GCC diagnostic pop")
#endif

namespace WEFT_NAMESPACE::detail {

// The index a few places after `first`, which is one too.
template <class Counter>
[[gnu::always_inline]] inline Index index_after(Index first, Index places) {
  return Index{static_cast<Counter>(first) + static_cast<Counter>(places)};
}

WEFT_DETAIL_CONVERTS_INDICES_BEGIN
// Calls visit(i) for `count` indices from `first` on.
template <class Counter, class Visit>
[[gnu::always_inline]] inline void for_each_index(Index first, Index count, const Visit& visit) {
  if constexpr (std::is_same_v<Counter, Index>) {
    for (const Index end = first + count; first < end; ++first) visit(Index{first});
  } else {
    for (constexpr Index most = Index{1} << 30; count > 0; first += most, count -= most) {
      const auto length = static_cast<Counter>(min(count, most));
      for (Counter i = 0; i < length; ++i) visit(Index{static_cast<Counter>(first) + i});
    }
  }
}
WEFT_DETAIL_CONVERTS_INDICES_END

// GCC vectorises for Intel's processors with 32 bytes. From Ice Lake on, which VBMI2 without AMD's SSE4a
// marks, reductions are up to half faster with 64, as their partial sums take half as many stores. Scans lose
// by it. A Zen 4 reads memory a tenth faster in two steps to a cache line than in one.
#if defined(__AVX512VBMI2__) && !defined(__SSE4A__) && !defined(__clang__)
#define WEFT_DETAIL_WIDE_REDUCTIONS 1
#endif

#ifdef WEFT_DETAIL_WIDE_REDUCTIONS
inline constexpr std::size_t reduction_vector_bytes = 64;
#else
inline constexpr std::size_t reduction_vector_bytes = 32;
#endif

// Calls visit(place, origin + place) to update a short row of values, in loops of a fixed length. Those
// vectorise with no remainder, and the compiler cannot merge them with an outer loop's next turn.
template <class Value, class Counter, std::size_t PieceBytes = reduction_vector_bytes, class Visit>
[[gnu::always_inline]] inline void for_each_in_pieces(Interval places, Index origin, const Visit& visit) {
  constexpr Index piece = max(4, PieceBytes / sizeof(Value));
  Index first = places.begin;
  for (; first + piece <= places.end; first += piece) {
    WEFT_DETAIL_KEEP_LOOP
    for (Index i = 0; i < piece; ++i) visit(first + i, index_after<Counter>(origin + first, i));
  }
  for (; first < places.end; ++first) {
    asm volatile("");  // vectorising these few would only cost compile time
    visit(first, origin + first);
  }
}

// The Counter that the terms of a reduction or a scan ask for.
template <class Terms>
using CounterOf = std::conditional_t<requires { requires Terms::takes_int; }, int, Index>;

}  // namespace WEFT_NAMESPACE::detail
