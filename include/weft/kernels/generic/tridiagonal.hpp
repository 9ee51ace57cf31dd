// Gaussian elimination with partial pivoting on one tridiagonal matrix, by one thread.
//
// Row i of the matrix is a(i, 0), a(i, 1) and a(i, 2). Row i of its factors is the multiplier of step i, and
// then three elements of U from the diagonal on.
#pragma once

#include "weft/kernels/generic/elimination.hpp"

namespace WEFT_NAMESPACE::detail {

// Calls use(i, load(i)) for each i below count, in turn. A GPU thread runs in order, so it loads a few steps
// early, lest each step wait for memory.
template <class Load, class Use>
WEFT_FORCE_INLINE void with_early_loads(int count, const Load& load, const Use& use) {
  WEFT_IF_HOST(for (int i = 0; i < count; ++i) use(i, load(i));)
  WEFT_IF_DEVICE(constexpr int steps = 4; Array<decltype(load(0)), steps> coming{};
                 for (int first = -steps; first < count; first += steps) {
                   const auto loaded = coming;
                   unrolled<steps>([&](int e) {
                     if (first + steps + e < count) coming[e] = load(first + steps + e);
                   });
                   unrolled<steps>([&](int e) {
                     if (first >= 0 && first + e < count) use(first + e, loaded[e]);
                   });
                 })
}

template <class T>
struct TridiagonalStep {
  bool exchanged;  // with the next row
  T multiplier;
  T u[3];

  // Returns element i of L⁻¹ P b. `carried` goes from what is left of that element to the same for the next.
  WEFT_FORCE_INLINE T apply(T& carried, const T& next) const {
    const T done = exchanged ? next : carried;
    carried = exchanged ? carried : next;
    subtract_product(carried, done, multiplier);
    return done;
  }
};

// Calls visit(i, step, side(i + 1)) for each row, once a's rows up to i + 1 have been read, and returns the
// status.
template <class T, class A, class Side, class Visit>
WEFT_FORCE_INLINE int eliminate_tridiagonal(int n, const A& a, const Side& side, const Visit& visit) {
  if (n == 0) return 0;
  int status = 0;
  T diagonal = a(0, 1);
  T upper = n > 1 ? T{a(0, 2)} : T{0};
  const auto next_row = [&](int i) {
    return Array<T, 4>{a(i + 1, 0), a(i + 1, 1), i + 2 < n ? T{a(i + 1, 2)} : T{0}, side(i + 1)};
  };
  with_early_loads(n - 1, next_row, [&](int i, const Array<T, 4>& next) {
    TridiagonalStep<T> step{pivot_key(next[0]) > pivot_key(diagonal), next[0], {diagonal, upper, T{0}}};
    if (step.exchanged) step = {true, diagonal, {next[0], next[1], next[2]}};
    check_pivot(status, step.u[0], i);
    // A quotient, unlike a product with the reciprocal, leaves an exact zero where each row sums to zero.
    if (step.u[0] != T{0}) step.multiplier /= step.u[0];
    diagonal = step.exchanged ? upper : next[1];
    upper = step.exchanged ? T{0} : next[2];
    subtract_product(diagonal, step.u[1], step.multiplier);
    if (step.exchanged) subtract_product(upper, step.u[2], step.multiplier);
    visit(i, step, next[3]);
  });
  check_pivot(status, diagonal, n - 1);
  visit(n - 1, TridiagonalStep<T>{false, T{0}, {diagonal, T{0}, T{0}}}, T{0});
  return status;
}

// x = U⁻¹ x, where u(i, 0) is on the diagonal.
template <class T, class U, class X>
WEFT_FORCE_INLINE void substitute_in_band(int n, const U& u, const X& x) {
  T next{0};
  T after_next{0};
  const auto row_from_end = [&](int step) {
    const int i = n - 1 - step;
    return Array<T, 4>{u(i, 0), u(i, 1), u(i, 2), x(i)};
  };
  with_early_loads(n, row_from_end, [&](int step, const Array<T, 4>& row) {
    T rest = row[3];
    subtract_product(rest, after_next, row[2]);
    subtract_product(rest, next, row[1]);
    after_next = next;
    x(n - 1 - step) = next = Divisor<T>(row[0])(rest);
  });
}

template <class T, class A, class Pivots>
WEFT_FUNCTION int factor_tridiagonal(int n, const A& a, const Pivots& pivots) {
  return eliminate_tridiagonal<T>(
      n, a, [](int /*i*/) { return T{0}; },
      [&](int i, const TridiagonalStep<T>& step, const T& /*side*/) {
        pivots(i) = step.exchanged ? i + 1 : i;
        a(i, 0) = step.multiplier;
        unrolled<3>([&](int c) { a(i, c + 1) = step.u[c]; });
      });
}

// For one right side. A pivot that no such factorisation gives makes it NaN.
template <class T, class A, class Pivots, class X>
WEFT_FUNCTION void solve_by_tridiagonal_lu(int n, const A& a, const Pivots& pivots, const X& x) {
  struct Row {
    int pivot;
    T multiplier;
    T next;
  };
  if (n == 0) return;
  bool valid = pivots(n - 1) == n - 1;
  T carried = x(0);
  with_early_loads(
      n - 1, [&](int i) { return Row{pivots(i), a(i, 0), x(i + 1)}; },
      [&](int i, const Row& row) {
        valid = valid && (row.pivot == i || row.pivot == i + 1);
        x(i) = TridiagonalStep<T>{row.pivot != i, row.multiplier, {}}.apply(carried, row.next);
      });
  x(n - 1) = valid ? carried : nan_of<T>();
  substitute_in_band<T>(n, [&](int i, int c) -> T { return a(i, c + 1); }, x);
}

// Both at once, which leaves `a` alone and keeps U in `u`. Each right side repeats the elimination, which
// costs less than to store its multipliers and read them again.
template <class T, class A, class U, class B>
WEFT_FUNCTION int solve_tridiagonal(int n, int columns, const A& a, const U& u, const B& b) {
  if (n == 0 || columns == 0)
    return eliminate_tridiagonal<T>(n, a, [](int /*i*/) { return T{0}; }, [](const auto&... /*step*/) {});
  int status = 0;
  for (int j = 0; j < columns; ++j) {
    const auto x = [&](int i) -> T& { return b(i, j); };
    T carried = x(0);
    status = eliminate_tridiagonal<T>(n, a, x, [&](int i, const TridiagonalStep<T>& step, const T& next) {
      x(i) = step.apply(carried, next);
      if (j == 0) unrolled<3>([&](int c) { u(i, c) = step.u[c]; });
    });
    substitute_in_band<T>(n, u, x);
  }
  return status;
}

}  // namespace WEFT_NAMESPACE::detail
