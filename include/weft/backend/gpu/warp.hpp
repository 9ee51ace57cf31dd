// Moves values of any plain type between the threads of a GPU.
#pragma once

#include <cstring>

#include "weft/backend/gpu/gpu.hpp"
#include "weft/backend/rolled.hpp"

namespace WEFT_NAMESPACE::detail {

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

template <class Value, class Move>
WEFT_DEVICE Rolled<Value> move_by_words(const Rolled<Value>& value, const Move& move) {
  return {value, move};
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
