// SIMD vectors through the compilers' vector extension.
//
// Vectors are passed by reference only: by value, their calling convention would depend on the instruction
// set.
#pragma once

#include <utility>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Step, int... I>
[[gnu::always_inline]] inline void unrolled(const Step& step, std::integer_sequence<int, I...> /*all*/) {
  (step(I), ...);
}

// Calls step(0) to step(Count - 1) with no loop at any optimisation level, so that arrays stay in registers.
template <int Count, class Step>
[[gnu::always_inline]] inline void unrolled(const Step& step) {
  unrolled(step, std::make_integer_sequence<int, Count>{});
}

// The rows of the kernel's register block, in elements of T.
template <class Isa, class T>
inline constexpr Index block_height = Isa::vectors * Isa::vector_bytes / sizeof(T);

template <class Isa, class Real>
struct Simd {
  // GCC drops these attributes from an alias declaration.
  typedef Real Vector __attribute__((vector_size(Isa::vector_bytes)));  // NOLINT(modernize-use-using)
  typedef Real Unaligned                                                // NOLINT(modernize-use-using)
      __attribute__((vector_size(Isa::vector_bytes), aligned(alignof(Real)), may_alias));

  static constexpr int lanes = Isa::vector_bytes / static_cast<int>(sizeof(Real));
  using Lanes = std::make_integer_sequence<int, lanes>;

  [[gnu::always_inline]] static void load(Vector& to, const Real* from) {
    to = *reinterpret_cast<const Unaligned*>(from);
  }

  [[gnu::always_inline]] static void store(Real* to, const Vector& from) {
    *reinterpret_cast<Unaligned*>(to) = from;
  }

  [[gnu::always_inline]] static void broadcast(Vector& to, Real value) { Isa::broadcast(to, value, Lanes{}); }

  // Lane i takes the value of lane i ^ Distance.
  template <int Distance, int... I>
  [[gnu::always_inline]] static void exchange(Vector& to, const Vector& from,
                                              std::integer_sequence<int, I...> /*lanes*/) {
    Isa::template shuffle<Vector, (I ^ Distance)...>(to, from, from);
  }

  // Leaves in each of the first Kept lanes the sum of every Kept-th lane from there on.
  template <int Kept, int Distance = lanes / 2>
  [[gnu::always_inline]] static void fold(Vector& sums) {
    if constexpr (Distance >= Kept) {
      Vector other;
      exchange<Distance>(other, sums, Lanes{});
      sums += other;
      fold<Kept, Distance / 2>(sums);
    }
  }

  // Transposes a square of vectors by swapping ever larger off-diagonal blocks.
  template <int Size = 1>
  [[gnu::always_inline]] static void transpose(Vector (&square)[std::size_t{lanes}]) {
    if constexpr (Size < lanes) {
      unrolled<lanes / 2>([&](int pair) WEFT_DETAIL_INLINED {
        const int row = pair / Size * 2 * Size + pair % Size;
        swap_blocks<Size>(square[row], square[row + Size], Lanes{});
      });
      transpose<2 * Size>(square);
    }
  }

 private:
  template <int Size, int... I>
  [[gnu::always_inline]] static void swap_blocks(Vector& upper, Vector& lower,
                                                 std::integer_sequence<int, I...> /*lanes*/) {
    const Vector a = upper;
    const Vector b = lower;
    Isa::template shuffle<Vector, ((I & Size) == 0 ? I : lanes + I - Size)...>(upper, a, b);
    Isa::template shuffle<Vector, ((I & Size) == 0 ? I + Size : lanes + I)...>(lower, a, b);
  }
};

}  // namespace WEFT_NAMESPACE::detail
