// Turns random words into a number in [0, 1). A float takes the top 24 bits, and a double the top 53.
#pragma once

#include "weft/base/maths.hpp"
#include "weft/simd/operations.hpp"

namespace WEFT_NAMESPACE::detail {

WEFT_FORCE_INLINE float unit_float(std::uint32_t word) { return static_cast<float>(word >> 8) * 0x1p-24F; }

WEFT_FORCE_INLINE double unit_double(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

WEFT_FORCE_INLINE double unit_double(std::uint32_t low, std::uint32_t high) {
  return unit_double(low | std::uint64_t{high} << 32);
}

// Only AVX-512DQ converts integers of 64 bits, so this writes them into a double's fraction.
template <int Lanes, class Isa, class Doubles = Simd<double, Lanes, Isa>>
WEFT_FORCE_INLINE Doubles in_units(const Simd<std::uint64_t, Lanes, Isa>& count, double unit) {
  const double offset = unit * maths::Format<double>::whole;
  Doubles x = same_bits<Doubles>(count | maths::bits(offset)) - offset;
  Isa::keep_rounded(SimdAccess::lanes(x));
  return x;
}

// Both of these give doubles.
template <AnySimd Words>
WEFT_FORCE_INLINE auto unit_float(const Words& word) {
  return in_units(word & 0xffffff00U, 0x1p-32);
}

template <AnySimd Words>
WEFT_FORCE_INLINE auto unit_double(const Words& low, const Words& high) {
  return in_units(high & 0xffffffffU, 0x1p-32) + in_units(low & 0xfffff800U, 0x1p-64);
}

}  // namespace WEFT_NAMESPACE::detail
