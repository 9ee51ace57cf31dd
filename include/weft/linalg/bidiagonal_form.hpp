// Reduces a matrix that is not wide to a real, upper bidiagonal one by reflections: A = Q B Pᵀ.
#pragma once

#include "weft/blas/gemm.hpp"
#include "weft/linalg/delayed_update.hpp"

namespace WEFT_NAMESPACE::detail {

// Clears column j below `first_row`, which adds one term to X Yᵀ. On the transpose, it clears a row.
template <class Space, class T, bool Left>
void clear_column(const DelayedUpdate<Space, T, Left>& m, Index j, Index first_row, Index terms,
                  Real<T>* beta, T* tau) {
  m.update_column(j, first_row, terms);
  const Columns<const T> u = m.reflect_column(j, first_row, terms, beta, tau);
  const Interval rows{first_row, m.a.rows};
  const Interval later{j + 1, m.a.columns};
  const Columns<T> out = m.y.block(later, {terms, terms + 1});
  run_gemv(m.space, m.label, m.a.block(rows, later).readonly().transposed(), u, Update<T>{T{1}, T{0}, out});
  m.subtract_terms(m.y.block(later, {0, terms}), m.x.block(rows, {0, terms}), u, out);
}

// Leaves Q's reflectors below the diagonal, and P's in the rows beyond the superdiagonal. The elements of `a`
// are near 1 at most.
template <class Space, class T>
void reduce_to_bidiagonal(const Space& space, const char* label, const Columns<T>& a,
                          const TwoDiagonals<Space, Real<T>>& out, T* left_tau, T* right_tau) {
  const DelayedTerms<Space, T> terms(space, a.rows, a.columns);
  for (Index first = 0; first < a.columns; first += terms.width) {
    const auto m = terms.of(space, label, a.block({first, a.rows}, {first, a.columns}));
    const Index count = min(terms.width, m.a.columns);
    for (Index j = 0; j < count; ++j) {
      clear_column(m, j, j, 2 * j, out.diagonal() + first + j, left_tau + first + j);
      if (j + 1 < m.a.columns)
        clear_column(m.transposed(), j, j + 1, 2 * j + 1, out.beside() + first + j, right_tau + first + j);
    }
    const Interval rows{count, m.a.rows};
    const Interval columns{count, m.a.columns};
    if (columns.size() == 0) break;
    multiply_matrices(space, label, T{-1}, m.x.rows_in(rows).readonly(),
                      m.y.rows_in(columns).readonly().transposed(), T{1}, m.a.block(rows, columns));
  }
}

}  // namespace WEFT_NAMESPACE::detail
