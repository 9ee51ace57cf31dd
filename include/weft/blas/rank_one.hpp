// Updates of a matrix by products of vectors: ger, gerc, syr, her, syr2 and her2.
#pragma once

#include "weft/blas/matrix_loop.hpp"
#include "weft/blas/rank_k.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class T>
struct OuterProduct {
  T alpha;
  Matrix<const T, true> x;
  Matrix<const T, true> y;
  bool scales_x = false;  // in the fixed order, alpha stays with its vector

  WEFT_FORCE_INLINE T operator()(Index i, Index j) const {
    if (strict_fp && scales_x) return alpha * x.value(i, 0) * y.value(j, 0);
    return x.value(i, 0) * (alpha * y.value(j, 0));
  }
  OuterProduct transposed() const { return {alpha, y, x, !scales_x}; }
};

// alpha x yᵀ, or alpha x yᴴ.
template <class T, class X, class Y>
OuterProduct<T> outer_product(T alpha, const X& x, const Y& y, bool conjugates) {
  OuterProduct<T> product{alpha, matrix_of<const T>(x), matrix_of<const T>(y)};
  product.y.conjugated = conjugates;
  return product;
}

template <class T>
struct AddOuterProduct {
  OuterProduct<T> term;
  Matrix<T, true> a;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const { a(i, j) += term(i, j); }
};

template <class T, bool Both>
struct AddToTriangle {
  OuterProduct<T> first;
  OuterProduct<T> second;
  TriangleOf<T, true> a;

  WEFT_FORCE_INLINE void operator()(Index i, Index column) const {
    // Long and short columns alternate, so that threads get equal work.
    const Index j = column % 2 == 0 ? column / 2 : a.matrix.columns - 1 - column / 2;
    if (a.holds(i, j)) a.update(i, j, Both ? first(i, j) + second(i, j) : first(i, j), T{1});
  }
};

template <class Space, class T>
void add_outer_product(const Space& space, const char* label, const OuterProduct<T>& term,
                       const Matrix<T, true>& a) {
  const bool transposes = !a.leans_left();
  const AddOuterProduct<T> kernel{transposes ? term.transposed() : term,
                                  transposes ? a.transposed().template with_layout<true>() : a};
  launch_matrix(space, label, kernel.a.rows, kernel.a.columns, kernel);
}

inline void check_ger(const char* operation, const Named& x, const Named& y, const Named& a) {
  check_extents(operation, x, 0, a, 0);
  check_extents(operation, y, 0, a, 1);
  check_writable(operation, a);
  check_input(operation, x, a);
  check_input(operation, y, a);
}

template <class Space, class X, class Y, class A, class T = typename A::value_type>
void ger_call(const Space& space, const char* name, bool conjugates, T alpha, const X& x, const Y& y,
              const A& a) {
  check_ger(name, named("x", x), named("y", y), named("A", a));
  if (alpha == T{0}) return;
  if (is_recording())
    return record_call(
        space, name, [=](std::string_view /*label*/) { ger_call(space, name, conjugates, alpha, x, y, a); });
  const ProfiledLaunch profiled(space, name);
  add_outer_product(space, name, outer_product(alpha, x, y, conjugates),
                    matrix_of<T>(a).template with_layout<true>());
}

template <bool Both, class Space, class X, class Y, class A>
void syr_call(const Space& space, const char* name, bool hermitian, blas::Triangle triangle,
              typename A::value_type alpha, const X& x, const Y& y, const A& a) {
  using T = typename A::value_type;
  check_rank_update(name, named("x", x), named("y", y), named("A", a));
  if (alpha == T{0}) return;
  if (is_recording())
    return record_call(space, name, [=](std::string_view /*label*/) {
      syr_call<Both>(space, name, hermitian, triangle, alpha, x, y, a);
    });
  const ProfiledLaunch profiled(space, name);
  const auto matrix = matrix_of<T>(a).template with_layout<true>();
  AddToTriangle<T, Both> kernel{outer_product(alpha, x, y, hermitian),
                                outer_product(hermitian ? weft::conj(alpha) : alpha, y, x, hermitian),
                                {matrix, triangle == blas::Triangle::Lower, hermitian}};
  if (!matrix.leans_left()) {
    kernel = {kernel.first.transposed(),
              kernel.second.transposed(),
              {matrix.transposed().template with_layout<true>(), !kernel.a.lower, hermitian}};
  }
  launch_matrix(space, name, matrix.rows, matrix.rows, kernel);
}

}  // namespace detail

namespace blas {

/// A += alpha x yᵀ. Like all below, it throws Error if the extents do not match or A overlaps a vector.
template <ScalarOutput<2> A, VectorFor<A> X, VectorFor<A> Y, SpaceFor<A> Space>
void ger(const Space& space, typename A::value_type alpha, const X& x, const Y& y, const A& a) {
  detail::ger_call(space, "ger", false, alpha, x, y, a);
}

template <ScalarOutput<2> A, VectorFor<A> X, VectorFor<A> Y>
void ger(typename A::value_type alpha, const X& x, const Y& y, const A& a) {
  blas::ger(typename A::execution_space{}, alpha, x, y, a);
}

/// A += alpha x yᴴ.
template <ScalarOutput<2> A, VectorFor<A> X, VectorFor<A> Y, SpaceFor<A> Space>
void gerc(const Space& space, typename A::value_type alpha, const X& x, const Y& y, const A& a) {
  detail::ger_call(space, "gerc", true, alpha, x, y, a);
}

template <ScalarOutput<2> A, VectorFor<A> X, VectorFor<A> Y>
void gerc(typename A::value_type alpha, const X& x, const Y& y, const A& a) {
  blas::gerc(typename A::execution_space{}, alpha, x, y, a);
}

/// One triangle of A += alpha x xᵀ.
template <ScalarOutput<2> A, VectorFor<A> X, SpaceFor<A> Space>
void syr(const Space& space, Triangle triangle, typename A::value_type alpha, const X& x, const A& a) {
  detail::syr_call<false>(space, "syr", false, triangle, alpha, x, x, a);
}

template <ScalarOutput<2> A, VectorFor<A> X>
void syr(Triangle triangle, typename A::value_type alpha, const X& x, const A& a) {
  blas::syr(typename A::execution_space{}, triangle, alpha, x, a);
}

/// One triangle of A += alpha x xᴴ, with a real alpha. The diagonal comes out real.
template <ScalarOutput<2> A, VectorFor<A> X, SpaceFor<A> Space>
void her(const Space& space, Triangle triangle, detail::RealIn<A> alpha, const X& x, const A& a) {
  detail::syr_call<false>(space, "her", true, triangle, alpha, x, x, a);
}

template <ScalarOutput<2> A, VectorFor<A> X>
void her(Triangle triangle, detail::RealIn<A> alpha, const X& x, const A& a) {
  blas::her(typename A::execution_space{}, triangle, alpha, x, a);
}

/// One triangle of A += alpha x yᵀ + alpha y xᵀ.
template <ScalarOutput<2> A, VectorFor<A> X, VectorFor<A> Y, SpaceFor<A> Space>
void syr2(const Space& space, Triangle triangle, typename A::value_type alpha, const X& x, const Y& y,
          const A& a) {
  detail::syr_call<true>(space, "syr2", false, triangle, alpha, x, y, a);
}

template <ScalarOutput<2> A, VectorFor<A> X, VectorFor<A> Y>
void syr2(Triangle triangle, typename A::value_type alpha, const X& x, const Y& y, const A& a) {
  blas::syr2(typename A::execution_space{}, triangle, alpha, x, y, a);
}

/// One triangle of A += alpha x yᴴ + conj(alpha) y xᴴ. The diagonal comes out real.
template <ScalarOutput<2> A, VectorFor<A> X, VectorFor<A> Y, SpaceFor<A> Space>
void her2(const Space& space, Triangle triangle, typename A::value_type alpha, const X& x, const Y& y,
          const A& a) {
  detail::syr_call<true>(space, "her2", true, triangle, alpha, x, y, a);
}

template <ScalarOutput<2> A, VectorFor<A> X, VectorFor<A> Y>
void her2(Triangle triangle, typename A::value_type alpha, const X& x, const Y& y, const A& a) {
  blas::her2(typename A::execution_space{}, triangle, alpha, x, y, a);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
