// Plain multiply-adds as an atom, for any type and a warp of up to 64 lanes.
#pragma once

#include <cmath>

#include "weft/kernels/gpu/atoms/atom.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Real, int Lanes>
struct ScalarAtom {
  using A = Real;
  using B = Real;
  using C = Real;
  using D = Real;
  static constexpr int rows = 16, columns = 8, depth = 1, lanes = Lanes;
  static constexpr int a_count = 64 / Lanes, b_count = 2, c_count = a_count * b_count, c_rows = a_count;

  WEFT_FUNCTION static constexpr AtomPlace a_place(int lane, int e) {
    return {lane / 4 + e * (Lanes / 4), 0};
  }
  WEFT_FUNCTION static constexpr AtomPlace b_place(int lane, int e) { return {0, lane % 4 * 2 + e}; }
  WEFT_FUNCTION static constexpr AtomPlace c_place(int lane, int e) {
    return {a_place(lane, e % c_rows).row, b_place(lane, e / c_rows).column};
  }

  WEFT_FORCE_INLINE static void multiply_add(D (&d)[c_count], const A (&a)[a_count], const B (&b)[b_count],
                                             const C (&c)[c_count]) {
    WEFT_UNROLL
    for (int e = 0; e < c_count; ++e) {
      if constexpr (std::is_floating_point_v<Real>) {
        d[e] = std::fma(a[e % c_rows], b[e / c_rows], c[e]);
      } else {
        d[e] = static_cast<Real>(c[e] + a[e % c_rows] * b[e / c_rows]);
      }
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
