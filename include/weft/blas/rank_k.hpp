// Updates of one triangle of a symmetric or Hermitian matrix by a product: syrk, herk, syr2k and her2k.
#pragma once

#include "weft/blas/structure.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// One triangle of a result. A Hermitian one keeps a real diagonal.
template <class T, bool Left>
struct TriangleOf {
  Matrix<T, Left> matrix;
  bool lower;
  bool hermitian;

  WEFT_FORCE_INLINE bool holds(Index i, Index j) const { return lower ? i >= j : i <= j; }

  WEFT_FORCE_INLINE void update(Index i, Index j, T term, T beta) const {
    const bool is_real = hermitian && i == j;
    const T old = beta == T{0} ? T{0} : matrix(i, j);
    const T sum = term + (is_real ? T{weft::real(beta) * weft::real(old)} : beta == T{1} ? old : beta * old);
    matrix(i, j) = is_real ? T{weft::real(sum)} : sum;
  }
};

// Adds squares that lie side by side to the triangle's diagonal. Without data they are zero.
template <class T>
struct AddSquares {
  TriangleOf<T, true> c;
  Matrix<const T, true> squares;
  T beta;

  WEFT_FUNCTION void operator()(Index row, Index j) const {
    const Index i = j / squares.rows * squares.rows + row;
    if (i < c.matrix.rows && c.holds(i, j))
      c.update(i, j, squares.data != nullptr ? squares(row, j) : T{0}, beta);
  }
};

// The triangle of c = alpha a b + beta c. The squares on the diagonal are computed whole, in a workspace.
template <class Space, class T, bool ALeft, bool BLeft>
void update_triangle(const Space& space, const char* label, T alpha, const Matrix<const T, ALeft>& a,
                     const Matrix<const T, BLeft>& b, T beta, const TriangleOf<T, true>& c) {
  const Index n = a.rows;
  if (n == 0) return;
  if (a.columns == 0 || alpha == T{0}) {
    if (beta != T{1}) launch_matrix(space, label, n, n, AddSquares<T>{c, {nullptr, n, n}, beta});
    return;
  }
  const Index leaf = smaller(n, on_host<Space> ? 96 : 256);
  const Index whole = n / leaf * leaf;
  const ScratchMatrix<Space, T> room(leaf, n);
  const Matrix<T, true> squares = room.matrix();
  multiply_matrices(space, label, alpha, a.rows_in({0, leaf}), b.columns_in({0, leaf}), T{0},
                    squares.columns_in({0, leaf}),
                    {n / leaf, leaf * a.row_stride, leaf * b.column_stride, leaf * squares.column_stride});
  if (whole < n) {
    multiply_matrices(space, label, alpha, a.rows_in({whole, n}), b.columns_in({whole, n}), T{0},
                      squares.block({0, n - whole}, {whole, n}));
  }
  launch_matrix(space, label, leaf, n, AddSquares<T>{c, squares.readonly(), beta});
  for_each_off_diagonal(n, leaf, c.lower, [&](const DiagonalRun& run) {
    multiply_matrices(
        space, label, alpha, a.rows_in(run.rows), b.columns_in(run.columns), beta,
        c.matrix.block(run.rows, run.columns),
        {run.count, run.step * a.row_stride, run.step * b.column_stride, run.step_in(c.matrix)});
  });
}

// The triangle of c = alpha a bᵀ + beta c, or with bᴴ if c is Hermitian.
template <class Space, class T, bool ALeft, bool BLeft, bool Left>
void update_by_rows(const Space& space, const char* label, T alpha, const Matrix<const T, ALeft>& a,
                    const Matrix<const T, BLeft>& b, T beta, const TriangleOf<T, Left>& c) {
  const auto turned = c.hermitian ? b.adjoint() : b.transposed();
  if constexpr (Left) {
    update_triangle(space, label, alpha, a, turned, beta, c);
  } else {
    update_triangle(space, label, alpha, turned.transposed(), a.transposed(), beta,
                    TriangleOf<T, true>{c.matrix.transposed(), !c.lower, c.hermitian});
  }
}

inline void check_rank_update(const char* operation, const Named& a, const Named& b, const Named& c) {
  check_square(operation, c);
  check_writable(operation, c);
  for (int r = 0; r < a.place.shape.rank; ++r) check_extents(operation, a, r, b, r);
  check_extents(operation, a, 0, c, 0);
  check_input(operation, a, c);
  check_input(operation, b, c);
}

// `b` is nothing, or the second matrix of a two-sided update.
template <bool Hermitian, class Space, class C, class A, class... B>
void rank_k_call(const Space& space, const char* name, blas::Triangle triangle, typename C::value_type alpha,
                 typename C::value_type beta, const C& c, const A& a, const B&... b) {
  using T = typename C::value_type;
  const Named inputs[] = {named("A", view_of(a)), named("B", view_of(b))...};
  check_rank_update(name, inputs[0], inputs[sizeof...(B)], named("C", c));
  const ProfiledLaunch profiled(space, name);
  along_grain<C>(matrix_of<T>(c), [&]<bool Left>(const Matrix<T, Left>& out) {
    const TriangleOf<T, Left> result{out, triangle == blas::Triangle::Lower, Hermitian};
    along_grain<A>(matrix_of<const T>(a), [&](const auto& first) {
      if constexpr (sizeof...(B) == 0) {
        update_by_rows(space, name, alpha, first, first, beta, result);
      } else {
        along_grain<B...>(matrix_of<const T>(b...), [&](const auto& second) {
          update_by_rows(space, name, alpha, first, second, beta, result);
          update_by_rows(space, name, Hermitian ? weft::conj(alpha) : alpha, second, first, T{1}, result);
        });
      }
    });
  });
}

}  // namespace detail

namespace blas {

/// One triangle of C = alpha A Aᵀ + beta C. Like the three below, it throws Error if the extents do not match
/// or C overlaps an input.
template <ScalarOutput<2> C, MatrixFor<C> A, SpaceFor<C> Space>
void syrk(const Space& space, Triangle triangle, typename C::value_type alpha, const A& a,
          typename C::value_type beta, const C& c) {
  detail::rank_k_call<false>(space, "syrk", triangle, alpha, beta, c, a);
}

template <ScalarOutput<2> C, MatrixFor<C> A>
void syrk(Triangle triangle, typename C::value_type alpha, const A& a, typename C::value_type beta,
          const C& c) {
  blas::syrk(typename C::execution_space{}, triangle, alpha, a, beta, c);
}

/// One triangle of C = alpha A Aᴴ + beta C, with real factors. The diagonal comes out real.
template <ScalarOutput<2> C, MatrixFor<C> A, SpaceFor<C> Space>
void herk(const Space& space, Triangle triangle, detail::RealIn<C> alpha, const A& a, detail::RealIn<C> beta,
          const C& c) {
  detail::rank_k_call<true>(space, "herk", triangle, alpha, beta, c, a);
}

template <ScalarOutput<2> C, MatrixFor<C> A>
void herk(Triangle triangle, detail::RealIn<C> alpha, const A& a, detail::RealIn<C> beta, const C& c) {
  blas::herk(typename C::execution_space{}, triangle, alpha, a, beta, c);
}

/// One triangle of C = alpha A Bᵀ + alpha B Aᵀ + beta C.
template <ScalarOutput<2> C, MatrixFor<C> A, MatrixFor<C> B, SpaceFor<C> Space>
void syr2k(const Space& space, Triangle triangle, typename C::value_type alpha, const A& a, const B& b,
           typename C::value_type beta, const C& c) {
  detail::rank_k_call<false>(space, "syr2k", triangle, alpha, beta, c, a, b);
}

template <ScalarOutput<2> C, MatrixFor<C> A, MatrixFor<C> B>
void syr2k(Triangle triangle, typename C::value_type alpha, const A& a, const B& b,
           typename C::value_type beta, const C& c) {
  blas::syr2k(typename C::execution_space{}, triangle, alpha, a, b, beta, c);
}

/// One triangle of C = alpha A Bᴴ + conj(alpha) B Aᴴ + beta C, with a real beta. The diagonal comes out real.
template <ScalarOutput<2> C, MatrixFor<C> A, MatrixFor<C> B, SpaceFor<C> Space>
void her2k(const Space& space, Triangle triangle, typename C::value_type alpha, const A& a, const B& b,
           detail::RealIn<C> beta, const C& c) {
  detail::rank_k_call<true>(space, "her2k", triangle, alpha, beta, c, a, b);
}

template <ScalarOutput<2> C, MatrixFor<C> A, MatrixFor<C> B>
void her2k(Triangle triangle, typename C::value_type alpha, const A& a, const B& b, detail::RealIn<C> beta,
           const C& c) {
  blas::her2k(typename C::execution_space{}, triangle, alpha, a, b, beta, c);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
