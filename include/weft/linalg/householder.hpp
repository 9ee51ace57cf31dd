// Blocked Householder reflections. A block of them is I - V T Vᴴ, with T upper triangular.
//
// V is stored whole, with its ones and zeros, so that every update by a block is three plain products.
#pragma once

#include <limits>

#include "weft/blas/gemm.hpp"
#include "weft/blas/gemv.hpp"
#include "weft/blas/matrix_loop.hpp"
#include "weft/blas/scratch_matrix.hpp"
#include "weft/kernels/kernels.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
using Columns = Matrix<T, true>;

// From a column's products with itself and with the later ones, below row 0: finds its reflector, finishes
// row 0 of R, and leaves in `products` the multiple of the column that each later one loses. Element 0
// becomes the factor that turns the column into v. The columns have been scaled so that no square overflows.
template <class T>
struct FindReflector {
  using R = Real<T>;

  Columns<T> a;
  const T* products;
  T* factors;
  T* tau;
  R* diagonal;

  WEFT_FUNCTION void operator()(Index j) const {
    constexpr R negligible = std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();
    const T alpha = a(0, 0);
    const R below = weft::real(products[0]);
    const R square = weft::real(alpha * weft::conj(alpha)) + below;
    const bool reflects = !(square < negligible);
    const R beta = reflects ? -std::copysign(std::sqrt(square), weft::real(alpha)) : weft::real(alpha);
    const T weight = reflects ? (beta - alpha) / beta : T{0};
    const T scale = reflects ? T{1} / (alpha - beta) : T{0};
    if (j == 0) {
      *tau = weight;
      *diagonal = beta;
      factors[0] = scale;
      return;
    }
    const T loss = weft::conj(weight) * (a(0, j) + weft::conj(scale * products[j]));
    a(0, j) -= loss;
    factors[j] = loss * scale;
  }
};

template <class T>
struct ApplyReflector {
  Columns<T> a;
  const T* factors;
  T* v;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const {
    const T* const column = a.data;
    if (j == 0) {
      v[i] = i == 0 ? T{1} : column[i] * factors[0];
    } else if (i > 0) {
      (&a(0, j))[i] -= column[i] * factors[j];
    }
  }
};

// T has the weights on its diagonal. Its rows do not depend on each other.
template <class T>
struct FinishBlockRow {
  Columns<T> t;
  Columns<const T> gram;

  WEFT_FUNCTION void operator()(Index i) const {
    for (Index j = i + 1; j < t.columns; ++j) {
      T sum{};
      WEFT_UNROLL_BY(8)
      for (Index p = i; p < j; ++p) sum += t(i, p) * gram(p, j);
      t(i, j) = -t(j, j) * sum;
    }
  }
};

// c = (I - V T Vᴴ) c, or with the adjoint of that.
template <class Space, class T>
void reflect_block(const Space& space, const char* label, const Columns<const T>& v,
                   const Columns<const T>& t, bool adjoint, const Columns<T>& c) {
  const ScratchMatrix<Space, T> products(space, v.columns, c.columns);
  const ScratchMatrix<Space, T> weights(space, v.columns, c.columns);
  multiply_matrices(space, label, T{1}, v.adjoint(), c.readonly(), T{0}, products.matrix());
  if (adjoint) {
    multiply_matrices(space, label, T{1}, t.adjoint(), products.matrix().readonly(), T{0}, weights.matrix());
  } else {
    multiply_matrices(space, label, T{1}, t, products.matrix().readonly(), T{0}, weights.matrix());
  }
  multiply_matrices(space, label, T{-1}, v, weights.matrix().readonly(), T{1}, c);
}

// Turns `a` into R, but for its diagonal. `v` and `t` start as zeros; t has each block's T side by side.
template <class Space, class T>
struct Householder {
  const Space& space;
  Columns<T> a;
  Columns<T> v;
  Columns<T> t;
  Real<T>* diagonal;

  static constexpr Index width = Kernels<Space>::qr_block;

  void factor() const {
    for (Index first = 0; first < v.columns; first += width) {
      const Interval block{first, min(first + width, v.columns)};
      factor_part(block);
      reflect(block, {block.end, a.columns});
    }
  }

 private:
  Interval rows_from(Index row) const { return {row, a.rows}; }

  Columns<T> t_of(Interval part) const {
    const Index top = part.begin % width;
    return t.block({top, top + part.size()}, part);
  }

  void reflect(Interval part, Interval columns) const {
    reflect_block(space, "qr", v.block(rows_from(part.begin), part).readonly(), t_of(part).readonly(), true,
                  a.block(rows_from(part.begin), columns));
  }

  // Halves a part until it is narrow, so that most of a block's own work is in products too.
  void factor_part(Interval part) const {
    const Index narrow = Kernels<Space>::qr_unblocked_columns(a.rows);
    if (part.size() <= narrow) return factor_columns(part);
    const Interval first{part.begin, part.begin + round_up(part.size() / 2, narrow)};
    const Interval second{first.end, part.end};
    factor_part(first);
    reflect(first, second);
    factor_part(second);
    // The corner of T is -T₁ V₁ᴴ V₂ T₂.
    const Columns<const T> below = v.rows_in(rows_from(second.begin)).readonly();
    const Columns<T> corner = t_of(part).block({0, first.size()}, {first.size(), part.size()});
    const ScratchMatrix<Space, T> half(space, first.size(), second.size());
    multiply_matrices(space, "qr", T{1}, below.columns_in(first).adjoint(), below.columns_in(second), T{0},
                      corner);
    multiply_matrices(space, "qr", T{1}, corner.readonly(), t_of(second).readonly(), T{0}, half.matrix());
    multiply_matrices(space, "qr", T{-1}, t_of(first).readonly(), half.matrix().readonly(), T{0}, corner);
  }

  void factor_columns(Interval part) const {
    const ScratchMatrix<Space, T> room(space, part.size(), part.size() + 1);
    for (Index j = part.begin; j < part.end; ++j) {
      const Columns<T> rest = a.block(rows_from(j), {j, part.end});
      const Columns<const T> below = rest.rows_in({1, rest.rows}).readonly();
      const Columns<T> products = room.matrix().block({0, rest.columns}, {0, 1});
      T* const factors = &room.matrix()(0, 1);
      run_gemv(space, "qr", below.adjoint(), below.columns_in({0, 1}), Update<T>{T{1}, T{0}, products});
      launch_range(space, "qr", Range{0, rest.columns, width},
                   FindReflector<T>{rest, products.data, factors, t_of({j, j + 1}).data, diagonal + j});
      launch_matrix(space, "qr", rest.rows, rest.columns, ApplyReflector<T>{rest, factors, &v(j, j)});
    }
    const Columns<const T> own = v.block(rows_from(part.begin), part).readonly();
    const Columns<T> gram = room.matrix().columns_in({0, part.size()});
    multiply_matrices(space, "qr", T{1}, own.adjoint(), own, T{0}, gram);
    launch_range(space, "qr", Range{0, part.size(), width}, FinishBlockRow<T>{t_of(part), gram.readonly()});
  }
};

}  // namespace WEFT_NAMESPACE::detail
