// The step that the reductions to tridiagonal and bidiagonal form share: reflect one column of A - X Yᵀ.
#pragma once

#include "weft/blas/gemv.hpp"
#include "weft/kernels/reflector.hpp"
#include "weft/linalg/operands.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
struct FindReflector {
  const T* first;
  const T* below;  // the sum of the other elements' squares
  Real<T>* beta;
  T* tau;
  T* scale;

  WEFT_FUNCTION void operator()(Index /*i*/) const {
    const auto reflector = Reflector<T>::of(*first, weft::real(*below));
    *beta = reflector.beta;
    *tau = reflector.tau;
    *scale = reflector.scale;
  }
};

// `weighted` becomes the conjugate of tau v.
template <class T>
struct StoreReflector {
  Columns<T> column;
  const T* scale;
  const T* tau;
  T* v;
  T* weighted;

  WEFT_FORCE_INLINE void operator()(Index i) const {
    const T element = i == 0 ? T{1} : column(i, 0) * *scale;
    column(i, 0) = v[i] = element;
    weighted[i] = weft::conj(*tau * element);
  }
};

// A - X Yᵀ, of which a panel's steps add to X and Y, and only its end changes A.
template <class Space, class T, bool Left>
struct DelayedUpdate {
  const Space& space;
  const char* label;
  Matrix<T, Left> a;
  Columns<T> x;
  Columns<T> y;
  Columns<T> room;  // two columns, as long as any other, and 3 long at least

  DelayedUpdate<Space, T, !Left> transposed() const { return {space, label, a.transposed(), y, x, room}; }

  Columns<T> column_of(Index j, Interval rows) const {
    return a.block(rows, {j, j + 1}).template with_layout<true>();
  }

  // Brings a column up to date, from `first_row` down. X and Y have `terms` columns so far.
  void update_column(Index j, Index first_row, Index terms) const {
    if (terms == 0) return;
    const Interval rows{first_row, a.rows};
    run_gemv(space, label, x.block(rows, {0, terms}).readonly(),
             transposed_columns(y.block({j, j + 1}, {0, terms}).readonly()),
             Update<T>{T{-1}, T{1}, column_of(j, rows)});
  }

  // Turns that part of the column into its reflector v, which is also X's next column. Returns conj(tau v).
  Columns<const T> reflect_column(Index j, Index first_row, Index terms, Real<T>* beta, T* tau) const {
    const Columns<T> column = column_of(j, {first_row, a.rows});
    const Columns<const T> below = column.rows_in({1, column.rows}).readonly();
    const Columns<T> square = room.block({0, 1}, {1, 2});
    T* const scale = square.data + 1;
    run_gemv(space, label, below.adjoint(), below, Update<T>{T{1}, T{0}, square});
    launch_range(space, label, Range{0, 1}, FindReflector<T>{column.data, square.data, beta, tau, scale});
    launch_range(space, label, Range{0, column.rows, least_parallel_elements},
                 StoreReflector<T>{column, scale, tau, &x(first_row, terms), room.data});
    return room.block({0, column.rows}, {0, 1}).readonly();
  }

  // out -= p (qᵀ u).
  void subtract_terms(const Columns<T>& p, const Columns<T>& q, const Columns<const T>& u,
                      const Columns<T>& out) const {
    if (p.columns == 0) return;
    const Columns<T> weights = room.block({0, q.columns}, {1, 2});
    run_gemv(space, label, q.readonly().transposed(), u, Update<T>{T{1}, T{0}, weights});
    run_gemv(space, label, p.readonly(), weights.readonly(), Update<T>{T{-1}, T{1}, out});
  }
};

// The room of a DelayedUpdate for such a matrix.
template <class Space, class T>
class DelayedTerms {
 public:
  static constexpr Index width = Kernels<Space>::reduction_panel;

  DelayedTerms(const Space& space, Index rows, Index columns)
      : x_(space, rows, 2 * width), y_(space, columns, 2 * width), room_(space, max(rows, 2 * width), 2) {}

  DelayedUpdate<Space, T, true> of(const Space& space, const char* label, const Columns<T>& a) const {
    return {space,         label, a, x_.matrix().rows_in({0, a.rows}), y_.matrix().rows_in({0, a.columns}),
            room_.matrix()};
  }

 private:
  ScratchMatrix<Space, T> x_;
  ScratchMatrix<Space, T> y_;
  ScratchMatrix<Space, T> room_;
};

// The diagonal of a real tridiagonal or bidiagonal matrix and the one beside it, each of n elements.
template <class Space, class R>
class TwoDiagonals {
 public:
  TwoDiagonals(const Space& space, Index n) : n_(n), both_(space, 2 * n) {}

  R* diagonal() const { return both_.in_kernels(); }
  R* beside() const { return both_.in_kernels() + n_; }

  // The last element beside the diagonal is zero. It waits.
  std::pair<std::vector<double>, std::vector<double>> fetch(const char* label) {
    std::vector<R>& both = both_.fetch(label);
    if (n_ > 0) both.back() = 0;
    return {{both.begin(), both.begin() + n_}, {both.begin() + n_, both.end()}};
  }

 private:
  Index n_;
  SharedList<Space, R> both_;
};

}  // namespace WEFT_NAMESPACE::detail
