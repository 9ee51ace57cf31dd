// Moves values of any plain type between the threads of a GPU.
#pragma once

#include <cstring>

#include "weft/backend/gpu/gpu.hpp"

namespace WEFT_NAMESPACE::detail {

// Unrolled loops keep a value in registers, as far as it fits. Over a larger one, they compile slowly.
template <class Value>
inline constexpr bool is_worth_unrolling = sizeof(Value) <= 1536;

// Passes each 32-bit word of a value through `move`.
template <class Value, class Move>
WEFT_DEVICE Value move_by_words(const Value& value, const Move& move) {
  unsigned words[(sizeof(Value) + 3) / 4] = {};
  memcpy(words, &value, sizeof(Value));
  if constexpr (is_worth_unrolling<Value>) {
    WEFT_UNROLL
    for (unsigned& word : words) word = move(word);
  } else {
    WEFT_UNROLL_BY(1)
    for (unsigned& word : words) word = move(word);
  }
  Value moved = value;
  memcpy(&moved, words, sizeof(Value));
  return moved;
}

// The value held `distance` lanes higher, among the lanes of `mask`.
template <class Value>
WEFT_DEVICE Value shuffle_down(const Value& value, int distance, Gpu::LaneMask mask = Gpu::whole_warp) {
  return move_by_words(value, [=](unsigned word) { return Gpu::shuffle_down(word, distance, mask); });
}

// The value held `distance` lanes lower.
template <class Value>
WEFT_DEVICE Value shuffle_up(const Value& value, int distance, Gpu::LaneMask mask = Gpu::whole_warp) {
  return move_by_words(value, [=](unsigned word) { return Gpu::shuffle_up(word, distance, mask); });
}

// The value held by a lane, counted modulo the warp's width.
template <class Value>
WEFT_DEVICE Value shuffle(const Value& value, int lane, Gpu::LaneMask mask = Gpu::whole_warp) {
  return move_by_words(value, [=](unsigned word) { return Gpu::shuffle(word, lane, mask); });
}

}  // namespace WEFT_NAMESPACE::detail
