// Sparse matrices as plain maps, which the tests compute their expected values with.
#pragma once

#include <map>
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/sparse.hpp"

namespace test {

using weft::Index;

template <class T>
using Entries = std::map<std::pair<Index, Index>, T>;

template <class T>
Entries<T> summed(const std::vector<weft::Triplet<T>>& triplets) {
  Entries<T> entries;
  for (const auto& [row, column, value] : triplets) entries[{row, column}] += value;
  return entries;
}

/// Fails unless the columns rise along each row.
template <class A>
Entries<typename A::value_type> entries_of(const A& a) {
  const auto offsets = elements(a.row_offsets());
  const auto columns = elements(a.column_indices());
  const auto values = elements(a.values());
  Entries<typename A::value_type> entries;
  bool rising = a.has_sorted_columns();
  for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
    const auto first = static_cast<std::size_t>(offsets[row]);
    for (std::size_t e = first; e < static_cast<std::size_t>(offsets[row + 1]); ++e) {
      rising = rising && (e == first || columns[e - 1] < columns[e]);
      entries[{row, columns[e]}] = values[e];
    }
  }
  CHECK(rising);
  CHECK(std::ssize(entries) == a.entries());
  return entries;
}

/// Whole numbers in any order, some in the same place. One row has a quarter of them.
inline std::vector<weft::Triplet<double>> random_triplets(Index rows, Index columns, Index count,
                                                          std::mt19937& random) {
  const auto below = [&](Index limit) { return static_cast<Index>(random()) % limit; };
  std::vector<weft::Triplet<double>> triplets;
  for (Index t = 0; t < count && rows > 0 && columns > 0; ++t)
    triplets.push_back(
        {t % 4 == 0 ? rows / 2 : below(rows), below(columns), static_cast<double>(below(19) - 9)});
  return triplets;
}

}  // namespace test
