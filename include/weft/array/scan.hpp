// Running sums and joins along an axis: cumsum and accumulate.
#pragma once

#include "weft/array/reduce.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class F, class Job>
struct ScanOneLine : FoldOperations<F> {
  Job job;

  WEFT_FORCE_INLINE void operator()(Index p, typename F::Value& value, bool final) const {
    value = this->fold(value, job.term({}, 0, p));
    if (final) job.out[p * job.steps[1]] = value;
  }
};

// Segments need a pass for their totals, and a scan of those, before their own.
template <class Space, class Job>
void scan_segments(const Space& space, const char* name, const Job& job) {
  using T = typename Job::Value;
  ScanSegments<T> segments(job.count, job.length());
  if (segments.count == 1) return Kernels<Space>::scan_lines(space, name, job, segments);
  const Index count = job.count * segments.count;
  const Workspace room(space, 2 * static_cast<std::size_t>(count) * sizeof(T));
  segments.totals = room.template as<T>();
  Kernels<Space>::scan_lines(space, name, job, segments);
  Point<Job::rank> extent{job.count, segments.count};
  std::fill(extent.begin() + 2, extent.end(), 1);
  auto totals = packed_lines(job.fold, std::exchange(segments.totals, nullptr), extent, job.count);
  segments.running = totals.out += count;
  scan_segments(space, name, totals);
  Kernels<Space>::scan_lines(space, name, job, segments);
}

template <class Space, class Node, class F, class Result>
void scan_axis_into(const Space& space, const char* name, const Node& node, const F& fold, int dimension,
                    const Result& result) {
  const auto walk = Walk<Node::rank>::along(shape_in_memory_order(name, node));
  if (result.size() == 0) return;
  if (is_recording())
    return record_call(space, name, [=](std::string_view /*label*/) {
      scan_axis_into(space, name, node, fold, dimension, result);
    });
  const ProfiledLaunch profiled(space, name);
  auto job = lines_of(fold, node, walk, dimension, result.data(), ViewAccess::geometry(result),
                      Kernels<Space>::short_line_terms);
  if constexpr (Node::rank > 1) {
    if (job.count > 1) return scan_segments(space, name, job);
  }
  weft::parallel_scan(name, RangePolicy<Space>(space, 0, job.length()),
                      ScanOneLine<F, decltype(job)>{{fold}, job});
}

template <class Space, class Node, class F>
auto scan_axis(const Space& space, const char* name, const Node& node, const F& fold, Axis axis = {0}) {
  const int dimension = dimension_of(name, axis, Node::rank);
  auto result = new_result_of<typename F::Value, Node::rank, Node>(space, name, node.shape());
  scan_axis_into(space, name, node, fold, dimension, result);
  return result;
}

namespace qualified_only {

/// A new view whose element i along the axis joins the elements 0 to i, converted to T. `join` must be
/// associative, but need not commute. `identity` must change nothing that it joins.
template <AnyArray A, SpaceForArray<A> Space, class T, JoinOf<T> Join, class... Along>
  requires AxisOrVector<A, Along...>
auto accumulate(const Space& space, const A& array, const T& identity, const Join& join, Along... axis) {
  return scan_axis(space, "accumulate", NodeOf<A>{array}, Fold<T, Join>{identity, join}, axis...);
}

template <AnyArray A, class T, JoinOf<T> Join, class... Along>
  requires AxisOrVector<A, Along...>
auto accumulate(const A& array, const T& identity, const Join& join, Along... axis) {
  return qualified_only::accumulate(SpaceOf<A>{}, array, identity, join, axis...);
}

template <AnyArray A, SpaceForArray<A> Space, class T, JoinOf<T> Join, class... Along>
  requires AxisOrVector<A, Along...> && NarrowsTo<A, T>
WEFT_DETAIL_WARN_OF_IDENTITY auto accumulate(const Space& space, const A& array, const T& identity,
                                             const Join& join, Along... axis) {
  return scan_axis(space, "accumulate", NodeOf<A>{array}, Fold<T, Join>{identity, join}, axis...);
}

template <AnyArray A, class T, JoinOf<T> Join, class... Along>
  requires AxisOrVector<A, Along...> && NarrowsTo<A, T>
WEFT_DETAIL_WARN_OF_IDENTITY auto accumulate(const A& array, const T& identity, const Join& join,
                                             Along... axis) {
  return scan_axis(SpaceOf<A>{}, "accumulate", NodeOf<A>{array}, Fold<T, Join>{identity, join}, axis...);
}

/// The running sums, of the type that `sum` gives.
template <AnyArray A, SpaceForArray<A> Space, class... Along>
  requires AxisOrVector<A, Along...>
auto cumsum(const Space& space, const A& array, Along... axis) {
  return scan_axis(space, "cumsum", NodeOf<A>{array}, Adding<SumOf<ElementOf<A>>>{}, axis...);
}

template <AnyArray A, class... Along>
  requires AxisOrVector<A, Along...>
auto cumsum(const A& array, Along... axis) {
  return qualified_only::cumsum(SpaceOf<A>{}, array, axis...);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
