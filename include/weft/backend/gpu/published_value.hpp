// A value that one thread block hands to others of the same kernel.
#pragma once

#include "weft/backend/gpu/warp.hpp"

namespace WEFT_NAMESPACE::detail {

// It starts as zeros. Each 32 bits travel in one atomic word with the number of their round, which is not
// zero, so a reader needs no fence.
template <class Value, std::size_t Alignment>
struct alignas(Alignment) PublishedValue {
  static constexpr int count = (sizeof(Value) + 3) / 4;
  unsigned long long words[count];

  WEFT_DEVICE void publish(const Value& value, unsigned round = 1) {
    unsigned long long* next = words;
    move_by_words(value, [&](unsigned word) {
      Gpu::Atomics::store(next++, (static_cast<unsigned long long>(round) << 32) | word);
      return word;
    });
  }

  // Says whether all of the value had arrived.
  WEFT_DEVICE bool read(Value& value, unsigned round) const {
    bool complete = true;
    const unsigned long long* next = words;
    value = move_by_words(value, [&](unsigned /*old*/) {
      const unsigned long long word = Gpu::Atomics::load(next++);
      complete &= word >> 32 == round;
      return static_cast<unsigned>(word);
    });
    return complete;
  }

  WEFT_DEVICE void wait_for(Value& value, unsigned round = 1) const {
    while (!read(value, round)) {
    }
  }

  // For its only reader, who leaves it ready for the next kernel.
  WEFT_DEVICE void take(Value& value) {
    wait_for(value);
    WEFT_UNROLL
    for (unsigned long long& word : words) word = 0;
  }
};

}  // namespace WEFT_NAMESPACE::detail
