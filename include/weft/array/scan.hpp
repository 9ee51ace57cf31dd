// Running sums and joins along an axis: cumsum and accumulate.
#pragma once

#include "weft/array/reduce.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class F, class Cursor, int Rank>
struct ScanLines {
  F fold;
  Cursor source;
  int loop;
  Index length;
  typename F::Value* out;
  Point<Rank> steps;

  WEFT_FORCE_INLINE void add(const Point<Rank>& start, Index p, typename F::Value& value, bool final) const {
    const Point<Rank> point = with_coordinate(start, loop, p);
    value = fold(value, source.template at<-1>(point));
    if (final) out[offset_at<-1>(point, steps)] = value;
  }

  // One whole line, in order.
  template <class... I>
  WEFT_FORCE_INLINE void operator()(I... indices) const {
    typename F::Value value = fold.identity;
    for (Index p = 0; p < length; ++p) add({indices...}, p, value, true);
  }
};

template <class F, class Cursor, int Rank>
struct ScanOneLine : FoldOperations<F> {
  ScanLines<F, Cursor, Rank> lines;
  Point<Rank> start;

  WEFT_FORCE_INLINE void operator()(Index p, typename F::Value& value, bool final) const {
    lines.add(start, p, value, final);
  }
};

// A few long lines each get a parallel scan. Otherwise each line is one iteration.
template <class Space, class Node, class F, class Result>
void scan_axis_into(const Space& space, const char* name, const Node& node, const F& fold, int dimension,
                    const Result& result) {
  constexpr int rank = Node::rank;
  const auto walk = Walk<rank>::along(shape_in_memory_order(name, node));
  if (result.size() == 0) return;
  if (is_recording())
    return record_call(space, name, [=](std::string_view /*label*/) {
      scan_axis_into(space, name, node, fold, dimension, result);
    });
  const ProfiledLaunch profiled(space, name);
  const int loop = loop_of(walk, dimension);
  using Cursor = decltype(cursor_for(node, walk));
  const ScanLines<F, Cursor, rank> lines{fold,          cursor_for(node, walk),
                                         loop,          walk.extent[loop],
                                         result.data(), walk.steps_of(ViewAccess::geometry(result))};
  const Point<rank> starts = with_coordinate(walk.extent, loop, 1);
  const Index count = static_cast<Index>(result.size()) / lines.length;
  if constexpr (rank > 1) {
    if (lines.length < 256 * count) {
      launch_points(space, name, starts, lines, Kernels<Space>::least_parallel_points / lines.length);
      return;
    }
  }
  for (Index line = 0; line < count; ++line) {
    weft::parallel_scan(name, RangePolicy<Space>(space, 0, lines.length),
                        ScanOneLine<F, Cursor, rank>{{fold}, lines, point_at<true>(starts, line)});
  }
}

template <class Space, class Node, class F>
auto scan_axis(const Space& space, const char* name, const Node& node, const F& fold, Axis axis = {0}) {
  const int dimension = dimension_of(name, axis, Node::rank);
  auto result = new_view<typename F::Value, Node::rank>(space, name, node.shape());
  scan_axis_into(space, name, node, fold, dimension, result);
  return result;
}

// Only a vector may leave its axis out.
template <class A, class... Along>
concept ScanAxis = OptionalAxis<A, Along...> && (sizeof...(Along) == 1 || rank_of<A> == 1);

namespace qualified_only {

/// A new view whose element i along the axis joins the elements 0 to i, converted to T. `join` must be
/// associative, but need not commute. `identity` must change nothing that it joins.
template <AnyArray A, SpaceForArray<A> Space, class T, JoinOf<T> Join, class... Along>
  requires ScanAxis<A, Along...>
auto accumulate(const Space& space, const A& array, const T& identity, const Join& join, Along... axis) {
  return scan_axis(space, "accumulate", NodeOf<A>{array}, Fold<T, Join>{identity, join}, axis...);
}

template <AnyArray A, class T, JoinOf<T> Join, class... Along>
  requires ScanAxis<A, Along...>
auto accumulate(const A& array, const T& identity, const Join& join, Along... axis) {
  return qualified_only::accumulate(SpaceOf<A>{}, array, identity, join, axis...);
}

template <AnyArray A, SpaceForArray<A> Space, class T, JoinOf<T> Join, class... Along>
  requires ScanAxis<A, Along...> && NarrowsTo<A, T>
WEFT_DETAIL_WARN_OF_IDENTITY auto accumulate(const Space& space, const A& array, const T& identity,
                                             const Join& join, Along... axis) {
  return scan_axis(space, "accumulate", NodeOf<A>{array}, Fold<T, Join>{identity, join}, axis...);
}

template <AnyArray A, class T, JoinOf<T> Join, class... Along>
  requires ScanAxis<A, Along...> && NarrowsTo<A, T>
WEFT_DETAIL_WARN_OF_IDENTITY auto accumulate(const A& array, const T& identity, const Join& join,
                                             Along... axis) {
  return scan_axis(SpaceOf<A>{}, "accumulate", NodeOf<A>{array}, Fold<T, Join>{identity, join}, axis...);
}

/// The running sums, of the type that `sum` gives.
template <AnyArray A, SpaceForArray<A> Space, class... Along>
  requires ScanAxis<A, Along...>
auto cumsum(const Space& space, const A& array, Along... axis) {
  return scan_axis(space, "cumsum", NodeOf<A>{array}, Adding<SumOf<ElementOf<A>>>{}, axis...);
}

template <AnyArray A, class... Along>
  requires ScanAxis<A, Along...>
auto cumsum(const A& array, Along... axis) {
  return qualified_only::cumsum(SpaceOf<A>{}, array, axis...);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
