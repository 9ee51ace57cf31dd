// Products and solves with a triangular matrix: trmv, trsv, trmm and trsm.
#pragma once

#include "weft/blas/scratch_matrix.hpp"
#include "weft/blas/structure.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// Works on b from the left.
template <class Space, class T, bool ALeft>
struct TriangularMatrix {
  const Space& space;
  const char* label;
  Matrix<const T, ALeft> a;
  bool lower;
  bool unit;

  // The block between the two halves of some rows, which are cut at a multiple of `edge`.
  DiagonalBlocks corner_of(Interval rows, Index edge) const {
    const Index middle = rows.begin + round_up(rows.size() / 2, edge);
    return DiagonalBlocks::between(lower, {rows.begin, middle}, {middle, rows.end});
  }

  // Solves for the half that depends on nothing else, takes it out of the other, and solves for that.
  // It tells both steps whether they are the first to change their rows.
  template <class SolveSmall, class TakeOut>
  void solve_by_halves(Interval rows, Index edge, bool first, const SolveSmall& solve_small,
                       const TakeOut& take_out) const {
    if (rows.size() <= edge) return solve_small(rows, first);
    const DiagonalBlocks corner = corner_of(rows, edge);
    solve_by_halves(corner.columns, edge, first, solve_small, take_out);
    take_out(corner, first);
    solve_by_halves(corner.rows, edge, false, solve_small, take_out);
  }

  template <bool Left>
  void solve(T alpha, const Matrix<T, Left>& b) const {
    solve_by_halves(
        {0, a.rows}, Kernels<Space>::template triangle_size<T>(b.columns), true,
        [&](Interval rows, bool first) {
          Kernels<Space>::template triangles<true>(space, label, triangles(first ? alpha : T{1}, b, rows));
        },
        [&](const DiagonalBlocks& corner, bool first) {
          multiply_matrices(space, label, T{-1}, a.block(corner.rows, corner.columns),
                            b.rows_in(corner.columns).readonly(), first ? alpha : T{1},
                            b.rows_in(corner.rows));
        });
  }

  void solve_vector(const Matrix<T, true>& x) const {
    solve_by_halves(
        {0, a.rows}, Kernels<Space>::longest_vector_solve, true,
        [&](Interval rows, bool /*first*/) {
          Kernels<Space>::vector_solve(space, label, triangles(T{1}, x, rows));
        },
        [&](const DiagonalBlocks& corner, bool /*first*/) {
          run_gemv(space, label, a.block(corner.rows, corner.columns), x.rows_in(corner.columns).readonly(),
                   Update<T>{T{-1}, T{1}, x.rows_in(corner.rows)});
        });
  }

  void multiply_vector(const Matrix<T, true>& x) const {
    const Update<T> overwrite{T{1}, T{0}, x};
    if constexpr (ALeft) {
      const TriangleAndVector<T, TriangleUse::as_stored> job{a, x.readonly(), lower, unit, false};
      multiply_triangle(space, label, job, overwrite);
    } else {
      const TriangleAndVector<T, TriangleUse::transposed> job{a.transposed(), x.readonly(), !lower, unit,
                                                              false};
      multiply_triangle(space, label, job, overwrite);
    }
  }

  // The half that nothing else reads comes first. Each step waits for the last, but nothing is copied.
  template <bool Left>
  void multiply_by_halves(T alpha, const Matrix<T, Left>& b, Interval rows) const {
    const Index edge = Kernels<Space>::template triangle_size<T>(b.columns);
    if (rows.size() <= edge)
      return Kernels<Space>::template triangles<false>(space, label, triangles(alpha, b, rows));
    const DiagonalBlocks corner = corner_of(rows, edge);
    multiply_by_halves(alpha, b, corner.rows);
    multiply_matrices(space, label, alpha, a.block(corner.rows, corner.columns),
                      b.rows_in(corner.columns).readonly(), T{1}, b.rows_in(corner.rows));
    multiply_by_halves(alpha, b, corner.columns);
  }

  // With a copy of b to read, the blocks do not wait for each other.
  template <bool Left>
  void multiply(T alpha, const Matrix<T, Left>& b) const {
    const Index width = panel_width<Space, T>(b.rows);
    for (Index first = 0; first < b.columns; first += width) {
      const Matrix<T, Left> panel = b.columns_in({first, min(first + width, b.columns)});
      const Index edge = Kernels<Space>::template triangle_size<T>(panel.columns);
      const ScratchMatrix<Space, T, Left> old(space, a.rows > edge ? a.rows : 0, panel.columns);
      copy_matrix(space, old.matrix(), panel.readonly());
      Kernels<Space>::template triangles<false>(space, label, triangles(alpha, panel, {0, a.rows}));
      for_each_off_diagonal(a.rows, edge, lower, [&](const DiagonalBlocks& blocks) {
        const Matrix<const T, Left> from = old.matrix().readonly();
        multiply_matrices(
            space, label, alpha, a.block(blocks.rows, blocks.columns), from.rows_in(blocks.columns), T{1},
            panel.rows_in(blocks.rows),
            {blocks.count, blocks.step_in(a), blocks.step * from.row_stride, blocks.step * panel.row_stride});
      });
    }
  }

  template <bool Left>
  Triangles<T> triangles(T alpha, const Matrix<T, Left>& b, Interval rows) const {
    return {a.block(rows, rows).template with_layout<true>(), b.rows_in(rows).template with_layout<true>(),
            alpha, lower, unit};
  }
};

template <bool Solves, bool Vector, class Space, class T, bool ALeft, bool Left>
void run_triangular(const Space& space, const char* label, const Matrix<const T, ALeft>& a, bool lower,
                    bool unit, T alpha, const Matrix<T, Left>& b) {
  if (b.rows == 0 || b.columns == 0) return;
  if (alpha == T{0}) return scale_output(space, label, T{0}, b);
  const TriangularMatrix<Space, T, ALeft> matrix{space, label, a, lower, unit};
  if constexpr (Vector && Solves) {
    matrix.solve_vector(b);
  } else if constexpr (Vector) {
    matrix.multiply_vector(b);
  } else if constexpr (Solves) {
    matrix.solve(alpha, b);
  } else if (b.columns >= Kernels<Space>::least_uncopied_trmm_columns) {
    matrix.multiply_by_halves(alpha, b, {0, b.rows});
  } else {
    matrix.multiply(alpha, b);
  }
}

template <bool Solves, class Space, class A, class B>
void triangular_call(const Space& space, const char* name, blas::Side side, blas::Triangle triangle,
                     blas::Diagonal diagonal, typename B::value_type alpha, const A& a, const B& b) {
  using T = typename B::value_type;
  constexpr bool vector = ViewOfRank<B, 1>;
  check_square_factor(name, side, named("A", view_of(a)), named(vector ? "x" : "B", b));
  if (is_recording())
    return record_call(space, name, [=](std::string_view /*label*/) {
      triangular_call<Solves>(space, name, side, triangle, diagonal, alpha, a, b);
    });
  const ProfiledLaunch profiled(space, name);
  const bool lower = triangle == blas::Triangle::Lower;
  const bool unit = diagonal == blas::Diagonal::Unit;
  with_own_layout<A>(matrix_of<const T>(a), [&](const auto& matrix) {
    if constexpr (vector) {
      run_triangular<Solves, true>(space, name, matrix, lower, unit, alpha, matrix_of<T>(b));
    } else {
      with_own_layout<B>(matrix_of<T>(b), [&](const auto& out) {
        if (side == blas::Side::Left)
          return run_triangular<Solves, false>(space, name, matrix, lower, unit, alpha, out);
        run_triangular<Solves, false>(space, name, matrix.transposed(), !lower, unit, alpha,
                                      out.transposed());
      });
    }
  });
}

}  // namespace detail

namespace blas {

/// x = A x. Like the three below, it throws Error if the extents do not match or the output overlaps A.
template <ScalarOutput<1> X, MatrixFor<X> A, SpaceFor<X> Space>
void trmv(const Space& space, Triangle triangle, Diagonal diagonal, const A& a, const X& x) {
  detail::triangular_call<false>(space, "trmv", Side::Left, triangle, diagonal, 1, a, x);
}

template <ScalarOutput<1> X, MatrixFor<X> A>
void trmv(Triangle triangle, Diagonal diagonal, const A& a, const X& x) {
  blas::trmv(typename X::execution_space{}, triangle, diagonal, a, x);
}

/// x = A⁻¹ x. A zero on the diagonal gives infinities or NaN.
template <ScalarOutput<1> X, MatrixFor<X> A, SpaceFor<X> Space>
void trsv(const Space& space, Triangle triangle, Diagonal diagonal, const A& a, const X& x) {
  detail::triangular_call<true>(space, "trsv", Side::Left, triangle, diagonal, 1, a, x);
}

template <ScalarOutput<1> X, MatrixFor<X> A>
void trsv(Triangle triangle, Diagonal diagonal, const A& a, const X& x) {
  blas::trsv(typename X::execution_space{}, triangle, diagonal, a, x);
}

/// B = alpha A B, or alpha B A.
template <ScalarOutput<2> B, MatrixFor<B> A, SpaceFor<B> Space>
void trmm(const Space& space, Side side, Triangle triangle, Diagonal diagonal, typename B::value_type alpha,
          const A& a, const B& b) {
  detail::triangular_call<false>(space, "trmm", side, triangle, diagonal, alpha, a, b);
}

template <ScalarOutput<2> B, MatrixFor<B> A>
void trmm(Side side, Triangle triangle, Diagonal diagonal, typename B::value_type alpha, const A& a,
          const B& b) {
  blas::trmm(typename B::execution_space{}, side, triangle, diagonal, alpha, a, b);
}

/// B = alpha A⁻¹ B, or alpha B A⁻¹, by substitution. A zero on the diagonal gives infinities or NaN.
template <ScalarOutput<2> B, MatrixFor<B> A, SpaceFor<B> Space>
void trsm(const Space& space, Side side, Triangle triangle, Diagonal diagonal, typename B::value_type alpha,
          const A& a, const B& b) {
  detail::triangular_call<true>(space, "trsm", side, triangle, diagonal, alpha, a, b);
}

template <ScalarOutput<2> B, MatrixFor<B> A>
void trsm(Side side, Triangle triangle, Diagonal diagonal, typename B::value_type alpha, const A& a,
          const B& b) {
  blas::trsm(typename B::execution_space{}, side, triangle, diagonal, alpha, a, b);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
