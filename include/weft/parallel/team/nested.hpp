// The loops inside a team's kernel, and `single`.
#pragma once

#include "weft/parallel/scan.hpp"
#include "weft/parallel/team/member.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// Naming a public type lets argument-dependent lookup find the patterns.
template <TeamLevel Level, class Team, class = Serial>
struct NestedRange {
  const Team& team;
  Interval indices;
};

template <TeamLevel Level, class Team, class = Serial>
struct Single {
  const Team& team;
};

template <TeamLevel Level, class Space>
WEFT_FORCE_INLINE NestedRange<Level, typename TeamOf<Space>::type> nested_range(
    const TeamMember<Space>& member, Index begin, Index end) {
  return {backend_of(member), {begin, max(begin, end)}};
}

template <class Body, class After>
using NestedCounter = std::conditional_t<takes_int<Body, void, After, Range>, int, Index>;

template <class Counter, TeamLevel Level, class Team, class Visit>
WEFT_FORCE_INLINE void for_own_share(const NestedRange<Level, Team>& range, const Visit& visit) {
  range.team.join_lanes();
  range.team.template for_own_share<Level, Counter>(range.indices, visit);
  range.team.join_lanes();
}

// A functor's own operations apply when it has a single result, and that is not a reducer.
template <class Body, class First, class... Rest>
WEFT_FORCE_INLINE auto nested_reducer([[maybe_unused]] const Body& body, First& first, Rest&... rest) {
  using T = std::remove_reference_t<decltype(variable_of(first))>;
  if constexpr (sizeof...(Rest) == 0 && !Reducer<std::remove_const_t<First>> &&
                (Has_init<void, Body, T&> || Has_join<void, Body, T&, const T&> ||
                 Has_final<void, Body, T&>)) {
    return CombinedReducer<std::index_sequence<0>, Operations<T, Body>>{{{{body}}},
                                                                        {{{&variable_of(first), false}}}};
  } else {
    return reducer_in_kernel(first, rest...);
  }
}

// Whether the results are one or two real numbers. A compiler may not reorder their joins, so a loop with one
// accumulator waits for each. With more results, it has enough else to do.
template <class... Results>
inline constexpr bool are_few_reals =
    sizeof...(Results) <= 2 &&
    (std::is_floating_point_v<std::remove_cvref_t<decltype(variable_of(std::declval<Results&>()))>> && ...);

}  // namespace detail

#define WEFT_DETAIL_NESTED_RANGE(Name, level)                                                \
  template <ExecutionSpace Space, IndexLike Begin, IndexLike End>                            \
  WEFT_FORCE_INLINE auto Name(const TeamMember<Space>& member, Begin begin, End end) {       \
    return detail::nested_range<detail::TeamLevel::level>(member, static_cast<Index>(begin), \
                                                          static_cast<Index>(end));          \
  }                                                                                          \
  template <ExecutionSpace Space, IndexLike Count>                                           \
  WEFT_FORCE_INLINE auto Name(const TeamMember<Space>& member, Count count) {                \
    return Name(member, 0, count);                                                           \
  }

/// A count, or [begin, end), shared out among the team's members.
WEFT_DETAIL_NESTED_RANGE(TeamThreadRange, members)
/// The same among one member's vector lanes.
WEFT_DETAIL_NESTED_RANGE(ThreadVectorRange, lanes)
/// The same among all lanes of all members.
WEFT_DETAIL_NESTED_RANGE(TeamVectorRange, all)

#undef WEFT_DETAIL_NESTED_RANGE

/// Calls `body(i)` once for each index. Members do not wait for each other at the end.
template <detail::TeamLevel Level, class Team, std::invocable<Index> Body>
WEFT_FORCE_INLINE void parallel_for(const detail::NestedRange<Level, Team>& range, const Body& body) {
  detail::for_own_share<detail::NestedCounter<Body, detail::TypeList<>>>(range, body);
}

/// Calls `body(i, values...)` once for each index, and gives the results to all who share the range. A result
/// is a variable, for a sum, or a reducer.
template <detail::TeamLevel Level, class Team, class Body, ReductionResult... Results>
  requires(sizeof...(Results) > 0)
WEFT_FORCE_INLINE void parallel_reduce(const detail::NestedRange<Level, Team>& range, const Body& body,
                                       Results&&... results) {
  const auto reducer = detail::team_reducer<Team>(detail::nested_reducer(body, results...));
  detail::check_value_parameters<Body, detail::TypeList<Index>, typename decltype(reducer)::Parameters,
                                 detail::TypeList<int>>();
  typename decltype(reducer)::Value value;
  reducer.init(&value);
  using Counter = detail::NestedCounter<Body, typename decltype(reducer)::Parameters>;
  const auto terms = [&](auto* into, Index i) WEFT_DETAIL_INLINED { reducer.call(body, into, i); };
  if constexpr (std::is_same_v<Team, detail::HostTeam> && detail::are_few_reals<Results...>) {
    range.team.template accumulate_interleaved<Level, Counter>(range.indices, terms, reducer, value);
  } else {
    detail::for_own_share<Counter>(range, [&](Index i) WEFT_DETAIL_INLINED { terms(&value, i); });
  }
  value = range.team.template reduce<Level>(reducer, value);
  reducer.finish(&value);
  reducer.store(false, &value);
}

WEFT_DETAIL_CONVERTS_INDICES_BEGIN
/// A scan as over a RangePolicy, with its total in a variable, for a sum, or in a reducer.
template <detail::TeamLevel Level, class Team, class Body, ReductionResult Total>
WEFT_FORCE_INLINE void parallel_scan(const detail::NestedRange<Level, Team>& range, const Body& body,
                                     Total&& total) {
  const auto reducer = detail::team_reducer<Team>(detail::reducer_in_kernel(total));
  typename decltype(reducer)::Value carried;
  detail::check_value_parameters<Body, detail::TypeList<Index>,
                                 detail::TypeList<decltype(detail::get_at<0>(carried)), bool>,
                                 detail::TypeList<int>>();
  reducer.init(&carried);
  const int count = range.team.template count<Level>();
  range.team.join_lanes();
  if (count == 1) {
    auto running = carried;  // whose address the other loop does not take
    for (Index i = range.indices.begin; i < range.indices.end; ++i)
      body(Index{i}, detail::get_at<0>(running), true);
    carried = running;
  }
  for (Index first = range.indices.begin; count > 1 && first < range.indices.end; first += count) {
    const Index i = first + range.team.template place<Level>();
    auto value = carried;
    reducer.init(&value);
    if (i < range.indices.end) body(i, detail::get_at<0>(value), false);
    const auto scanned = range.team.template scan<Level>(reducer, value);
    value = carried;
    reducer.join(&value, &scanned.before);
    if (i < range.indices.end) body(i, detail::get_at<0>(value), true);
    reducer.join(&carried, &scanned.total);
  }
  range.team.join_lanes();
  reducer.store(false, &carried);
}
WEFT_DETAIL_CONVERTS_INDICES_END

template <detail::TeamLevel Level, class Team, class Body>
WEFT_FORCE_INLINE void parallel_scan(const detail::NestedRange<Level, Team>& range, const Body& body) {
  detail::ScanValue<Body> total;
  weft::parallel_scan(range, body, total);
}

/// For `single`: once in the team.
template <ExecutionSpace Space>
WEFT_FORCE_INLINE auto PerTeam(const TeamMember<Space>& member) {
  return detail::Single<detail::TeamLevel::all, typename detail::TeamOf<Space>::type>{backend_of(member)};
}

/// For `single`: once in each member, whatever its vector length.
template <ExecutionSpace Space>
WEFT_FORCE_INLINE auto PerThread(const TeamMember<Space>& member) {
  return detail::Single<detail::TeamLevel::lanes, typename detail::TeamOf<Space>::type>{backend_of(member)};
}

/// Calls `body()` once. Other members do not wait for it.
template <detail::TeamLevel Level, class Team, std::invocable<> Body>
WEFT_FORCE_INLINE void single(const detail::Single<Level, Team>& once, const Body& body) {
  once.team.join_lanes();
  if (once.team.template place<Level>() == 0) body();
  once.team.join_lanes();
}

/// Calls `body(value)` once, and gives the value to all the others.
template <detail::TeamLevel Level, class Team, std::copyable T, std::invocable<T&> Body>
WEFT_FORCE_INLINE void single(const detail::Single<Level, Team>& once, const Body& body, T& value) {
  weft::single(once, [&] { body(value); });
  once.team.template broadcast<Level>(value, 0);
}

template <detail::TeamLevel Level, class Team, std::copyable T, std::invocable<T&> Body>
  requires(detail::only_reads<Body, T>(detail::TypeList<>{}, detail::TypeList<>{}))
[[deprecated("weft: this body cannot set the value that `single` gives to the others; take it by reference")]]
WEFT_FORCE_INLINE void single(const detail::Single<Level, Team>& once, const Body& body, T& value) {
  weft::single(once, [&](T& own) { body(own); }, value);
}

}  // namespace WEFT_NAMESPACE
