// Moves test data between views in any memory and plain vectors.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "weft/core.hpp"

namespace test {

/// The view's elements where host code can read them, once all work has finished. It may be the view itself.
template <weft::AnyView V>
auto to_host(const V& view) {
  return weft::create_mirror_view_and_copy(weft::HostSpace{}, view);
}

/// The elements of a rank-1 view, for comparing whole.
template <weft::ViewOfRank<1> V>
std::vector<typename V::non_const_value_type> elements(const V& view) {
  const auto host = to_host(view);
  std::vector<typename V::non_const_value_type> values;
  values.reserve(host.size());
  for (std::size_t i = 0; i < host.size(); ++i) values.push_back(host(i));
  return values;
}

/// The element of a rank-0 view.
template <weft::ViewOfRank<0> V>
typename V::non_const_value_type element(const V& view) {
  return to_host(view)();
}

/// The elements of a vector or matrix by rows, read where they lie. Its memory must be `Memory`.
template <class Memory, weft::AnyView V>
std::vector<double> read_in_place(const V& view) {
  static_assert(std::is_same_v<typename V::memory_space, Memory>);
  weft::fence();
  std::vector<double> values;
  for (int i = 0; i < view.extent_int(0); ++i)
    for (int j = 0; j < view.extent_int(1); ++j) values.push_back(static_cast<double>(view.access(i, j)));
  return values;
}

/// A new view that holds these values.
template <class T, class Space = weft::DefaultExecutionSpace>
weft::View<T*, typename Space::memory_space> view_of(const std::vector<T>& values) {
  const weft::View<T*, typename Space::memory_space> view("values", values.size());
  weft::deep_copy(view, weft::View<const T*, weft::HostSpace>(values.data(), values.size()));
  return view;
}

/// Whether the default space's memory is out of the host's reach.
inline constexpr bool on_gpu = !std::is_same_v<weft::DefaultExecutionSpace::memory_space, weft::HostSpace>;

}  // namespace test
