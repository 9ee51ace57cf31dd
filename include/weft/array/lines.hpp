// An array as lines along one of its axes, which is how the kernels reduce and scan it.
#pragma once

#include "weft/array/axis.hpp"
#include "weft/kernels/lines.hpp"

namespace WEFT_NAMESPACE::detail {

// Orders a walk's loops as `Lines` wants them. Loops that follow on from each other in every operand and in
// the result become one. If the lines and their neighbours have at most `short_terms` terms between them,
// loop 0 runs across those groups.
template <class F, class Node, int Rank>
auto lines_of(const F& fold, const Node& node, const Walk<Rank>& walk, int dimension, typename F::Value* out,
              const Shape& out_shape, Index short_terms) {
  constexpr int rank = max(Rank + 1, 3);
  const int axis = loop_of(walk, dimension);
  const Point<Rank> out_steps = walk.steps_of(out_shape);
  Point<rank> extent{};
  Array<int, std::size_t{rank}> loop{};  // of the walk, whose steps each loop takes
  std::fill(extent.begin(), extent.end(), 1);
  std::fill(loop.begin(), loop.end(), axis);
  extent[1] = walk.extent[axis];
  Index count = 1;
  for (int k = 0, last = -1; k < Rank; ++k) {
    if (k == axis || walk.extent[k] == 1) continue;
    const auto follows = [&](const Point<Rank>& steps) {
      return steps[k] == steps[loop[last]] * extent[last];
    };
    if (last < 0 || !follows(out_steps) || !all_steps(node, walk, follows)) {
      last = last < 0 && k < axis ? 0 : std::max(last + 1, 2);
      loop[last] = k;
    }
    extent[last] *= walk.extent[k];
    count *= walk.extent[k];
  }
  if (extent[0] * extent[1] <= short_terms && extent[2] > extent[0]) {
    std::swap(extent[0], extent[2]);
    std::swap(loop[0], loop[2]);
  }
  const auto ordered = [&](const Point<Rank>& steps) {
    Point<rank> own{};
    for (int k = 0; k < rank; ++k) own[k] = steps[loop[k]];
    return own;
  };
  const auto source =
      node.template cursor<rank>([&](const Shape& operand) { return ordered(walk.steps_of(operand)); });
  const bool unit = all_steps(node, walk, [&](const Point<Rank>& steps) { return steps[loop[0]] == 1; });
  const bool packed = all_steps(
      node, walk, [&](const Point<Rank>& steps) { return steps[axis] == steps[loop[0]] * extent[0]; });
  return Lines<F, std::remove_const_t<decltype(source)>, rank>{fold, source, extent, count,
                                                               unit, packed, out,    ordered(out_steps)};
}

// The lines of an array without gaps, whose first loop is fastest. The results go over them.
template <class F, std::size_t Rank>
auto packed_lines(const F& fold, typename F::Value* data, const Array<Index, Rank>& extent, Index count) {
  Point<Rank> steps{};
  Index size = 1;
  for (std::size_t k = 0; k < Rank; size *= extent[k++]) steps[k] = size;
  return Lines<F, MemoryCursor<typename F::Value, Rank>, Rank>{fold, {data, steps}, extent, count,
                                                               true, true,          data,   steps};
}

}  // namespace WEFT_NAMESPACE::detail
