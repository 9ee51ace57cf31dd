// The tensor instructions for half, from sm_75, and for bfloat16, from sm_80. Two stand side by side, so that
// one load gives a whole operand.
#pragma once

#include "weft/base/half.hpp"
#include "weft/kernels/gpu/atoms/atom.hpp"

#define WEFT_DETAIL_MMA(shape_and_types, operands, ...)                                        \
  asm("mma.sync.aligned." shape_and_types ".f32 {%0,%1,%2,%3}, " operands ", {%0,%1,%2,%3};"   \
      : "+f"(d[4 * side]), "+f"(d[4 * side + 2]), "+f"(d[4 * side + 1]), "+f"(d[4 * side + 3]) \
      : __VA_ARGS__)

namespace WEFT_NAMESPACE::detail {

// An element of A or B is two numbers that are neighbours along the depth.
template <ShortReal Operand>
struct MmaM16N16K16F16 {
  using A = unsigned;
  using B = unsigned;
  using C = float;
  using D = float;
  static constexpr int rows = 16, columns = 16, depth = 16, lanes = 32;
  static constexpr int a_count = 4, b_count = 4, c_count = 8, c_rows = 2;

  WEFT_FUNCTION static constexpr AtomPlace a_place(int lane, int e) {
    return {lane / 4 + e % 2 * 8, lane % 4 * 2 + e / 2 * 8};
  }
  WEFT_FUNCTION static constexpr AtomPlace b_place(int lane, int e) {
    return {lane % 4 * 2 + e % 2 * 8, lane / 4 + e / 2 * 8};
  }
  WEFT_FUNCTION static constexpr AtomPlace c_place(int lane, int e) {
    return {lane / 4 + e % 2 * 8, lane % 4 * 2 + e / 2 % 2 + e / 4 * 8};
  }

  // A warp loads an operand, as outer × depth, in four squares of 8 × 8. Each lane names one of their lines
  // in shared memory, which run along the outer index if Left.
  template <bool OfA, bool Left>
  WEFT_FUNCTION static constexpr AtomPlace line_place(int lane) {
    const AtomPlace square =
        OfA ? a_place(0, lane / 8) : AtomPlace{b_place(0, lane / 8).column, b_place(0, lane / 8).row};
    return {square.row + (Left ? 0 : lane % 8), square.column + (Left ? lane % 8 : 0)};
  }

  template <bool Left>
  static WEFT_DEVICE void load_lines(unsigned* to, const Operand* line) {
    const auto from = static_cast<unsigned>(__cvta_generic_to_shared(line));
    if constexpr (Left) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                   : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                   : "r"(from)
                   : "memory");
    } else {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                   : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                   : "r"(from)
                   : "memory");
    }
  }

  static WEFT_DEVICE void multiply_add(D (&d)[c_count], const A (&a)[a_count], const B (&b)[b_count],
                                       const C (&c)[c_count]) {
    WEFT_UNROLL
    for (int e = 0; e < c_count; ++e) d[e] = c[e];
    WEFT_UNROLL
    for (int side = 0; side < 2; ++side) {
#if __CUDA_ARCH__ >= 800
      if constexpr (std::is_same_v<Operand, half>) {
        WEFT_DETAIL_MMA("m16n8k16.row.col.f32.f16.f16", "{%4,%5,%6,%7}, {%8,%9}", "r"(a[0]), "r"(a[1]),
                        "r"(a[2]), "r"(a[3]), "r"(b[2 * side]), "r"(b[2 * side + 1]));
      } else {
        WEFT_DETAIL_MMA("m16n8k16.row.col.f32.bf16.bf16", "{%4,%5,%6,%7}, {%8,%9}", "r"(a[0]), "r"(a[1]),
                        "r"(a[2]), "r"(a[3]), "r"(b[2 * side]), "r"(b[2 * side + 1]));
      }
#else
      WEFT_UNROLL
      for (int e = 0; e < 4; e += 2)
        WEFT_DETAIL_MMA("m16n8k8.row.col.f32.f16.f16", "{%4,%5}, {%6}", "r"(a[e]), "r"(a[e + 1]),
                        "r"(b[2 * side + e / 2]));
#endif
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail

#undef WEFT_DETAIL_MMA
