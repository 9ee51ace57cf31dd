// The matrix instructions with which a warp adds to a 16 × 8 block of sums.
//
// With g = lane / 4 and t = lane % 4, a lane holds the sums of rows g and g + 8 and columns 2t and 2t + 1. An
// atom says which elements of A and B it needs for them: those at `lane_offset` plus `a_offset` or
// `b_offset`.
#pragma once

#include "weft/base/complex.hpp"

namespace WEFT_NAMESPACE::detail {

struct AtomOffset {
  int outer;
  int depth;
};

// An integer instruction, which leaves the FP64 units to the atoms.
WEFT_DEVICE double negated_if(bool negate, double x) {
  return __hiloint2double(__double2hiint(x) ^ (negate ? INT32_MIN : 0), __double2loint(x));
}

WEFT_DEVICE float negated_if(bool negate, float x) { return negate ? -x : x; }

// Plain multiply-adds, for any type and card.
template <class Real>
struct ScalarAtom {
  using Value = Real;
  static constexpr int depth = 1;
  static constexpr int a_count = 2;
  static constexpr int b_count = 2;

  static WEFT_DEVICE AtomOffset a_lane_offset(int lane) { return {lane / 4, 0}; }
  static WEFT_DEVICE AtomOffset b_lane_offset(int lane) { return {lane % 4 * 2, 0}; }
  static WEFT_DEVICE AtomOffset a_offset(int e) { return {8 * e, 0}; }
  static WEFT_DEVICE AtomOffset b_offset(int e) { return {e, 0}; }

  static WEFT_DEVICE void multiply_add(Value (&sums)[4], const Value (&a)[a_count],
                                       const Value (&b)[b_count]) {
    WEFT_UNROLL
    for (int e = 0; e < 4; ++e) {
      if constexpr (std::is_floating_point_v<Value>) {
        sums[e] = ::fma(a[e / 2], b[e % 2], sums[e]);
      } else {
        sums[e] += a[e / 2] * b[e % 2];
      }
    }
  }
};

// The FP64 tensor cores. They round as fused multiply-adds do, and keep infinities, NaN and subnormals.
template <int Depth>
struct TensorAtom {
  using Value = double;
  static constexpr int depth = Depth;
  static constexpr int a_count = Depth / 2;
  static constexpr int b_count = Depth / 4;

  static WEFT_DEVICE AtomOffset a_lane_offset(int lane) { return {lane / 4, lane % 4}; }
  static WEFT_DEVICE AtomOffset b_lane_offset(int lane) { return {lane / 4, lane % 4}; }
  static WEFT_DEVICE AtomOffset a_offset(int e) { return {e % 2 * 8, e / 2 * 4}; }
  static WEFT_DEVICE AtomOffset b_offset(int e) { return {0, e * 4}; }

  static WEFT_DEVICE void multiply_add(double (&c)[4], const double (&a)[a_count],
                                       const double (&b)[b_count]) {
#if __CUDA_ARCH__ >= 900
    if constexpr (Depth == 4) {
      asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
          : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
          : "d"(a[0]), "d"(a[1]), "d"(b[0]));
    } else {
      asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
          "{%0,%1,%2,%3};"
          : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
          : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
    }
#else
    WEFT_UNROLL
    for (int e = 0; e < a_count; ++e) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
          : "+d"(c[e % 2 * 2]), "+d"(c[e % 2 * 2 + 1])
          : "d"(a[e]), "d"(b[e / 2]));
    }
#endif
  }
};

// Code compiled for a card before sm_80 has no FP64 tensor instruction, whatever card it runs on.
#if __CUDA_ARCH__ >= 800
template <class Real, bool Tensor, int Depth>
using AtomFor = std::conditional_t<Tensor, TensorAtom<Depth>, ScalarAtom<Real>>;
#else
template <class Real, bool Tensor, int Depth>
using AtomFor = ScalarAtom<Real>;
#endif

// Splits fragments into an atom's operands: real parts, and imaginary parts of either sign.
template <class Value, int Count>
struct AtomOperand {
  template <class T>
  WEFT_DEVICE AtomOperand(const T* fragments, [[maybe_unused]] bool conjugated) {
    WEFT_UNROLL
    for (int e = 0; e < Count; ++e) {
      re[e] = weft::real(fragments[e]);
      if constexpr (is_complex<T>) {
        im[e] = negated_if(conjugated, Value{fragments[e].imag()});
        minus_im[e] = negated_if(!conjugated, Value{fragments[e].imag()});
      }
    }
  }

  Value re[Count];
  Value im[Count];
  Value minus_im[Count];
};

// `sums` has the real parts, and then any imaginary ones.
template <class Atom, class Value, int Reals, class A, class B>
WEFT_DEVICE void add_atom(Value (&sums)[Reals][4], const A& a, const B& b) {
  Atom::multiply_add(sums[0], a.re, b.re);
  if constexpr (Reals == 2) {
    Atom::multiply_add(sums[1], a.re, b.im);
    Atom::multiply_add(sums[0], a.im, b.minus_im);
    Atom::multiply_add(sums[1], a.im, b.re);
  }
}

template <class T, class Value, int Reals>
WEFT_DEVICE T atom_sum(const Value (&sums)[Reals][4], int place) {
  if constexpr (Reals == 2) {
    return {static_cast<Real<T>>(sums[0][place]), static_cast<Real<T>>(sums[1][place])};
  } else {
    return static_cast<T>(sums[0][place]);
  }
}

}  // namespace WEFT_NAMESPACE::detail
