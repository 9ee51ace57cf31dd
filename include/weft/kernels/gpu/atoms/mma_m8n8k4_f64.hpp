// The FP64 tensor instruction of sm_80.
#pragma once

#include "weft/kernels/gpu/atoms/atom.hpp"

namespace WEFT_NAMESPACE::detail {

struct MmaM8N8K4F64 {
  using A = double;
  using B = double;
  using C = double;
  using D = double;
  static constexpr int rows = 8, columns = 8, depth = 4, lanes = 32;
  static constexpr int a_count = 1, b_count = 1, c_count = 2, c_rows = 1;

  WEFT_FUNCTION static constexpr AtomPlace a_place(int lane, int /*e*/) { return {lane / 4, lane % 4}; }
  WEFT_FUNCTION static constexpr AtomPlace b_place(int lane, int /*e*/) { return {lane % 4, lane / 4}; }
  WEFT_FUNCTION static constexpr AtomPlace c_place(int lane, int e) { return {lane / 4, lane % 4 * 2 + e}; }

  static WEFT_DEVICE void multiply_add(D (&d)[c_count], const A (&a)[a_count], const B (&b)[b_count],
                                       const C (&c)[c_count]) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%4,%5};"
        : "=d"(d[0]), "=d"(d[1])
        : "d"(a[0]), "d"(b[0]), "d"(c[0]), "d"(c[1]));
  }
};

}  // namespace WEFT_NAMESPACE::detail
