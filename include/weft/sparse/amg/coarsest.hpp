// Inverts the matrix of the coarsest level on the host. That matrix is singular if the problem is.
#pragma once

#include "weft/sparse/preconditioner.hpp"
#include "weft/sparse/schedule.hpp"

namespace WEFT_NAMESPACE::detail::amg {

// Gauss-Jordan elimination in place, with complete pivoting. Once all that is left is below `noise`, the
// identity takes its place, so that the result is never singular.
template <class W>
std::vector<W> regularized_inverse(std::vector<W> matrix, Index n, double noise) {
  const auto at = [&](Index i, Index j) -> W& { return matrix[static_cast<std::size_t>(i * n + j)]; };
  std::vector<std::pair<Index, Index>> swaps;
  for (Index k = 0; k < n; ++k) {
    auto& [row, column] = swaps.emplace_back(k, k);
    double largest = 0;
    for (Index i = k; i < n; ++i) {
      for (Index j = k; j < n; ++j) {
        // A Hermitian matrix stays so if its pivots come from the diagonal.
        const double size = krylov::square_of(at(i, j)) * (i == j ? 16 : 1);
        if (size <= largest) continue;
        largest = size;
        row = i;
        column = j;
      }
    }
    if (largest <= noise * noise) {
      row = column = k;
      for (Index i = k; i < n; ++i) {
        for (Index j = k; j < n; ++j) at(i, j) = i == j ? 1 : 0;
      }
    }
    for (Index j = 0; j < n; ++j) std::swap(at(k, j), at(row, j));
    for (Index i = 0; i < n; ++i) std::swap(at(i, k), at(i, column));
    const W inverse = W{1} / std::exchange(at(k, k), W{1});
    for (Index j = 0; j < n; ++j) at(k, j) *= inverse;
    for (Index i = 0; i < n; ++i) {
      if (i == k) continue;
      const W factor = std::exchange(at(i, k), W{0});
      for (Index j = 0; j < n; ++j) at(i, j) -= factor * at(k, j);
    }
  }
  for (Index k = n - 1; k >= 0; --k) {
    const auto [row, column] = swaps[static_cast<std::size_t>(k)];
    for (Index i = 0; i < n; ++i) std::swap(at(i, k), at(i, row));
    for (Index j = 0; j < n; ++j) std::swap(at(k, j), at(column, j));
  }
  return matrix;
}

// The inverse is stored as a sparse matrix too, so that its product has spmv's order of summation.
template <class Space, class A, class T = typename A::value_type, class Memory = typename A::memory_space>
A dense_inverse(const Space& space, const A& a, const View<T*, Memory>& inverse_diagonal) {
  using W = krylov::Wide<T>;
  using Ordinal = typename A::ordinal_type;
  const auto n = static_cast<std::size_t>(a.rows());
  const auto offsets = sparse::on_cpu(space, a.row_offsets());
  const auto indices = sparse::on_cpu(space, a.column_indices());
  const auto values = sparse::on_cpu(space, a.values());
  const auto inverses = sparse::on_cpu(space, inverse_diagonal);
  space.fence();
  std::vector<double> scales(n);
  for (std::size_t i = 0; i < n; ++i) scales[i] = std::sqrt(double{krylov::size_of(inverses(i))});
  std::vector<W> matrix(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    for (auto e = offsets(i); e < offsets(i + 1); ++e) {
      const auto j = static_cast<std::size_t>(indices(e));
      matrix[i * n + j] += scales[i] * W(values(e)) * scales[j];
    }
  }
  matrix = regularized_inverse(std::move(matrix), a.rows(), sizeof(Real<T>) == 4 ? 1e-4 : 1e-10);
  std::vector<Index> starts(n + 1);
  std::vector<Ordinal> columns(n * n);
  std::vector<T> entries(n * n);
  for (std::size_t e = 0; e < n * n; ++e) {
    starts[e / n + 1] = static_cast<Index>(e + 1);
    columns[e] = static_cast<Ordinal>(e % n);
    entries[e] = static_cast<T>(scales[e / n] * matrix[e] * scales[e % n]);
  }
  const auto copied = [&](const auto& array) {
    return sparse::copied<Memory>(space, "Amg", array.data(), array.size());
  };
  return sparse::CsrAccess::adopt<A>(
      space, "Amg", sparse::ArraysOf<A>{a.rows(), copied(starts), copied(columns), copied(entries)});
}

}  // namespace WEFT_NAMESPACE::detail::amg
