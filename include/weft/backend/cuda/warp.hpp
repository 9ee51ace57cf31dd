// Moves values of any plain type between the threads of a GPU.
#pragma once

#include <cstring>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr unsigned whole_warp = 0xffffffffU;

// Passes each 32-bit word of a value through `move`.
template <class Value, class Move>
WEFT_DEVICE Value move_by_words(const Value& value, const Move& move) {
  unsigned words[(sizeof(Value) + 3) / 4] = {};
  memcpy(words, &value, sizeof(Value));
  WEFT_UNROLL
  for (unsigned& word : words) word = move(word);
  Value moved = value;
  memcpy(&moved, words, sizeof(Value));
  return moved;
}

// The value held `distance` lanes higher.
template <class Value>
WEFT_DEVICE Value shuffle_down(const Value& value, int distance) {
  return move_by_words(value, [=](unsigned word) { return __shfl_down_sync(whole_warp, word, distance); });
}

// The value held `distance` lanes lower, among the lanes of `mask`.
template <class Value>
WEFT_DEVICE Value shuffle_up(const Value& value, int distance, unsigned mask = whole_warp) {
  return move_by_words(value, [=](unsigned word) { return __shfl_up_sync(mask, word, distance); });
}

// The value held by a lane, counted modulo 32.
template <class Value>
WEFT_DEVICE Value shuffle(const Value& value, int lane, unsigned mask = whole_warp) {
  return move_by_words(value, [=](unsigned word) { return __shfl_sync(mask, word, lane); });
}

}  // namespace WEFT_NAMESPACE::detail
