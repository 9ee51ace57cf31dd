// Moves values between the lanes of Simds.
#pragma once

#include "weft/simd/storage.hpp"

namespace WEFT_NAMESPACE::detail {

// The same bytes, as lanes of another type.
template <class To, class T, int Lanes, class Isa>
WEFT_FORCE_INLINE To same_bits(const Simd<T, Lanes, Isa>& from) {
  static_assert(fits_register<T, Lanes, Isa>);
  To to;
  SimdAccess::lanes(to) =
      reinterpret_cast<std::remove_cvref_t<decltype(SimdAccess::lanes(to))>>(SimdAccess::lanes(from));
  return to;
}

// Lane i is lane I[i] of a and b laid end to end.
template <int... I, class T, int Lanes, class Isa>
WEFT_FORCE_INLINE Simd<T, Lanes, Isa> shuffled(const Simd<T, Lanes, Isa>& a, const Simd<T, Lanes, Isa>& b) {
  Simd<T, Lanes, Isa> result;
  auto& lanes = SimdAccess::lanes(result);
  if constexpr (fits_register<T, Lanes, Isa>) {
    Isa::template shuffle<std::remove_cvref_t<decltype(lanes)>, I...>(lanes, SimdAccess::lanes(a),
                                                                      SimdAccess::lanes(b));
  } else {
    const int from[] = {I...};
    for_each_lane<Lanes>([&](int lane) WEFT_DETAIL_INLINED {
      lanes[lane] = (from[lane] < Lanes ? a : b)[from[lane] % Lanes];
    });
  }
  return result;
}

template <int Keep, int Flip, class V, int... I>
WEFT_FORCE_INLINE V permuted(const V& v, std::integer_sequence<int, I...> /*lanes*/) {
  return shuffled<((I & Keep) ^ Flip)...>(v, v);
}

// Lane i takes the value of lane (i & Keep) ^ Flip.
template <int Keep, int Flip, class T, int Lanes, class Isa>
WEFT_FORCE_INLINE Simd<T, Lanes, Isa> permuted(const Simd<T, Lanes, Isa>& v) {
  if constexpr (is_complex<T> && fits_register<T, Lanes, Isa>) {
    return same_bits<Simd<T, Lanes, Isa>>(
        permuted<2 * Keep + 1, 2 * Flip>(same_bits<Simd<Real<T>, 2 * Lanes, Isa>>(v)));
  } else {
    return permuted<Keep, Flip>(v, std::make_integer_sequence<int, Lanes>{});
  }
}

// A product of complex vectors is a × re + swapped × im in their real lanes.
template <class T, int Lanes, class Isa>
struct ComplexFactors {
  using Parts = Simd<Real<T>, 2 * Lanes, Isa>;

  WEFT_FORCE_INLINE ComplexFactors(const Simd<T, Lanes, Isa>& left, const Simd<T, Lanes, Isa>& right)
      : a(same_bits<Parts>(left)),
        swapped(permuted<~0, 1>(a)),
        re(permuted<~1, 0>(same_bits<Parts>(right))),
        im(permuted<~1, 1>(same_bits<Parts>(right)) * same_bits<Parts>(Simd<T, Lanes, Isa>(T(-1, 1)))) {}

  Parts a, swapped, re, im;
};

template <int Size, class V, int... I>
WEFT_FORCE_INLINE void swap_blocks(V& upper, V& lower, std::integer_sequence<int, I...> /*lanes*/) {
  const V a = upper;
  upper = shuffled<((I & Size) == 0 ? I : V::size() + I - Size)...>(a, lower);
  lower = shuffled<((I & Size) == 0 ? I + Size : V::size() + I)...>(a, lower);
}

// Transposes a square of real vectors by swapping ever larger off-diagonal blocks.
template <int Size = 1, class V>
WEFT_FORCE_INLINE void transpose_square(V* square) {
  if constexpr (Size < V::size()) {
    unrolled<V::size() / 2>([&](int pair) WEFT_DETAIL_INLINED {
      const int row = pair / Size * 2 * Size + pair % Size;
      swap_blocks<Size>(square[row], square[row + Size], std::make_integer_sequence<int, V::size()>{});
    });
    transpose_square<2 * Size>(square);
  }
}

}  // namespace WEFT_NAMESPACE::detail
