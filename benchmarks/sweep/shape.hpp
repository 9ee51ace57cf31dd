// Where an array's elements lie, in a form that both a view and a hand-written loop can take.
#pragma once

#include <algorithm>
#include <utility>

#include "sweep/trial.hpp"

namespace bench::sweep {

using Left = weft::LayoutLeft;
using Right = weft::LayoutRight;
using Strided = weft::LayoutStride;
using DefaultLayout = weft::View<double**>::array_layout;

template <class Layout>
inline constexpr bool is_left = std::is_same_v<Layout, Left>;

/// `rows` rows that lie `pitch` apart, each of `inner` elements that lie `step` apart. The rows run along the
/// first dimension if `left`, and else along the last.
struct Shape {
  int rank;
  bool left;
  Index inner, rows = 1, step, pitch;
  Index extent[4] = {1, 1, 1, 1};
  Index stride[4] = {};

  Shape(const Extents& slowest_first, bool first_is_fastest, Index element_step = 1, Index padding = 0)
      : rank(static_cast<int>(slowest_first.size())),
        left(first_is_fastest),
        inner(slowest_first.back()),
        step(element_step),
        pitch(inner * step + padding) {
    for (int k = 0; k < rank; ++k) {
      const int d = left ? k : rank - 1 - k;
      extent[d] = slowest_first[static_cast<std::size_t>(rank - 1 - k)];
      stride[d] = k == 0 ? step : rows * pitch;
      if (k > 0) rows *= extent[d];
    }
  }

  Index size() const { return rows * inner; }
  Index span() const { return rows * pitch; }

  /// The extents of the same dimensions, slowest first in the given order.
  Extents extents(bool first_is_fastest) const {
    Extents all(extent, extent + rank);
    if (first_is_fastest) std::ranges::reverse(all);
    return all;
  }

  friend std::ostream& operator<<(std::ostream& out, const Shape& shape) {
    for (int d = 0; d < shape.rank; ++d) out << (d == 0 ? "" : "x") << shape.extent[d];
    if (shape.rank > 1) out << (shape.left ? " Left" : " Right");
    if (shape.step > 1) out << " step " << shape.step;
    if (shape.pitch > shape.inner * shape.step) out << " padded";
    return out;
  }
};

/// A strided shape is that of a subview: the inside of a wider array, or one of its components.
template <class Layout>
Shape shape_for(Trial& trial, const Extents& slowest_first) {
  if (!std::is_same_v<Layout, Strided>) return {slowest_first, is_left<Layout>};
  if (slowest_first.size() == 1 || trial.between(0, 2) == 0)
    return {slowest_first, is_left<DefaultLayout>, 2};
  return {slowest_first, is_left<DefaultLayout>, 1, trial.between(1, 4)};
}

template <class T, int Rank>
struct Pointers {
  using type = typename Pointers<T*, Rank - 1>::type;
};
template <class T>
struct Pointers<T, 0> {
  using type = T;
};

template <class T, int Rank, class Layout>
using ViewOf = weft::View<typename Pointers<T, Rank>::type, Layout>;

template <int Rank, class Layout, class T>
ViewOf<T, Rank, Layout> view_of(T* data, const Shape& shape) {
  Strided layout;
  for (int d = 0; d < Rank; ++d) {
    layout.dimension[d] = static_cast<std::size_t>(shape.extent[d]);
    layout.stride[d] = static_cast<std::size_t>(shape.stride[d]);
  }
  return ViewOf<T, Rank, Strided>(data, layout);
}

/// A view's shape, if it has no gaps.
template <weft::AnyView V>
Shape shape_of(const V& view) {
  constexpr bool left = is_left<typename V::array_layout>;
  constexpr int rank = V::rank;
  Extents slowest_first;
  for (int k = 0; k < rank; ++k) slowest_first.push_back(view.extent_int(left ? rank - 1 - k : k));
  return {slowest_first, left};
}

/// Visits the first `Rank` dimensions of a view in its own order, but for a margin at each end.
template <int Rank, weft::AnyView V>
auto inside(const V& view, Index margin = 0) {
  weft::Array<Index, std::size_t{Rank}> lower{};
  weft::Array<Index, std::size_t{Rank}> upper{};
  for (int d = 0; d < Rank; ++d) {
    lower[d] = margin;
    upper[d] = view.extent_int(d) - margin;
  }
  if constexpr (Rank == V::rank.value) {
    return weft::policy_like(view, {lower}, {upper});
  } else {
    constexpr auto order = is_left<typename V::array_layout> ? weft::Iterate::Left : weft::Iterate::Right;
    return weft::MDRangePolicy<weft::Rank<Rank, order>>(lower, upper);
  }
}

}  // namespace bench::sweep
