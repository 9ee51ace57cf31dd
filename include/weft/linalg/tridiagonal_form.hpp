// Reduces a Hermitian matrix to a real tridiagonal one by reflections: A = Q T Qᴴ.
#pragma once

#include "weft/blas/symmetric.hpp"
#include "weft/linalg/delayed_update.hpp"
#include "weft/linalg/lower_product.hpp"
#include "weft/linalg/panels.hpp"

namespace WEFT_NAMESPACE::detail {

// With z = A v in w's place, makes w = tau z - |tau|² (vᴴ z) v / 2, so that Hᴴ A H = A - v wᴴ - w vᴴ.
template <class T>
struct FinishReflection {
  const T* v;
  T* w;
  T* conjugate_w;
  T* conjugate_v;
  const T* tau;
  const T* form;

  WEFT_FORCE_INLINE void operator()(Index i) const {
    const Real<T> gamma = -weft::real(*tau * weft::conj(*tau)) * weft::real(*form) / 2;
    const T element = *tau * w[i] + gamma * v[i];
    w[i] = element;
    conjugate_w[i] = weft::conj(element);
    conjugate_v[i] = weft::conj(v[i]);
  }
};

// The job of a leaf kernel, on the BLAS and on the lower triangle alone.
template <class Space, class T>
void tridiagonal_columns(const DelayedUpdate<Space, T, true>& delayed, const TridiagonalColumns<T>& job) {
  const Space& space = delayed.space;
  for (Index j = 0; j < job.count; ++j) {
    const Index terms = 2 * j;
    const Interval below{j + 1, job.a.rows};
    delayed.update_column(j, j, terms);
    delayed.reflect_column(j, j + 1, terms, job.subdiagonal + j, job.tau + j);
    const Columns<T> x = job.x.rows_in(below);
    const Columns<T> y = job.y.rows_in(below);
    const Columns<const T> v = x.columns_in({terms, terms + 1}).readonly();
    const Columns<T> w = x.columns_in({terms + 1, terms + 2});
    const Columns<T> form = delayed.room.block({0, 1}, {1, 2});
    run_symv(space, delayed.label, SymmetricMatrix<T>{job.a.block(below, below).readonly(), true, true}, v,
             Update<T>{T{1}, T{0}, w});
    delayed.subtract_terms(x.columns_in({0, terms}), y.columns_in({0, terms}), v, w);
    run_gemv(space, delayed.label, v.adjoint(), w.readonly(), Update<T>{T{1}, T{0}, form});
    launch_range(space, delayed.label, Range{0, below.size(), least_parallel_elements},
                 FinishReflection<T>{v.data, w.data, &y(0, terms), &y(0, terms + 1), job.tau + j, form.data});
  }
  launch_range(space, delayed.label, Range{0, job.count, least_parallel_elements},
               KeepDiagonal<T>{job.a, job.diagonal});
}

// The part of the matrix that the reduction needs.
template <class Space>
inline constexpr Copied reduced_part =
    Kernels<Space>::reduces_whole_squares ? Copied::hermitian : Copied::lower;

// Leaves Q's reflectors below the subdiagonal. `a` is not empty, and its elements are near 1 at most.
template <class Space, class T>
void reduce_to_tridiagonal(const Space& space, const char* label, const Columns<T>& a,
                           const TwoDiagonals<Space, Real<T>>& out, T* tau) {
  const Index n = a.rows;
  const DelayedTerms<Space, T> terms(space, n, n);
  const ExchangeMemory<Space> exchange(space);
  for (Index first = 0; first < n - 1; first += terms.width) {
    const Index count = min(terms.width, n - 1 - first);
    const auto delayed = terms.of(space, label, a.block({first, n}, {first, n}));
    const TridiagonalColumns<T> job{delayed.a,
                                    count,
                                    delayed.x,
                                    delayed.y,
                                    out.diagonal() + first,
                                    out.beside() + first,
                                    tau + first,
                                    exchange.at(first)};
    const Interval rest{count, n - first};
    const Columns<const T> x = job.x.block(rest, {0, 2 * count}).readonly();
    const Columns<const T> y = job.y.block(rest, {0, 2 * count}).readonly();
    if constexpr (Kernels<Space>::reduces_whole_squares) {
      Kernels<Space>::tridiagonal_columns(space, label, job);
      multiply_matrices(space, label, T{-1}, x, y.transposed(), T{1}, job.a.block(rest, rest));
    } else {
      tridiagonal_columns(delayed, job);
      subtract_lower_product(space, label, x, y, job.a.block(rest, rest), 0);
    }
  }
  launch_range(space, label, Range{n - 1, 1}, KeepDiagonal<T>{a, out.diagonal()});
}

}  // namespace WEFT_NAMESPACE::detail
