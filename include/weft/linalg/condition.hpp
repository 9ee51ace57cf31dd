// Estimates the 1-norm of a matrix that is known only by its products, with Hager's and Higham's method.
#pragma once

#include <algorithm>
#include <cmath>

#include "weft/linalg/finite_check.hpp"

namespace WEFT_NAMESPACE::detail {

// A lower bound on ‖scale B‖₁, or infinity if a product overflows. multiply(adjoint, x) sets x to B x or Bᴴ
// x.
template <class T, class Space, class Multiply>
double estimate_norm(const Space& space, const char* label, Index n, Real<T> scale,
                     const Multiply& multiply) {
  using R = Real<T>;
  SharedList<Space, T> x(space, n);
  bool overflows = false;
  // Returns the 1-norm of the product.
  const auto product_with = [&](bool adjoint, const auto& element) {
    for (Index i = 0; i < n; ++i) x[i] = element(i) * scale;
    x.send();
    multiply(adjoint, Columns<T>{x.in_kernels(), n, 1, 1, n});
    double sum = 0;
    for (const T& value : x.fetch(label)) sum += weft::abs(value);
    overflows = overflows || !has_finite_parts(sum);
    return sum;
  };
  const auto size = static_cast<R>(n);
  double best = product_with(false, [&](Index /*i*/) { return T{1 / size}; });
  for (Index step = 0, column = -1; step < 5 && n > 1 && !overflows; ++step) {
    product_with(true, [&](Index i) { return x[i] == T{0} ? T{1} : x[i] / weft::abs(x[i]); });
    const auto steepest = std::max_element(x.on_cpu().begin(), x.on_cpu().end(), [](const T& a, const T& b) {
      return weft::abs(a) < weft::abs(b);
    });
    if (column >= 0 && weft::abs(x[column]) >= weft::abs(*steepest)) break;
    column = steepest - x.on_cpu().begin();
    const double found = product_with(false, [&](Index i) { return T(i == column ? 1 : 0); });
    if (found <= best && step > 0) break;
    best = std::max(best, found);
  }
  if (n > 1) {  // a vector that catches the matrices on which the search stalls
    const auto wave = [&](Index i) {
      return T((i % 2 == 0 ? 1 : -1) * (1 + static_cast<R>(i) / (size - 1)) / size);
    };
    best = std::max(best, product_with(false, wave) / 1.5);
  }
  return overflows ? std::numeric_limits<double>::infinity() : best;
}

// 1 / (‖A‖₁ ‖A⁻¹‖₁). `size` is about that of A's elements. Scaling by its root keeps the products in range.
template <class T, class Space, class Multiply, class Solve>
Real<T> estimate_rcond(const Space& space, const char* label, Index n, Real<T> size, const Multiply& multiply,
                       const Solve& solve) {
  if (n == 0) return 1;
  const Real<T> root = std::sqrt(size);
  const double condition =
      estimate_norm<T>(space, label, n, 1 / root, multiply) * estimate_norm<T>(space, label, n, root, solve);
  return has_finite_parts(condition) && condition > 0 ? static_cast<Real<T>>(std::min(1 / condition, 1.0))
                                                      : 0;
}

}  // namespace WEFT_NAMESPACE::detail
