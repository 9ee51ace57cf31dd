// Loads and stores of 16 aligned bytes on the GPU. nvcc splits a memcpy into bytes, and only sometimes
// joins the elements' own accesses, whatever it is told of the alignment. In other builds and files this is
// empty.
#pragma once

#include "weft/base/config.hpp"

#ifdef WEFT_DETAIL_NVCC

namespace WEFT_NAMESPACE::detail {

struct alignas(16) WideWords {
  std::uint64_t low;
  std::uint64_t high;
};

// Unless `Global`, the address may also be in shared memory.
template <class Unit, bool Global>
WEFT_DEVICE Unit load_16_bytes(const void* from) {
  WideWords words;
  if constexpr (Global) {
    asm volatile("ld.global.v2.b64 {%0,%1}, [%2];"
                 : "=l"(words.low), "=l"(words.high)
                 : "l"(from)
                 : "memory");
  } else {
    asm volatile("ld.v2.b64 {%0,%1}, [%2];" : "=l"(words.low), "=l"(words.high) : "l"(from) : "memory");
  }
  return __builtin_bit_cast(Unit, words);
}

template <bool Global, class Unit>
WEFT_DEVICE void store_16_bytes(void* to, const Unit& unit) {
  const auto words = __builtin_bit_cast(WideWords, unit);
  if constexpr (Global) {
    asm volatile("st.global.v2.b64 [%0], {%1,%2};" ::"l"(to), "l"(words.low), "l"(words.high) : "memory");
  } else {
    asm volatile("st.v2.b64 [%0], {%1,%2};" ::"l"(to), "l"(words.low), "l"(words.high) : "memory");
  }
}

}  // namespace WEFT_NAMESPACE::detail
#endif
