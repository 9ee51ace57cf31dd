// Updates of one triangle of a symmetric or Hermitian matrix by a product: syrk, herk, syr2k and her2k.
#pragma once

#include "weft/blas/scratch_matrix.hpp"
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

// Adds squares that lie side by side to the triangle's diagonal, each with its mirror image if `mirrored`.
// Without data they are zero.
template <class T>
struct AddSquares {
  TriangleOf<T, true> c;
  Matrix<const T, true> squares;
  T beta;
  bool mirrored;

  WEFT_FORCE_INLINE void operator()(Index row, Index column, Index square) const {
    const Index first = square * squares.rows;
    if (first + max(row, column) >= c.matrix.rows || !c.holds(row, column)) return;
    T term = squares.data != nullptr ? squares(row, first + column) : T{0};
    if (mirrored)
      term += c.hermitian ? weft::conj(squares(column, first + row)) : squares(column, first + row);
    c.update(first + row, first + column, term, beta);
  }
};

template <class Space, class T>
void add_squares(const Space& space, const char* label, const AddSquares<T>& kernel) {
  const Index size = kernel.squares.rows;
  Box<3, true> box{{}, {size, size, ceil_div(kernel.c.matrix.rows, size)}, {}, least_parallel_elements};
  if (kernel.mirrored) box.tile = {Kernels<Space>::mirrored_block_rows, 16, 1};
  launch_box(space, label, box, kernel);
}

// With P = alpha a bᵀ, the triangle of c = P + beta c, or if TwoSided of P + Pᵀ + beta c. The transposes are
// adjoints if c is Hermitian. The squares on the diagonal are computed whole, in a workspace. One-sided, half
// of that is waste, so they are small.
template <bool TwoSided, class Space, class T, bool ALeft, bool BLeft>
void update_triangle(const Space& space, const char* label, T alpha, Matrix<const T, ALeft> a,
                     Matrix<const T, BLeft> b, T beta, const TriangleOf<T, true>& c) {
  const Index n = a.rows;
  if (n == 0) return;
  if (a.columns == 0 || alpha == T{0}) {
    if (beta != T{1}) add_squares(space, label, AddSquares<T>{c, {nullptr, n, n}, beta, false});
    return;
  }
  const auto multiply = [&](T factor, const auto& left, const auto& right, const DiagonalBlocks& blocks,
                            T old, const Matrix<T, true>& out, Index out_step) {
    const auto columns = right.rows_in(blocks.columns);
    multiply_matrices(
        space, label, factor, left.rows_in(blocks.rows),
        c.hermitian ? columns.adjoint() : columns.transposed(), old, out,
        {blocks.count, blocks.step * left.row_stride, blocks.step * right.row_stride, out_step});
  };

  const Index least = Kernels<Space>::syrk_diagonal_block;
  const Index edge = min(n, TwoSided ? min(round_up(a.columns, least), panel_width<Space, T>(n)) : least);
  const Index whole = n / edge * edge;
  const ScratchMatrix<Space, T> room(space, edge, n);
  const Matrix<T, true> squares = room.matrix();
  multiply(alpha, a, b, {{0, edge}, {0, edge}, n / edge, edge}, T{0}, squares.columns_in({0, edge}),
           edge * squares.column_stride);
  if (whole < n)
    multiply(alpha, a, b, {{whole, n}, {whole, n}}, T{0}, squares.block({0, n - whole}, {whole, n}), 0);
  add_squares(space, label, AddSquares<T>{c, squares.readonly(), beta, TwoSided});
  for_each_off_diagonal(n, edge, c.lower, [&](const DiagonalBlocks& blocks) {
    const Matrix<T, true> out = c.matrix.block(blocks.rows, blocks.columns);
    multiply(alpha, a, b, blocks, beta, out, blocks.step_in(c.matrix));
    if constexpr (TwoSided)
      multiply(c.hermitian ? weft::conj(alpha) : alpha, b, a, blocks, T{1}, out, blocks.step_in(c.matrix));
  });
}

// Pᵀ = alpha b aᵀ, and the transpose of a Hermitian product has the conjugates of its operands.
template <bool TwoSided, class Space, class T, bool ALeft, bool BLeft>
void update_triangle(const Space& space, const char* label, T alpha, Matrix<const T, ALeft> a,
                     Matrix<const T, BLeft> b, T beta, const TriangleOf<T, false>& c) {
  a.conjugated = a.conjugated != c.hermitian;
  b.conjugated = b.conjugated != c.hermitian;
  update_triangle<TwoSided>(space, label, alpha, b, a, beta,
                            TriangleOf<T, true>{c.matrix.transposed(), !c.lower, c.hermitian});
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
  if (is_recording())
    return record_call(space, name, [=](std::string_view /*label*/) {
      rank_k_call<Hermitian>(space, name, triangle, alpha, beta, c, a, b...);
    });
  const ProfiledLaunch profiled(space, name);
  with_own_layout<C>(matrix_of<T>(c), [&]<bool Left>(const Matrix<T, Left>& out) {
    const TriangleOf<T, Left> result{out, triangle == blas::Triangle::Lower, Hermitian};
    with_own_layout<A>(matrix_of<const T>(a), [&](const auto& first) {
      if constexpr (sizeof...(B) == 0) {
        update_triangle<false>(space, name, alpha, first, first, beta, result);
      } else {
        with_own_layout<B...>(matrix_of<const T>(b...), [&](const auto& second) {
          update_triangle<true>(space, name, alpha, first, second, beta, result);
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
