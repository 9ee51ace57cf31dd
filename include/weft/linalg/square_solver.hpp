// What LU and Cholesky share: the checks of their arguments, and the forms of a solve.
#pragma once

#include <optional>

#include "weft/blas/structure.hpp"
#include "weft/linalg/condition.hpp"
#include "weft/linalg/determinant.hpp"
#include "weft/linalg/lost_pivots.hpp"

namespace WEFT_NAMESPACE {

/// The members that LU and Cholesky have in common. `Derived` is one of those.
template <class Derived, blas::Scalar T, ExecutionSpace Space, MemorySpace Memory>
class SquareSolver {
 public:
  /// A new view of the x with A x = b, for a vector b or each column of a matrix. Throws Error unless b has
  /// as many rows as A. With the option `check`, it also waits, and throws Error if b is not finite.
  template <detail::ColumnsOf<T, Memory> B>
  auto solve(const B& b) const {
    return solved("solve", false, b);
  }

  /// b = A⁻¹ b. It does not wait, and a Graph can record it.
  template <detail::ColumnsOf<T, Memory> B>
    requires WritableView<B>
  void solve_in_place(const B& b) const {
    const detail::Named output = detail::named("b", b);
    detail::check_extents("solve_in_place", named_a(), 0, output, 0);
    detail::check_writable("solve_in_place", output);
    detail::check_input("solve_in_place", named_a(), output);
    if (detail::is_recording()) {
      return detail::record_call(space_, "solve_in_place", [kept = derived(), b](std::string_view /*label*/) {
        kept.solve_in_place(b);
      });
    }
    const detail::ProfiledLaunch profiled(space_, "solve_in_place");
    derived().apply_inverse("solve_in_place", false, detail::as_columns<T>(b));
  }

  /// A new view of A⁻¹.
  detail::ResultView<T, 2, Memory> inverse() const {
    const detail::ProfiledLaunch profiled(space_, "inverse");
    const auto x = detail::new_result<T, 2, Memory>(space_, "inverse", size(), size());
    const auto out = detail::as_columns<T>(x);
    detail::launch_matrix(
        space_, "inverse", size(), size(),
        detail::SetIdentity<T>{out.leans_left() ? out : detail::transposed_columns(out), 0});
    derived().apply_inverse("inverse", false, out);
    return x;
  }

  /// The determinant, which overflows or underflows only if its value does. It waits.
  T det() const { return derived().product_of_pivots().value(); }

  /// The determinant's sign and logarithm, which stay in range. It waits.
  SignAndLog<T> slogdet() const { return derived().product_of_pivots().sign_and_log(); }

  /// An estimate of 1 / (‖A‖₁ ‖A⁻¹‖₁), from a few products and solves. It waits.
  detail::Real<T> rcond() const {
    const detail::ProfiledLaunch profiled(space_, "rcond");
    return detail::estimate_rcond<T>(
        space_, "rcond", size(), derived().largest_pivot(),
        [&](bool adjoint, const detail::Columns<T>& x) { derived().apply_matrix("rcond", adjoint, x); },
        [&](bool adjoint, const detail::Columns<T>& x) { derived().apply_inverse("rcond", adjoint, x); });
  }

 private:
  friend Derived;
  using Factors = View<T**, LayoutStride, Memory>;

  SquareSolver(const Space& space, const char* operation, const detail::Named& a,
               const FactorOptions& options)
      : space_(space), label_(a.label == nullptr ? "" : a.label), options_(options) {
    detail::check_square(operation, a);
    detail::check_readable(operation, a);
  }

  const Derived& derived() const { return static_cast<const Derived&>(*this); }
  Index size() const { return static_cast<Index>(factors_.extent(0)); }
  detail::Columns<const T> stored() const { return detail::as_columns<const T>(factors_); }

  detail::Named named_a() const {
    detail::Named a = detail::named("A", factors_);
    a.label = label_.c_str();
    return a;
  }

  template <class B>
  auto solved(const char* operation, bool adjoint, const B& b) const {
    detail::check_extents(operation, named_a(), 0, detail::named("b", b), 0);
    detail::check_readable(operation, detail::named("b", b));
    const detail::ProfiledLaunch profiled(space_, operation);
    const auto given = detail::as_columns<const T>(b);
    if (options_.check) detail::check_finite(space_, operation, detail::named("b", b), given);
    const auto x = detail::new_result<T, B::rank.value, Memory>(space_, "x", given.rows, given.columns);
    detail::copy_matrix(space_, detail::as_columns<T>(x), given);
    derived().apply_inverse(operation, adjoint, detail::as_columns<T>(x));
    return x;
  }

  detail::ResultView<T, 2, Memory> triangle(const char* label, bool upper, detail::Copied part) const {
    const detail::ProfiledLaunch profiled(space_, label);
    const auto result = detail::new_result<T, 2, Memory>(space_, label, size(), size());
    const auto out = detail::as_columns<T>(result);
    detail::copy_part(space_, label, upper ? detail::transposed_columns(out) : out,
                      upper ? detail::transposed_columns(stored()) : stored(), part);
    return result;
  }

  Space space_;
  std::string label_;
  FactorOptions options_;
  Factors factors_;
};

}  // namespace WEFT_NAMESPACE
