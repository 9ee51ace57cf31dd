// Names one dimension of an array.
#pragma once

#include "weft/array/expression.hpp"

namespace WEFT_NAMESPACE {

/// A dimension to work along, as in `sum(a, Axis{0})`. A negative one counts from the end.
struct Axis {
  int index;
};

namespace detail {

inline int dimension_of(const char* operation, Axis axis, int rank) {
  if (axis.index < -rank || axis.index >= rank)
    throw_error(Message() << operation << ": there is no axis " << axis.index << " at rank " << rank);
  return axis.index < 0 ? axis.index + rank : axis.index;
}

// The loop of a walk that runs along a dimension.
template <int Rank>
int loop_of(const Walk<Rank>& walk, int dimension) {
  return static_cast<int>(std::find(walk.dimension.begin(), walk.dimension.end(), dimension) -
                          walk.dimension.begin());
}

namespace qualified_only {

/// The view with a new dimension of one element at `axis`. For a vector, Axis{1} gives a column and Axis{0} a
/// row. Nothing is copied.
template <AnyView V>
  requires(V::rank.value < max_rank)
auto expand_dims(const V& view, Axis axis) {
  constexpr int rank = V::rank.value + 1;
  const int added = dimension_of("expand_dims", axis, rank);
  const Shape old = ViewAccess::geometry(view);
  Geometry<rank> wider;
  wider.extent[added] = wider.stride[added] = 1;
  for (int r = 0; r < rank - 1; ++r) {
    wider.extent[r < added ? r : r + 1] = old.extent[r];
    wider.stride[r < added ? r : r + 1] = old.stride[r];
  }
  return ViewAccess::derive<typename Reshaped<V, rank, LayoutStride>::type>(ViewAccess::tracker(view),
                                                                            view.data(), wider);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
