// Least-squares fits of any shape and rank, through the singular value decomposition.
#pragma once

#include <optional>

#include "weft/linalg/svd.hpp"

namespace WEFT_NAMESPACE {

/// As the last argument of `least_squares`, asks for the shortest x among those that fit best.
struct LeastNorm {
  /// Singular values up to this times the largest count as zero. The default is ε max(m, n).
  std::optional<double> rcond = std::nullopt;
};

namespace detail {

template <class T>
struct DivideRows {
  Columns<T> a;
  const Real<T>* divisors;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const { a(i, j) /= divisors[i]; }
};

// x = V S⁻¹ Uᴴ b, over the singular values that count.
template <class Space, class T>
void fit_least_norm(const Space& space, const char* label, const Columns<const T>& a, Real<T> scale,
                    double rcond, const Columns<const T>& b, const Columns<T>& x) {
  using R = Real<T>;
  const Index k = min(a.rows, a.columns);
  const ScratchMatrix<Space, T> u(space, a.rows, k);
  const ScratchMatrix<Space, T, false> vh(space, k, a.columns);
  const std::vector<double> values =
      decompose(space, label, a, scale, u.matrix(), vh.matrix().template with_layout<true>());
  const Index rank = std::count_if(values.begin(), values.end(), [&](double value) {
    return static_cast<R>(value) > 0 && value > rcond * values[0];
  });
  SharedList<Space, R> numbers(space, rank + a.columns);
  for (Index i = 0; i < rank + a.columns; ++i)
    numbers[i] = i < rank ? static_cast<R>(values.data()[i]) : scale;
  numbers.send();
  const ScratchMatrix<Space, T> sides(space, b.rows, b.columns);
  const ScratchMatrix<Space, R> side_scales(space, b.columns, 1);
  const ScratchMatrix<Space, T> weights(space, rank, b.columns);
  const ScratchMatrix<Space, T> scaled(space, x.rows, x.columns);
  Columns<const T> v = vh.matrix().rows_in({0, rank}).readonly().adjoint();
  copy_matrix(space, sides.matrix(), b);
  scale_columns(space, label, sides.matrix(), side_scales.matrix().data, highest_right_side<R>);
  multiply_matrices(space, label, T{1}, u.matrix().columns_in({0, rank}).readonly().adjoint(),
                    sides.matrix().readonly(), T{0}, weights.matrix());
  launch_matrix(space, label, rank, b.columns, DivideRows<T>{weights.matrix(), numbers.in_kernels()});
  multiply_matrices(space, label, T{1}, v, weights.matrix().readonly(), T{0}, scaled.matrix());
  launch_matrix(
      space, label, x.rows, x.columns,
      Unscale<T>{x, scaled.matrix().readonly(), numbers.in_kernels() + rank, side_scales.matrix().data});
  space.fence(label);
}

namespace qualified_only {

/// A new view of the shortest x that minimises ‖A x - b‖, for an A of any shape and rank. It waits, and
/// throws Error if A or b is not finite.
template <DenseMatrix A, blas::SpaceFor<A> Space, SidesFor<A> B>
auto least_squares(const Space& space, const A& a, const B& b, const LeastNorm& options) {
  using T = DenseElement<A>;
  constexpr const char* label = "least_squares";
  const Named name = named("A", view_of(a));
  const auto matrix = as_columns<const T>(a);
  const auto sides = as_columns<const T>(b);
  const double rcond = options.rcond.value_or(double{std::numeric_limits<Real<T>>::epsilon()} *
                                              static_cast<double>(max(matrix.rows, matrix.columns)));
  if (!has_finite_parts(rcond) || rcond < 0)
    throw_error(Message() << label << ": rcond must be finite and not negative");
  check_extents(label, name, 0, named("b", b), 0);
  check_readable(label, name);
  check_readable(label, named("b", b));
  const ProfiledLaunch profiled(space, label);
  const Real<T> scale = scale_for(check_finite(space, label, name, matrix), 0, 0);
  check_finite(space, label, named("b", b), sides);
  const auto x = new_result<T, B::rank.value, DenseMemory<A>>(space, "x", matrix.columns, sides.columns);
  fit_least_norm(space, label, matrix, scale, rcond, sides, as_columns<T>(x));
  return x;
}

template <DenseMatrix A, SidesFor<A> B>
auto least_squares(const A& a, const B& b, const LeastNorm& options) {
  return qualified_only::least_squares(DenseSpace<A>{}, a, b, options);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
