// Finds a pivot of LU or Cholesky that is nothing but rounding error. Scaling rows or columns changes
// nothing.
#pragma once

#include <algorithm>
#include <optional>

#include "weft/blas/triangular.hpp"
#include "weft/linalg/finite_check.hpp"

namespace WEFT_NAMESPACE::detail {

// A pivot is an element less some products. This is its share of those, or 0 if it is not finite. An infinity
// or a NaN anywhere in a matrix reaches a pivot.
template <class R>
WEFT_FORCE_INLINE R pivot_share(R pivot, R products) {
  return !has_finite_parts(pivot) || pivot == 0 ? 0 : pivot >= products ? 1 : pivot / products;
}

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

// The first such column, from each pivot's share. The test above takes a pass over the factors, so only the
// first few small pivots get it, and the smallest.
template <class Space, class T>
std::optional<Index> first_lost_pivot(const Space& space, const char* label,
                                      const std::vector<Real<T>>& shares, const Columns<const T>& l,
                                      const Columns<const T>& u_transposed, bool is_unit) {
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const auto lost = std::find_if(shares.begin(), shares.end(), [](double share) { return share <= epsilon; });
  const auto smallest = std::min_element(shares.begin(), lost);
  int tests_left = 3;
  for (auto share = shares.begin(); share != lost; ++share) {
    const Index j = share - shares.begin();
    const double suspect = std::max(std::sqrt(epsilon), 64 * epsilon * std::sqrt(static_cast<double>(j)));
    if (*share <= suspect && (tests_left-- > 0 || share == smallest) &&
        is_rounding_error(space, label, l, u_transposed, is_unit, j))
      return j;
  }
  return lost != shares.end() ? std::optional<Index>(lost - shares.begin()) : std::nullopt;
}

}  // namespace WEFT_NAMESPACE::detail
