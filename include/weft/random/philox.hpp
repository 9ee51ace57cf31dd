// Philox 4×32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
#pragma once

#include "weft/base/array.hpp"
#include "weft/simd/operations.hpp"

namespace WEFT_NAMESPACE::detail {

using PhiloxBlock = Array<std::uint32_t, 4>;

template <class Word>
struct WideProduct {
  Word high;
  Word low;
};

WEFT_FORCE_INLINE constexpr WideProduct<std::uint32_t> wide_product(std::uint32_t a, std::uint32_t b) {
  const std::uint64_t product = std::uint64_t{a} * b;
  return {static_cast<std::uint32_t>(product >> 32), static_cast<std::uint32_t>(product)};
}

// In a Simd, a word is the low half of a lane. The high half means nothing.
template <int Lanes, class Isa, class Words = Simd<std::uint64_t, Lanes, Isa>>
WEFT_FORCE_INLINE WideProduct<Words> wide_product(const Simd<std::uint64_t, Lanes, Isa>& a, std::uint32_t b) {
  Words product = b;
  Isa::multiply_low_halves(SimdAccess::lanes(product), SimdAccess::lanes(a));
  return {product >> 32, product};
}

// The two words of each round's key. The first word is the key's low half.
struct RoundKeys {
  static constexpr int rounds = 10;
  std::uint32_t words[rounds][2]{};

  WEFT_FORCE_INLINE constexpr RoundKeys(std::uint64_t key) {
    WEFT_UNROLL
    for (std::uint32_t round = 0; round < rounds; ++round) {
      words[round][0] = static_cast<std::uint32_t>(key) + round * 0x9e3779b9;
      words[round][1] = static_cast<std::uint32_t>(key >> 32) + round * 0xbb67ae85;
    }
  }
};

template <class Word = std::uint32_t>
WEFT_FORCE_INLINE constexpr Array<Word, 4> philox(const Array<Word, 4>& counter, const RoundKeys& keys) {
  Array<Word, 4> block = counter;
  WEFT_UNROLL
  for (const auto& key : keys.words) {
    const auto first = wide_product(block[0], 0xd2511f53);
    const auto second = wide_product(block[2], 0xcd9e8d57);
    block = {second.high ^ block[1] ^ key[0], second.low, first.high ^ block[3] ^ key[1], first.low};
  }
  return block;
}

// The counter has room for a step's low half only, so the high half moves the key.
WEFT_FORCE_INLINE constexpr std::uint64_t philox_key(std::uint64_t seed, std::uint64_t step) {
  return seed + (step >> 32) * 0x9e3779b97f4a7c15;
}

}  // namespace WEFT_NAMESPACE::detail
