// Gaussian elimination with partial pivoting on one tridiagonal matrix.
//
// Row i of the matrix is a(i, 0), a(i, 1) and a(i, 2). Row i of its factors is the multiplier of step i, and
// then three elements of U from the diagonal on.
#pragma once

#include "weft/base/array.hpp"
#include "weft/kernels/generic/elimination.hpp"

namespace WEFT_NAMESPACE::detail {

// The least that a `Sweep` has, below. Several threads may share all calls but those of `step`, which each of
// them makes in turn.
struct OneThreadSweep {
  // Calls store(i, step(prepare(load(i)))) for each i below count. A GPU thread runs in order, so it loads a
  // few steps early, lest each step wait for memory.
  template <class Load, class Prepare, class Step, class Store>
  WEFT_FORCE_INLINE static void run(int count, const Load& load, const Prepare& prepare, const Step& step,
                                    const Store& store) {
    WEFT_IF_HOST(for (int i = 0; i < count; ++i) store(i, step(prepare(load(i))));)
    WEFT_IF_DEVICE(
        run_ahead(count, load, [&](int i, const auto& loaded) { store(i, step(prepare(loaded))); });)
  }

  // The status of the first bad row, from that of each thread's own rows.
  WEFT_FORCE_INLINE static int first_status(int status) { return status; }

 private:
  template <class Load, class Use>
  WEFT_FORCE_INLINE static void run_ahead(int count, const Load& load, const Use& use) {
    constexpr int steps = 4;
    Array<decltype(load(0)), steps> coming{};
    for (int first = -steps; first < count; first += steps) {
      const auto loaded = coming;
      unrolled<steps>([&](int e) {
        if (first + steps + e < count) coming[e] = load(first + steps + e);
      });
      unrolled<steps>([&](int e) {
        if (first >= 0 && first + e < count) use(first + e, loaded[e]);
      });
    }
  }
};

struct AsLoaded {
  template <class Row>
  WEFT_FORCE_INLINE Row operator()(const Row& row) const {
    return row;
  }
};

// Returns element i of L⁻¹ P b. `carried` goes from what is left of that element to the same for the next.
template <class T>
WEFT_FORCE_INLINE T apply_tridiagonal_step(bool exchanged, const T& multiplier, T& carried, const T& next) {
  const T done = exchanged ? next : carried;
  carried = exchanged ? carried : next;
  subtract_product(carried, done, multiplier);
  return done;
}

template <class T>
struct TridiagonalStep {
  bool exchanged;  // with the next row
  T multiplier;
  T u[3];
  T side;  // of L⁻¹ P b
};

// Calls store(i, step) for each row, once the rows of `a` and of the right side up to i + 1 have been read,
// and returns the status.
template <class T, class Sweep, class A, class Side, class Store>
WEFT_FORCE_INLINE int eliminate_tridiagonal(int n, const A& a, const Side& side, const Store& store) {
  if (n == 0) return 0;
  int status = 0;
  T diagonal = a(0, 1);
  T upper = n > 1 ? T{a(0, 2)} : T{0};
  T carried = side(0);
  const auto next_row = [&](int i) {
    if (i + 1 == n) return Array<T, 4>{};
    return Array<T, 4>{a(i + 1, 0), a(i + 1, 1), i + 2 < n ? T{a(i + 1, 2)} : T{0}, side(i + 1)};
  };
  const auto eliminate = [&](const Array<T, 4>& next) {
    TridiagonalStep<T> step{pivot_key(next[0]) > pivot_key(diagonal), next[0], {diagonal, upper, T{0}}, T{0}};
    if (step.exchanged) step = {true, diagonal, {next[0], next[1], next[2]}, T{0}};
    // A quotient, unlike a product with the reciprocal, leaves an exact zero where each row sums to zero.
    if constexpr (is_complex<T>) {
      if (step.u[0] != T{0}) step.multiplier /= step.u[0];
    } else {
      step.multiplier = RowMultiplier<T>(step.u[0])(step.multiplier);
    }
    diagonal = step.exchanged ? upper : next[1];
    upper = step.exchanged ? T{0} : next[2];
    subtract_product(diagonal, step.u[1], step.multiplier);
    if (step.exchanged) subtract_product(upper, step.u[2], step.multiplier);
    step.side = apply_tridiagonal_step(step.exchanged, step.multiplier, carried, next[3]);
    return step;
  };
  Sweep::run(n, next_row, AsLoaded{}, eliminate, [&](int i, const TridiagonalStep<T>& step) {
    check_pivot(status, step.u[0], i);
    store(i, step);
  });
  return Sweep::first_status(status);
}

// x = U⁻¹ x, where u(i, 0) is on the diagonal.
template <class T, class Sweep, class U, class X>
WEFT_FORCE_INLINE void substitute_in_band(int n, const U& u, const X& x) {
  struct Row {
    Divisor<T> divide;
    T first;
    T second;
    T side;
  };
  T next{0};
  T after_next{0};
  const auto row_from_end = [&](int step) {
    const int i = n - 1 - step;
    return Array<T, 4>{u(i, 0), u(i, 1), u(i, 2), x(i)};
  };
  const auto prepare = [](const Array<T, 4>& row) { return Row{Divisor<T>(row[0]), row[1], row[2], row[3]}; };
  const auto substitute = [&](const Row& row) {
    T rest = row.side;
    subtract_product(rest, after_next, row.second);
    subtract_product(rest, next, row.first);
    after_next = next;
    return next = row.divide(rest);
  };
  Sweep::run(n, row_from_end, prepare, substitute,
             [&](int step, const T& unknown) { x(n - 1 - step) = unknown; });
}

template <class T, class Sweep = OneThreadSweep, class A, class Pivots>
WEFT_FUNCTION int factor_tridiagonal(int n, const A& a, const Pivots& pivots) {
  return eliminate_tridiagonal<T, Sweep>(
      n, a, [](int /*i*/) { return T{0}; },
      [&](int i, const TridiagonalStep<T>& step) {
        pivots(i) = step.exchanged ? i + 1 : i;
        a(i, 0) = step.multiplier;
        unrolled<3>([&](int c) { a(i, c + 1) = step.u[c]; });
      });
}

// For one right side. A pivot that no such factorisation gives makes it NaN.
template <class T, class Sweep = OneThreadSweep, class A, class Pivots, class X>
WEFT_FUNCTION void solve_by_tridiagonal_lu(int n, const A& a, const Pivots& pivots, const X& x) {
  struct Row {
    int number;
    int pivot;
    T multiplier;
    T next;
  };
  if (n == 0) return;
  T carried = x(0);
  const auto load = [&](int i) { return Row{i, pivots(i), a(i, 0), i + 1 < n ? T{x(i + 1)} : T{0}}; };
  const auto apply = [&](const Row& row) {
    const bool exchanged = row.pivot == row.number + 1 && row.pivot < n;
    if (!exchanged && row.pivot != row.number) carried = nan_of<T>();
    return apply_tridiagonal_step(exchanged, row.multiplier, carried, row.next);
  };
  Sweep::run(n, load, AsLoaded{}, apply, [&](int i, const T& done) { x(i) = done; });
  substitute_in_band<T, Sweep>(n, [&](int i, int c) -> T { return a(i, c + 1); }, x);
}

// Both at once, which leaves `a` alone and keeps U in `u`. Each right side repeats the elimination, which
// costs less than to store its multipliers and read them again.
template <class T, class Sweep, class A, class U, class B>
WEFT_FUNCTION int solve_tridiagonal(int n, int columns, const A& a, const U& u, const B& b) {
  int status = 0;
  for (int j = 0; j < columns || j == 0; ++j) {
    const auto side = [&](int i) { return j < columns ? T{b(i, j)} : T{0}; };
    status = eliminate_tridiagonal<T, Sweep>(n, a, side, [&](int i, const TridiagonalStep<T>& step) {
      if (j < columns) b(i, j) = step.side;
      if (j == 0) unrolled<3>([&](int c) { u(i, c) = step.u[c]; });
    });
    if (j < columns) substitute_in_band<T, Sweep>(n, u, [&](int i) -> T& { return b(i, j); });
  }
  return status;
}

}  // namespace WEFT_NAMESPACE::detail
