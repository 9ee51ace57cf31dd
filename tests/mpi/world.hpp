// The ranks that the tests run on, and views that can be set and read element by element.
#pragma once

#include <vector>

#include "support/catch.hpp"
#include "weft/core.hpp"
#include "weft/mpi/communicator.hpp"

namespace test {

namespace mpi = weft::mpi;
using weft::Index;

/// Calls `use` on the first `size` ranks, with a communicator of them alone.
template <class Use>
void on_first(int size, const Use& use) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, rank, &part);
  if (part == MPI_COMM_NULL) return;
  const mpi::Communicator comm(part);
  MPI_Comm_free(&part);
  use(comm);
}

/// The same for one rank, then two, and so on up to all.
template <class Use>
void on_each_size(const Use& use) {
  int all = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &all);
  for (int size = 1; size <= all; ++size) on_first(size, use);
}

// Host memory for a view's elements, by rows.
template <class V, class T>
auto by_rows(const V& view, std::vector<T>& values) {
  weft::LayoutRight layout;
  for (std::size_t r = 0; r < V::rank(); ++r) layout.dimension[r] = view.extent(r);
  return weft::View<weft::detail::DynamicData<T, V::rank.value>, weft::LayoutRight, weft::HostSpace>(
      values.data(), layout);
}

template <weft::AnyView V>
std::vector<typename V::non_const_value_type> rows_of(const V& view) {
  std::vector<typename V::non_const_value_type> values(view.size());
  weft::deep_copy(by_rows(view, values), view);
  return values;
}

template <weft::AnyView V>
V with_rows(const V& view, std::vector<typename V::value_type> values) {
  values.resize(view.size());
  weft::deep_copy(view, by_rows(view, values));
  return view;
}

/// first, first + step, and so on.
inline std::vector<double> counting(std::size_t count, double first, double step = 1) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = first + step * static_cast<double>(i);
  return values;
}

using Matrix = weft::View<double**, weft::LayoutStride>;

/// A matrix of zeros in one of four layouts: Left, Right, padded, and with gaps along both dimensions.
inline Matrix matrix(const char* label, int layout, Index m, Index n) {
  const Index strides[][2] = {{1, m}, {n, 1}, {1, m + 3}, {3 * n + 1, 3}};
  return {label, weft::LayoutStride(m, strides[layout % 4][0], n, strides[layout % 4][1])};
}

}  // namespace test
