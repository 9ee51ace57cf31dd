// The product of two matrices.
#pragma once

#include "weft/blas/scale_output.hpp"
#include "weft/blas/split_product.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// GEMM, for every back end: a kernel on the tile interface. Scalar is T, or a Factor.
template <class T, bool ALeft, bool BLeft, class Scalar = T, class Operand = T, class Result = T>
struct Gemm {
  static constexpr bool is_library_kernel = true;

  Scalar alpha;
  Matrix<const Operand, ALeft> a;
  Matrix<const Operand, BLeft> b;
  Scalar beta;
  Matrix<Result, true> c;
  Batches batches;

  template <AnyTile Tile>
  WEFT_FORCE_INLINE void operator()(Tile& tile) const {
    const Index k = tile.batch();
    if (std::is_same_v<Scalar, T> || value_of(alpha) != T{0})
      tile.add_product(a.moved_by(k * batches.a_step), b.moved_by(k * batches.b_step));
    tile.store(c.moved_by(k * batches.out_step), value_of(alpha), value_of(beta));
  }
};

// out = alpha a b + beta out.
template <class Space, class Scalar, class Operand, class Result, bool ALeft, bool BLeft, bool Left>
void multiply_matrices(const Space& space, std::string_view label, Scalar alpha,
                       const Matrix<const Operand, ALeft>& a, const Matrix<const Operand, BLeft>& b,
                       Scalar beta, const Matrix<Result, Left>& out, const Batches& batches = {}) {
  using T = SumType<Result>;
  constexpr bool any_layout = Kernels<Space>::tiles_read_any_layout;
  if constexpr (!Left) {  // Cᵀ = Bᵀ Aᵀ
    multiply_matrices(space, label, alpha, b.transposed(), a.transposed(), beta, out.transposed(),
                      batches.transposed());
  } else if constexpr (any_layout && !(ALeft && BLeft)) {
    multiply_matrices(space, label, alpha, a.template with_layout<true>(), b.template with_layout<true>(),
                      beta, out, batches);
  } else if (a.columns > 0 && !is_known_to_be(alpha, T{0})) {
    const TilePolicy<T, Space, LayoutLeft, SplitK, Operands<Operand>> policy(space, a.rows, b.columns,
                                                                             a.columns);
    const auto launch = [&](const auto& left, const auto& right) WEFT_DETAIL_INLINED {
      weft::parallel_for(
          label, policy.with_batches(batches.count),
          Gemm<T, ALeft, BLeft, Scalar, Operand, Result>{alpha, left, right, beta, out, batches});
    };
    if constexpr (ShortReal<Operand> && Kernels<Space>::aligns_halves) {
      const bool may_copy = batches.count == 1 && min(a.rows, b.columns) >= 32 && a.columns >= 256;
      launch(AlignedOperand(space, a, may_copy).matrix(), AlignedOperand(space, b, may_copy).matrix());
    } else {
      launch(a, b);
    }
  } else {
    scale_output(space, label, beta, out, batches);
  }
}

// Calls use(a, b, c) with the matrices of operands of the types A, B and C, each in its own layout.
template <class A, class B, class C, class MatrixA, class MatrixB, class MatrixC, class Use>
void with_own_layouts(const MatrixA& a, const MatrixB& b, const MatrixC& c, const Use& use) {
  with_own_layout<A>(a, [&](const auto& left) {
    with_own_layout<B>(b, [&](const auto& right) {
      with_own_layout<C>(c, [&](const auto& out) { use(left, right, out); });
    });
  });
}

template <class A, class B, class C, class Space, class Scalar, class MatrixA, class MatrixB, class MatrixC>
void multiply_in_own_layouts(const Space& space, std::string_view label, Scalar alpha, const MatrixA& a,
                             const MatrixB& b, Scalar beta, const MatrixC& c, const Batches& batches = {}) {
  with_own_layouts<A, B, C>(a, b, c, [&](const auto& left, const auto& right, const auto& out) {
    multiply_matrices(space, label, alpha, left, right, beta, out, batches);
  });
}

// A quick test that the usual operands pass. Only the others need the exact checks, which cost as much as an
// 8×8 product.
template <class A, class B, class C>
bool passes_quick_check(const A& a, const B& b, const C& c) {
  return a.columns == b.rows && a.rows == c.rows && b.columns == c.columns && plainly_writable(c) &&
         plainly_apart(a, c) && plainly_apart(b, c);
}

inline void check_gemm(const Named& a, const Named& b, const Named& c) {
  check_extents("gemm", a, 1, b, 0);
  check_extents("gemm", a, 0, c, 0);
  check_extents("gemm", b, 1, c, 1);
  check_writable("gemm", c);
  check_input("gemm", a, c);
  check_input("gemm", b, c);
}

}  // namespace detail

namespace blas {

/// The matrices of a `gemm`, in one memory space. They have one element type, or A and B both hold half or
/// both bfloat16, and C holds the same or float.
template <class A, class B, class C>
concept GemmOperands = ViewOfRank<C, 2> && WritableView<C> && TileOperand<typename C::value_type> &&
                       MatrixOperand<A, typename B::non_const_value_type> &&
                       MatrixOperand<B, typename A::non_const_value_type> &&
                       (std::is_same_v<typename A::non_const_value_type, typename C::value_type> ||
                        (detail::ShortReal<typename A::non_const_value_type> &&
                         std::is_same_v<typename C::value_type, float>)) &&
                       std::is_same_v<typename A::memory_space, typename C::memory_space> &&
                       std::is_same_v<typename B::memory_space, typename C::memory_space>;

/// C = alpha A B + beta C, in order on `space`. C is not read if beta is 0, nor A and B if alpha is. Halves
/// are summed in float, and their factors are floats. Throws Error if the extents do not match or C overlaps
/// A or B.
template <class C, class A, class B, SpaceFor<C> Space>
  requires GemmOperands<A, B, C>
void gemm(const Space& space, detail::ProductFactor<C> alpha, const A& a, const B& b,
          detail::ProductFactor<C> beta, const C& c) {
  using T = detail::SumType<typename C::value_type>;
  const auto left = detail::matrix_of<const typename A::non_const_value_type>(a);
  const auto right = detail::matrix_of<const typename B::non_const_value_type>(b);
  const auto out = detail::matrix_of<typename C::value_type>(c);
  if (!detail::passes_quick_check(left, right, out)) {
    detail::check_gemm(detail::named("A", detail::view_of(a)), detail::named("B", detail::view_of(b)),
                       detail::named("C", c));
  }
  if (detail::is_recording())
    return detail::record_call(space, "gemm",
                               [=](std::string_view /*label*/) { blas::gemm(space, alpha, a, b, beta, c); });
  const detail::ProfiledLaunch profiled(space, "gemm");
  detail::multiply_in_own_layouts<A, B, C>(space, "gemm", T{alpha}, left, right, T{beta}, out);
}

/// The same on the default instance of C's execution space.
template <class C, class A, class B>
  requires GemmOperands<A, B, C>
void gemm(detail::ProductFactor<C> alpha, const A& a, const B& b, detail::ProductFactor<C> beta, const C& c) {
  blas::gemm(typename C::execution_space{}, alpha, a, b, beta, c);
}

/// The same with alpha, beta or both in a rank-0 view, which is read in order on `space`.
template <class C, class A, class B, SpaceFor<C> Space, class Alpha, class Beta>
  requires GemmOperands<A, B, C> && ScalarViewsFor<Alpha, Beta, C, detail::SumType<typename C::value_type>>
void gemm(const Space& space, const Alpha& alpha, const A& a, const B& b, const Beta& beta, const C& c) {
  using T = detail::SumType<typename C::value_type>;
  using Operand = const typename A::non_const_value_type;
  const detail::Named output = detail::named("C", c);
  detail::check_gemm(detail::named("A", detail::view_of(a)), detail::named("B", detail::view_of(b)), output);
  const auto first = detail::checked_factor<T>("gemm", "alpha", alpha, output);
  const auto second = detail::checked_factor<T>("gemm", "beta", beta, output);
  if (detail::is_recording())
    return detail::record_call(space, "gemm",
                               [=](std::string_view /*label*/) { blas::gemm(space, alpha, a, b, beta, c); });
  const detail::ProfiledLaunch profiled(space, "gemm");
  detail::multiply_in_own_layouts<A, B, C>(space, "gemm", first, detail::matrix_of<Operand>(a),
                                           detail::matrix_of<Operand>(b), second,
                                           detail::matrix_of<typename C::value_type>(c));
}

template <class C, class A, class B, class Alpha, class Beta>
  requires GemmOperands<A, B, C> && ScalarViewsFor<Alpha, Beta, C, detail::SumType<typename C::value_type>>
void gemm(const Alpha& alpha, const A& a, const B& b, const Beta& beta, const C& c) {
  blas::gemm(typename C::execution_space{}, alpha, a, b, beta, c);
}

/// The type of `split_floats`.
struct SplitFloats {
  explicit SplitFloats() = default;
};

/// As the last argument of `gemm`, lets a GPU split each float into two halves, for its fastest tensor cores.
inline constexpr SplitFloats split_floats{};

/// The same for floats, which are split if the hardware and the shape gain by that. The result is then as
/// accurate as sums in float, where the default on such a GPU sums in double.
template <Output<2> C, MatrixFor<C> A, MatrixFor<C> B, SpaceFor<C> Space>
  requires std::is_same_v<typename C::value_type, float>
void gemm(const Space& space, float alpha, const A& a, const B& b, float beta, const C& c,
          [[maybe_unused]] SplitFloats mode) {
  if constexpr (detail::Kernels<Space>::splits_floats) {
    const auto left = detail::matrix_of<const float>(a);
    const auto right = detail::matrix_of<const float>(b);
    if (alpha != 0 &&
        detail::Kernels<Space>::gains_by_splitting(detail::Tiles{left.rows, right.columns, left.columns})) {
      detail::check_gemm(detail::named("A", detail::view_of(a)), detail::named("B", detail::view_of(b)),
                         detail::named("C", c));
      if (detail::is_recording())
        return detail::record_call(space, "gemm", [=](std::string_view /*label*/) {
          blas::gemm(space, alpha, a, b, beta, c, mode);
        });
      const detail::ProfiledLaunch profiled(space, "gemm");
      return detail::with_own_layouts<A, B, C>(left, right, detail::matrix_of<float>(c),
                                               [&](const auto& first, const auto& second, const auto& out) {
                                                 detail::multiply_split(space, "gemm", alpha, first, second,
                                                                        beta, out);
                                               });
    }
  }
  blas::gemm(space, alpha, a, b, beta, c);
}

template <Output<2> C, MatrixFor<C> A, MatrixFor<C> B>
  requires std::is_same_v<typename C::value_type, float>
void gemm(float alpha, const A& a, const B& b, float beta, const C& c, SplitFloats mode) {
  blas::gemm(typename C::execution_space{}, alpha, a, b, beta, c, mode);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
