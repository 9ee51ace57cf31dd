// A warp's block of a product's sums, as a register tile of atoms. Complex numbers take four real products.
#pragma once

#include "weft/kernels/gpu/atoms/choose.hpp"
#include "weft/kernels/register_tile.hpp"

namespace WEFT_NAMESPACE::detail {

// For a double this is an integer instruction, which leaves the FP64 units to the atoms.
template <class Real>
WEFT_DEVICE Real negated_if(bool negate, Real x) {
  if constexpr (std::is_same_v<Real, double>) {
    return __builtin_bit_cast(double, __builtin_bit_cast(std::uint64_t, x) ^ (std::uint64_t{negate} << 63));
  } else {
    return negate ? -x : x;
  }
}

// A lane's elements of A or B, in the atom's type: real parts, and imaginary parts of either sign.
template <class Value, int Count>
struct AtomOperand {
  AtomOperand() = default;

  template <class Operand>
  WEFT_DEVICE AtomOperand(const Operand* elements, [[maybe_unused]] bool conjugated) {
    WEFT_UNROLL
    for (int e = 0; e < Count; ++e) {
      if constexpr (!is_complex<Operand>) {
        re[e] = static_cast<Value>(elements[e]);
      } else {
        re[e] = static_cast<Value>(elements[e].real());
        im[e] = negated_if(conjugated, static_cast<Value>(elements[e].imag()));
        minus_im[e] = negated_if(!conjugated, static_cast<Value>(elements[e].imag()));
      }
    }
  }

  Value re[Count];
  Value im[Count];
  Value minus_im[Count];
};

// A lane's sums of one atom: the real parts, and then any imaginary ones. With four, they are the members of
// ComplexChains.
template <Atom Instruction, int Reals>
struct AtomSums {
  typename Instruction::D parts[Reals][Instruction::c_count];

  template <class A, class B>
  WEFT_FORCE_INLINE friend void add_product_to([[maybe_unused]] AtomSums& sums, [[maybe_unused]] const A& a,
                                               [[maybe_unused]] const B& b) {
    WEFT_IF_DEVICE(sums.add(a, b);)
  }

  template <class A, class B>
  WEFT_DEVICE void add(const A& a, const B& b) {
    Instruction::multiply_add(parts[0], a.re, b.re, parts[0]);
    if constexpr (Reals == 2) {
      Instruction::multiply_add(parts[1], a.re, b.im, parts[1]);
      Instruction::multiply_add(parts[0], a.im, b.minus_im, parts[0]);
      Instruction::multiply_add(parts[1], a.im, b.re, parts[1]);
    } else if constexpr (Reals == 4) {
      Instruction::multiply_add(parts[1], a.im, b.im, parts[1]);
      Instruction::multiply_add(parts[2], a.re, b.im, parts[2]);
      Instruction::multiply_add(parts[3], a.im, b.re, parts[3]);
    }
  }
};

// Rows × Columns sums of type T. Each place is that of lane 0, to which a lane adds the atom's place of its
// own first element.
template <class T, Atom Instruction, int Rows, int Columns>
class WarpTile {
  static constexpr int down = Rows / Instruction::rows;
  static constexpr int across = Columns / Instruction::columns;
  static constexpr int own_rows = down * Instruction::c_rows;
  static constexpr int atom_columns = Instruction::c_count / Instruction::c_rows;
  static_assert(down * Instruction::rows == Rows && across * Instruction::columns == Columns &&
                Instruction::lanes == Gpu::warp_lanes);

 public:
  static constexpr int a_count = down * Instruction::a_count;
  static constexpr int b_count = across * Instruction::b_count;
  static constexpr int sum_count = down * across * Instruction::c_count;

  // A lane's operands for one atom's depth, as they were loaded.
  template <class Operand>
  struct Fragments {
    std::conditional_t<LoadsLines<Instruction>, typename Instruction::A, Operand> a[a_count];
    std::conditional_t<LoadsLines<Instruction>, typename Instruction::B, Operand> b[b_count];
  };

  WEFT_FUNCTION static constexpr AtomPlace a_place(int e) {
    const AtomPlace at = Instruction::a_place(0, e % Instruction::a_count);
    return {e / Instruction::a_count * Instruction::rows + at.row, at.column};
  }

  WEFT_FUNCTION static constexpr AtomPlace b_place(int e) {
    const AtomPlace at = Instruction::b_place(0, e % Instruction::b_count);
    return {at.row, e / Instruction::b_count * Instruction::columns + at.column};
  }

  // A lane's sums are numbered down its columns.
  WEFT_FUNCTION static constexpr AtomPlace sum_place(int e) {
    const AtomPlace at = Instruction::c_place(0, in_atom(e));
    return {atom_row(e) * Instruction::rows + at.row, atom_column(e) * Instruction::columns + at.column};
  }

  WEFT_DEVICE T sum(int e) const {
    const auto& parts = tile_.sums[atom_column(e)][atom_row(e)].parts;
    if constexpr (is_complex<T> && strict_fp) {
      const int at = in_atom(e);
      return T(ComplexChains<T>{parts[0][at], parts[1][at], parts[2][at], parts[3][at]});
    } else if constexpr (is_complex<T>) {
      return {static_cast<Real<T>>(parts[0][in_atom(e)]), static_cast<Real<T>>(parts[1][in_atom(e)])};
    } else {
      return static_cast<T>(parts[0][in_atom(e)]);
    }
  }

  template <class Operand>
  WEFT_DEVICE void add(const Fragments<Operand>& fragments, bool conjugate_a, bool conjugate_b) {
    using OfA = AtomOperand<typename Instruction::A, Instruction::a_count>;
    using OfB = AtomOperand<typename Instruction::B, Instruction::b_count>;
    tile_.template add_outer_product<Held::columns>(
        [&](int m) { return OfA(fragments.a + m * Instruction::a_count, conjugate_a); },
        [&](int n) { return OfB(fragments.b + n * Instruction::b_count, conjugate_b); });
  }

 private:
  WEFT_FUNCTION static constexpr int atom_row(int e) { return e % own_rows / Instruction::c_rows; }
  WEFT_FUNCTION static constexpr int atom_column(int e) { return e / own_rows / atom_columns; }
  WEFT_FUNCTION static constexpr int in_atom(int e) {
    return e % Instruction::c_rows + e / own_rows % atom_columns * Instruction::c_rows;
  }

  RegisterTile<AtomSums<Instruction, chain_reals<T>>, down, across> tile_;
};

// A lane's totals of the chains that have ended. With a Segment of 0, none ends before the sums are finished.
template <class Warp, class T, Index Segment>
class SegmentTotals {
  static constexpr int count = Warp::sum_count;
  static constexpr int reals = reals_in<T>;

 public:
  // Totals that are seldom touched must leave the registers to the chains, and `volatile` sees to that.
  using Room = std::conditional_t<(Segment > 256), volatile Real<T>, Real<T>>[count * reals];

  WEFT_DEVICE explicit SegmentTotals(Room& room) : room_(room) {}

  // Ends the warp's chains.
  WEFT_DEVICE void take(Warp& warp) {
    drain(warp, [this](int e, T sum) {
      room_[e * reals] = weft::real(sum);
      if constexpr (reals == 2) room_[e * reals + 1] = sum.imag();
    });
    is_empty_ = false;
  }

  WEFT_DEVICE void scale(T factor) {
    WEFT_UNROLL
    for (int e = 0; e < count; ++e) room_[e] = room_[e] * factor;
  }

  // Calls use(e, sum) with each total and its chain, and clears both.
  template <class Use>
  WEFT_DEVICE void drain(Warp& warp, const Use& use) {
    if (Segment == 0 || is_empty_) {
      WEFT_UNROLL
      for (int e = 0; e < count; ++e) use(e, total_of(warp.sum(e)));
    } else if constexpr (Segment > 0) {
      constexpr int batch = static_cast<int>(min(count, 16 / reals));  // of loads in flight
      WEFT_UNROLL
      for (int first = 0; first < count; first += batch) {
        Real<T> totals[batch * reals];
        WEFT_UNROLL
        for (int e = 0; e < batch * reals; ++e) totals[e] = room_[first * reals + e];
        WEFT_UNROLL
        for (int e = 0; e < batch; ++e) {
          if constexpr (reals == 2) {
            use(first + e, T(totals[2 * e], totals[2 * e + 1]) + warp.sum(first + e));
          } else {
            use(first + e, totals[e] + warp.sum(first + e));
          }
        }
      }
    }
    warp = {};
    is_empty_ = true;
  }

 private:
  Room& room_;
  bool is_empty_ = true;
};

}  // namespace WEFT_NAMESPACE::detail
