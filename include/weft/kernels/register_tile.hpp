// The inner loop of every matrix product: a block of sums in registers, to which outer products are added.
#pragma once

#include "weft/kernels/order.hpp"
#include "weft/simd/operations.hpp"

namespace WEFT_NAMESPACE::detail {

// add_product_to, but under WEFT_STRICT_FP it rounds once even in a vector that has no such instruction.
template <class Sum, class A, class B>
WEFT_FORCE_INLINE void add_to_chain(Sum& sum, const A& a, const B& b) {
  if constexpr (strict_fp && AnySimd<Sum> && !fuses<Sum>) {
    sum = Sum([&](int lane) WEFT_DETAIL_INLINED {
      auto own = sum[lane];
      add_product_to(own, a[lane], b[lane]);
      return own;
    });
  } else {
    add_product_to(sum, a, b);
  }
}

// Which operand's elements all stay in registers, while the other's are loaded one after another.
enum class Held { rows, columns };

// A Sum is a number, a Simd of neighbouring ones, or a lane's share of what a GPU's matrix instruction gives.
template <class Sum, int Rows, int Columns>
struct RegisterTile {
  Sum sums[std::size_t{Columns}][std::size_t{Rows}] = {};

  // Adds of_row(r) × of_column(c) to each sum, and calls each of those once for each index.
  template <Held Which = Held::rows, class OfRow, class OfColumn>
  WEFT_FORCE_INLINE void add_outer_product(const OfRow& of_row, const OfColumn& of_column) {
    if constexpr (Which == Held::rows) {
      decltype(of_row(0)) a[std::size_t{Rows}];
      unrolled<Rows>([&](int r) WEFT_DETAIL_INLINED { a[r] = of_row(r); });
      unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED {
        const auto b = of_column(c);
        unrolled<Rows>([&](int r) WEFT_DETAIL_INLINED { add_to_chain(sums[c][r], a[r], b); });
      });
    } else {
      decltype(of_column(0)) b[std::size_t{Columns}];
      unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED { b[c] = of_column(c); });
      unrolled<Rows>([&](int r) WEFT_DETAIL_INLINED {
        const auto a = of_row(r);
        unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED { add_to_chain(sums[c][r], a, b[c]); });
      });
    }
  }

  // Calls visit(r, c, sum), down the columns.
  template <class Visit>
  WEFT_FORCE_INLINE void for_each(const Visit& visit) {
    unrolled<Rows * Columns>(
        [&](int e) WEFT_DETAIL_INLINED { visit(e % Rows, e / Rows, sums[e / Rows][e % Rows]); });
  }
};

}  // namespace WEFT_NAMESPACE::detail
