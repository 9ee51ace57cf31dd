// The FP64 tensor instruction of sm_90 with a depth of 4.
#pragma once

#include "weft/kernels/gpu/atoms/atom.hpp"

namespace WEFT_NAMESPACE::detail {

struct MmaM16N8K4F64 {
  using A = double;
  using B = double;
  using C = double;
  using D = double;
  static constexpr int rows = 16, columns = 8, depth = 4, lanes = 32;
  static constexpr int a_count = 2, b_count = 1, c_count = 4, c_rows = 2;

  WEFT_FUNCTION static constexpr AtomPlace a_place(int lane, int e) { return {lane / 4 + e * 8, lane % 4}; }
  WEFT_FUNCTION static constexpr AtomPlace b_place(int lane, int /*e*/) { return {lane % 4, lane / 4}; }
  WEFT_FUNCTION static constexpr AtomPlace c_place(int lane, int e) {
    return {lane / 4 + e % 2 * 8, lane % 4 * 2 + e / 2};
  }

  static WEFT_DEVICE void multiply_add(D (&d)[c_count], const A (&a)[a_count], const B (&b)[b_count],
                                       const C (&c)[c_count]) {
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%7,%8,%9,%10};"
        : "=d"(d[0]), "=d"(d[2]), "=d"(d[1]), "=d"(d[3])
        : "d"(a[0]), "d"(a[1]), "d"(b[0]), "d"(c[0]), "d"(c[2]), "d"(c[1]), "d"(c[3]));
  }
};

}  // namespace WEFT_NAMESPACE::detail
