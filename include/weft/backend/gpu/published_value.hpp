// A value that one thread block hands to others of the same kernel.
#pragma once

#include "weft/backend/gpu/warp.hpp"

namespace WEFT_NAMESPACE::detail {

// It starts as zeros. Each 32 bits travel with a flag in one atomic word, so a reader needs no fence.
template <class Value, std::size_t Alignment>
struct alignas(Alignment) PublishedValue {
  static constexpr int count = (sizeof(Value) + 3) / 4;
  unsigned long long words[count];

  WEFT_DEVICE void publish(const Value& value) {
    unsigned long long* next = words;
    move_by_words(value, [&](unsigned word) {
      Gpu::Atomics::store(next++, (1ULL << 32) | word);
      return word;
    });
  }

  WEFT_DEVICE void wait_for(Value& value) const {
    for (bool complete = false; !complete;) {
      complete = true;
      const unsigned long long* next = words;
      value = move_by_words(value, [&](unsigned /*old*/) {
        const unsigned long long word = Gpu::Atomics::load(next++);
        complete &= word >> 32 != 0;
        return static_cast<unsigned>(word);
      });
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
