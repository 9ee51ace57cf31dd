// Finds a pivot of LU or Cholesky that is nothing but rounding error.
#pragma once

#include <algorithm>
#include <optional>

#include "weft/blas/triangular.hpp"
#include "weft/linalg/finite_check.hpp"

namespace WEFT_NAMESPACE::detail {

// A pivot is an element less some products.
template <class R>
struct PivotShare {
  R of_products;  // 0 if the pivot is not finite, which an infinity or a NaN anywhere in the matrix makes one
  R of_column;    // which is small too if those products were themselves rounding error

  WEFT_FORCE_INLINE static R of(R pivot, R whole) {
    return !has_finite_parts(pivot) || pivot == 0 ? 0 : pivot >= whole ? 1 : pivot / whole;
  }
};

// An error in element (i, j) reaches the last pivot times w(i) x(j), where w is the last row of L⁻¹ and x the
// last column of U⁻¹, each scaled to end in 1. This is the size of what step k passes on, over ε.
template <class T>
struct PassedError {
  Columns<const T> l;
  Columns<const T> u_transposed;
  bool is_unit;
  Columns<const T> weights;  // w and x, without their last elements
  double* errors;

  WEFT_FUNCTION double length(const Columns<const T>& factor, bool has_ones, Index side, Index k) const {
    const auto term = [&](Index i) {
      const double element = has_ones && i == k ? 1 : sum_of_parts(factor(i, k));
      return i < weights.rows ? element * sum_of_parts(weights(i, side)) : element;
    };
    double most = std::numeric_limits<double>::min();
    for (Index i = k; i < factor.rows; ++i) most = term(i) > most ? term(i) : most;
    const double scale = 1 / most;
    double squares = 0;
    for (Index i = k; i < factor.rows; ++i) squares += term(i) * scale * (term(i) * scale);
    return most * std::sqrt(squares);
  }

  WEFT_FUNCTION void operator()(Index k) const {
    const double of_u = length(u_transposed, false, 1, k);
    errors[k] = of_u * (is_unit ? length(l, true, 0, k) : of_u);
  }
};

// Whether pivot j is within a few standard deviations of the rounding errors that reach it.
template <class Space, class T>
bool is_rounding_error(const Space& space, const char* label, const Columns<const T>& l,
                       const Columns<const T>& u_transposed, bool is_unit, Index j) {
  const ScratchMatrix<Space, T> weights(space, j, 2);
  for (const Index side : {0, 1}) {
    const Columns<const T>& factor = side == 0 ? l : u_transposed;
    const Columns<T> weight = weights.matrix().columns_in({side, side + 1});
    copy_matrix(space, weight, factor.block({j, j + 1}, {0, j}).transposed());
    with_memory_order(transposed_columns(factor.block({0, j}, {0, j})), [&](const auto& upper) {
      run_triangular<true, true>(space, label, upper, false, side == 0 && is_unit, T{1}, weight);
    });
  }
  SharedList<Space, double> errors(space, j);
  launch_range(space, label, Range{0, j, 64},
               PassedError<T>{l.rows_in({0, j + 1}), u_transposed.rows_in({0, j + 1}), is_unit,
                              weights.matrix().readonly(), errors.in_kernels()});
  double error = 0;
  for (const double passed : errors.fetch(label)) error = weft::hypot(error, passed);
  const double diagonal = weft::abs(diagonal_of(space, label, u_transposed).data()[j]);
  return has_finite_parts(error) && (is_unit ? diagonal : diagonal * diagonal) <=
                                        4 * double{std::numeric_limits<Real<T>>::epsilon()} * error;
}

// The first such column. The test above takes a pass over the factors, so of the small pivots only the first
// two get it, the smallest and the last. A small pivot magnifies the errors in later ones.
template <class Space, class T>
std::optional<Index> first_lost_pivot(const Space& space, const char* label,
                                      const std::vector<PivotShare<Real<T>>>& shares,
                                      const Columns<const T>& l, const Columns<const T>& u_transposed,
                                      bool is_unit) {
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  std::vector<Index> suspects;
  Index smallest = -1;
  double least = 1;
  Index j = 0;
  for (; j < std::ssize(shares) && shares.data()[j].of_products > epsilon; ++j) {
    const double share = std::min(shares.data()[j].of_products, shares.data()[j].of_column);
    const double noise =
        64 * epsilon * std::max(std::sqrt(static_cast<double>(j)), 1 / std::max(least, epsilon));
    if (share <= std::max(std::sqrt(epsilon), std::min(noise, 0.1))) suspects.push_back(j);
    if (share < least) least = share, smallest = j;
  }
  for (std::size_t k = 0; k < suspects.size(); ++k) {
    const bool is_tested = k < 2 || suspects[k] == smallest || k + 1 == suspects.size();
    if (is_tested && is_rounding_error(space, label, l, u_transposed, is_unit, suspects[k]))
      return suspects[k];
  }
  return j < std::ssize(shares) ? std::optional(j) : std::nullopt;
}

}  // namespace WEFT_NAMESPACE::detail
