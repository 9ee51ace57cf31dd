// Products with a symmetric or Hermitian matrix of which one triangle is stored: symv, hemv, symm and hemm.
#pragma once

#include "weft/blas/scratch_matrix.hpp"
#include "weft/blas/structure.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class T>
struct SymmetricMatrix {
  Matrix<const T, true> stored;
  bool lower;
  bool hermitian;

  WEFT_FORCE_INLINE T operator()(Index i, Index j) const {
    const bool mirrored = lower ? i < j : i > j;
    const T element = stored.value(mirrored ? j : i, mirrored ? i : j);
    return !hermitian ? element : i == j ? T{weft::real(element)} : mirrored ? weft::conj(element) : element;
  }

  SymmetricMatrix transposed() const {
    return {stored.transposed().template with_layout<true>(), !lower, hermitian};
  }
};

template <class Space, class T>
void run_symv(const Space& space, const char* label, SymmetricMatrix<T> a, const Matrix<const T, true>& x,
              const Update<T>& update) {
  if (x.rows == 0) return;
  if (update.alpha == T{0}) return scale_output(space, label, update.beta, update.out);
  if (!a.stored.leans_left()) {  // the same matrix, through its other triangle
    a = a.transposed();
    a.stored.conjugated = a.stored.conjugated != a.hermitian;
  }
  multiply_triangle(space, label,
                    TriangleAndVector<T, TriangleUse::symmetric>{a.stored, x, a.lower, false, a.hermitian},
                    update);
}

template <class T>
struct ExpandPanel {
  SymmetricMatrix<T> a;
  Matrix<T, true> panel;
  Point<2> corner;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const { panel(i, j) = a(corner[0] + i, corner[1] + j); }
};

// Writes out panels of a's columns in full, in the result's layout, and multiplies by each.
template <class Space, class T, bool BLeft, bool Left>
void run_symm(const Space& space, const char* label, T alpha, const SymmetricMatrix<T>& a,
              const Matrix<const T, BLeft>& b, T beta, const Matrix<T, Left>& c) {
  if (c.rows == 0 || c.columns == 0) return;
  if (alpha == T{0}) return scale_output(space, label, beta, c);
  const Index width = min(panel_width<Space, T>(c.rows), c.rows);
  const ScratchMatrix<Space, T, Left> room(space, c.rows, width);
  for (Index first = 0; first < c.rows; first += width) {
    const Interval depth{first, min(first + width, c.rows)};
    const Matrix<T, Left> panel = room.matrix().columns_in({0, depth.size()});
    const ExpandPanel<T> expand =
        Left ? ExpandPanel<T>{a, panel.template with_layout<true>(), {0, first}}
             : ExpandPanel<T>{a.transposed(), panel.transposed().template with_layout<true>(), {first, 0}};
    // In blocks, because half of the reads go across the contiguous dimension.
    const Point<2> block{Kernels<Space>::mirrored_block_rows, 16};
    launch_box(space, label,
               Box<2, true>{{}, {expand.panel.rows, expand.panel.columns}, block, least_parallel_elements},
               expand);
    multiply_matrices(space, label, alpha, panel.readonly(), b.rows_in(depth), first == 0 ? beta : T{1}, c);
  }
}

template <bool Hermitian, class Space, class A, class B, class C, class T = typename C::value_type>
void symmetric_call(const Space& space, const char* name, blas::Side side, blas::Triangle triangle, T alpha,
                    const A& a, const B& b, T beta, const C& c) {
  constexpr bool vector = ViewOfRank<C, 1>;
  const Named input = named(vector ? "x" : "B", view_of(b));
  const Named output = named(vector ? "y" : "C", c);
  check_square_factor(name, side, named("A", view_of(a)), output);
  for (int r = 0; r < output.place.shape.rank; ++r) check_extents(name, input, r, output, r);
  check_input(name, input, output);
  if (is_recording())
    return record_call(space, name, [=](std::string_view /*label*/) {
      symmetric_call<Hermitian>(space, name, side, triangle, alpha, a, b, beta, c);
    });
  const ProfiledLaunch profiled(space, name);
  const SymmetricMatrix<T> matrix{matrix_of<const T>(a).template with_layout<true>(),
                                  triangle == blas::Triangle::Lower, Hermitian};
  if constexpr (vector) {
    run_symv(space, name, matrix, matrix_of<const T>(b), Update<T>{alpha, beta, matrix_of<T>(c)});
  } else {
    with_own_layout<B>(matrix_of<const T>(b), [&](const auto& in) {
      with_own_layout<C>(matrix_of<T>(c), [&](const auto& out) {
        if (side == blas::Side::Left) return run_symm(space, name, alpha, matrix, in, beta, out);
        run_symm(space, name, alpha, matrix.transposed(), in.transposed(), beta, out.transposed());
      });
    });
  }
}

}  // namespace detail

namespace blas {

/// y = alpha A x + beta y for a symmetric A. Like the three below, it throws Error if the extents do not
/// match or the output overlaps an input.
template <ScalarOutput<1> Y, MatrixFor<Y> A, InputLike<Y> X, SpaceFor<Y> Space>
void symv(const Space& space, Triangle triangle, typename Y::value_type alpha, const A& a, const X& x,
          typename Y::value_type beta, const Y& y) {
  detail::symmetric_call<false>(space, "symv", Side::Left, triangle, alpha, a, x, beta, y);
}

template <ScalarOutput<1> Y, MatrixFor<Y> A, InputLike<Y> X>
void symv(Triangle triangle, typename Y::value_type alpha, const A& a, const X& x,
          typename Y::value_type beta, const Y& y) {
  blas::symv(typename Y::execution_space{}, triangle, alpha, a, x, beta, y);
}

/// The same for a Hermitian A. The imaginary parts of its diagonal count as zero.
template <ScalarOutput<1> Y, MatrixFor<Y> A, InputLike<Y> X, SpaceFor<Y> Space>
void hemv(const Space& space, Triangle triangle, typename Y::value_type alpha, const A& a, const X& x,
          typename Y::value_type beta, const Y& y) {
  detail::symmetric_call<true>(space, "hemv", Side::Left, triangle, alpha, a, x, beta, y);
}

template <ScalarOutput<1> Y, MatrixFor<Y> A, InputLike<Y> X>
void hemv(Triangle triangle, typename Y::value_type alpha, const A& a, const X& x,
          typename Y::value_type beta, const Y& y) {
  blas::hemv(typename Y::execution_space{}, triangle, alpha, a, x, beta, y);
}

/// C = alpha A B + beta C, or alpha B A + beta C, for a symmetric A.
template <ScalarOutput<2> C, MatrixFor<C> A, MatrixFor<C> B, SpaceFor<C> Space>
void symm(const Space& space, Side side, Triangle triangle, typename C::value_type alpha, const A& a,
          const B& b, typename C::value_type beta, const C& c) {
  detail::symmetric_call<false>(space, "symm", side, triangle, alpha, a, b, beta, c);
}

template <ScalarOutput<2> C, MatrixFor<C> A, MatrixFor<C> B>
void symm(Side side, Triangle triangle, typename C::value_type alpha, const A& a, const B& b,
          typename C::value_type beta, const C& c) {
  blas::symm(typename C::execution_space{}, side, triangle, alpha, a, b, beta, c);
}

/// The same for a Hermitian A.
template <ScalarOutput<2> C, MatrixFor<C> A, MatrixFor<C> B, SpaceFor<C> Space>
void hemm(const Space& space, Side side, Triangle triangle, typename C::value_type alpha, const A& a,
          const B& b, typename C::value_type beta, const C& c) {
  detail::symmetric_call<true>(space, "hemm", side, triangle, alpha, a, b, beta, c);
}

template <ScalarOutput<2> C, MatrixFor<C> A, MatrixFor<C> B>
void hemm(Side side, Triangle triangle, typename C::value_type alpha, const A& a, const B& b,
          typename C::value_type beta, const C& c) {
  blas::hemm(typename C::execution_space{}, side, triangle, alpha, a, b, beta, c);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
