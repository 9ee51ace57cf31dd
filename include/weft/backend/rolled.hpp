// Copies large values by loops. A GPU's compiler would unroll each copy, element by element, and take
// minutes.
#pragma once

#include <cstring>
#include <new>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

// Unrolled copies keep a value in registers as far as it fits, which is faster. Their time to compile grows
// steeply with its elements, whose number the alignment suggests.
template <class Value>
inline constexpr bool is_worth_unrolling = sizeof(Value) <= 1536 && sizeof(Value) / alignof(Value) <= 512;

struct SameWord {
  WEFT_FORCE_INLINE unsigned operator()(unsigned word) const { return word; }
};

// Sets each 32-bit word of `to` to move(the word of `from`). The two may be one object.
template <std::size_t Alignment, class Value, class Move = SameWord>
WEFT_FORCE_INLINE void move_in_loop(Value* to, const Value* from, const Move& move = {}) {
  auto* const out = static_cast<unsigned char*>(__builtin_assume_aligned(to, Alignment));
  const auto* const in = static_cast<const unsigned char*>(__builtin_assume_aligned(from, Alignment));
  const auto move_part = [&](std::size_t at, std::size_t bytes) WEFT_DETAIL_INLINED {
    unsigned words[4] = {};
    memcpy(words, in + at, bytes);
    WEFT_UNROLL
    for (std::size_t word = 0; word * 4 < bytes; ++word) words[word] = move(words[word]);
    memcpy(out + at, words, bytes);
  };
  constexpr std::size_t whole = sizeof(Value) / 16 * 16;
  WEFT_UNROLL_BY(1)
  for (std::size_t at = 0; at < whole; at += 16) move_part(at, 16);
  if constexpr (whole < sizeof(Value)) move_part(whole, sizeof(Value) - whole);
}

template <class Value>
WEFT_FORCE_INLINE void copy_value(Value& to, const Value& from) {
  if constexpr (is_worth_unrolling<Value>) {
    to = from;
  } else {
    move_in_loop<alignof(Value)>(&to, &from);
  }
}

// Holds a value that is not worth unrolling, and copies it in a loop.
template <class Value>
struct Rolled {
  static constexpr std::size_t alignment = alignof(Value) > 16 ? alignof(Value) : 16;

  union {
    alignas(alignment) Value held;
  };

  WEFT_FORCE_INLINE Rolled() { ::new (static_cast<void*>(&held)) Value; }
  WEFT_FORCE_INLINE Rolled(const Rolled& from) { move_in_loop<alignment>(&held, &from.held); }

  template <class Move>
  WEFT_FORCE_INLINE Rolled(const Rolled& from, const Move& move) {
    move_in_loop<alignment>(&held, &from.held, move);
  }

  WEFT_FORCE_INLINE Rolled& operator=(const Rolled& from) {
    move_in_loop<alignment>(&held, &from.held);
    return *this;
  }
};

template <class Value>
inline constexpr bool is_worth_unrolling<Rolled<Value>> = false;

}  // namespace WEFT_NAMESPACE::detail
