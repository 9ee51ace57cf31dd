// Reduces small values over a range on the CPU back ends, in the order of order.hpp.
#pragma once

#include "weft/backend/host/loops.hpp"
#include "weft/backend/host/workspace.hpp"
#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Joiner, class Value>
[[gnu::always_inline]] inline void fold_values(const Joiner& joiner, Value* values, Index count) {
  for_each_fold(count, [&](Index half, Index pairs) {
    for (Index i = 0; i < pairs; ++i) joiner.join(values + i, values + i + half);
  });
}

// The same for a power of two known to the compiler. Three rounds at a time stay in registers.
template <int Count, class Joiner, class Value>
[[gnu::always_inline]] inline void fold_values(const Joiner& joiner, Value* values) {
  if constexpr (Count > 1) {
    constexpr int ways = Count >= 8 ? 8 : Count;
    constexpr int left = Count / ways;
    for (int i = 0; i < left; ++i) {
      const auto two = [&](int w) {
        return joined(joiner, values[i + w * left], values[i + (w + ways / 2) * left]);
      };
      const auto four = [&](int w) { return joined(joiner, two(w), two(w + ways / 4)); };
      values[i] = ways == 8 ? joined(joiner, four(0), four(1)) : ways == 4 ? four(0) : two(0);
    }
    fold_values<left>(joiner, values);
  }
}

// Computes some leaves of one group. The lanes are independent, so these loops vectorise.
template <class Terms, class Joiner, class Value>
[[gnu::always_inline]] inline void accumulate_leaves(const Terms& terms, const Joiner& joiner, Index first,
                                                     Index count, Interval lanes, Value* leaves) {
  for (Index lane = lanes.begin; lane < lanes.end; ++lane) {
    Value value;
    joiner.init(&value);
    terms(&value, first + lane);
    leaves[lane] = value;
  }
  // One row at a time: several would save loads of the leaves, but they upset the prefetcher.
  for (Index row = small_value_lanes; row < count; row += small_value_lanes) {
    for_each_in_pieces({lanes.begin, smaller(lanes.end, count - row)}, [&](Index lane) WEFT_DETAIL_INLINED {
      Value value = leaves[lane];
      terms(&value, first + row + lane);
      leaves[lane] = value;
    });
  }
}

// A group of one whole row. Its terms go straight into the first two rounds of the fold.
template <class Terms, class Joiner, class Value>
[[gnu::always_inline]] inline void fold_row(const Terms& terms, const Joiner& joiner, Index first,
                                            Value* leaves) {
  constexpr int left = small_value_lanes / 4;
  const auto leaf = [&](int lane) {
    Value value;
    joiner.init(&value);
    terms(&value, first + lane);
    return value;
  };
  for (int i = 0; i < left; ++i) {
    leaves[i] = joined(joiner, joined(joiner, leaf(i), leaf(i + 2 * left)),
                       joined(joiner, leaf(i + left), leaf(i + 3 * left)));
  }
  fold_values<left>(joiner, leaves);
}

// Threads take whole groups when there are plenty. Otherwise they take equal shares of the leaves, so that a
// few costly iterations still use every thread, and the caller folds the groups that were shared.
template <HostExecutionSpace Space, class Terms, class Joiner>
void launch_reduce(const Space& space, std::string_view label, const Range& range, const Terms& terms,
                   const Joiner& joiner) {
  using Value = typename Joiner::Value;
  constexpr Index lanes = small_value_lanes;
  const RangeOrder order = small_value_order(range.count);
  const Index groups = order.groups();
  const Index leaf_count = groups == 0 ? 0 : (groups - 1) * lanes + order.leaves_of(groups - 1);
  const bool parallel = range.count > range.serial_limit && space.concurrency() > 1;
  const Index unit = parallel && groups < Index{16} * space.concurrency() ? 1 : lanes;

  const Workspace<HostSpace> workspace(static_cast<std::size_t>(groups + 1 + (unit == 1 ? leaf_count : 0)) *
                                       sizeof(Value));
  auto* const of_group = workspace.as<Value>();
  Value* const shared_leaves = of_group + groups;
  int threads = 1;

  run_workers(space, label, parallel, terms, [=, &threads](const Terms& own, int rank, int count) {
    if (rank == 0) threads = count;
    alignas(cache_line_bytes) Uninitialized<Value, lanes> storage;
    Value* const leaves = storage.data();
    const Interval mine = piece_of(leaf_count, unit, rank, count);
    __builtin_prefetch(of_group + mine.begin / lanes, 1);
    for (Index group = mine.begin / lanes; group * lanes < mine.end; ++group) {
      const Index whole = order.leaves_of(group);
      const Interval part{larger(mine.begin - group * lanes, 0), smaller(mine.end - group * lanes, whole)};
      const Interval span = order.terms_of(group);
      if (part.size() == lanes && span.size() == lanes) {
        fold_row(own, joiner, range.begin + span.begin, leaves);
        of_group[group] = leaves[0];
        continue;
      }
      accumulate_leaves(own, joiner, range.begin + span.begin, span.size(), part, leaves);
      if (part.size() < whole) {
        for (Index lane = part.begin; lane < part.end; ++lane)
          shared_leaves[group * lanes + lane] = leaves[lane];
        continue;
      }
      if (whole == lanes) {
        fold_values<lanes>(joiner, leaves);
      } else {
        fold_values(joiner, leaves, whole);
      }
      of_group[group] = leaves[0];
    }
  });

  Index folded = -1;
  for (int rank = 1; unit == 1 && rank < threads; ++rank) {
    const Index cut = piece_of(leaf_count, unit, rank, threads).begin;
    const Index group = cut / lanes;
    if (cut % lanes == 0 || cut == leaf_count || group == folded) continue;
    fold_values(joiner, shared_leaves + group * lanes, order.leaves_of(group));
    of_group[group] = shared_leaves[group * lanes];
    folded = group;
  }
  if (groups == 0) joiner.init(of_group);
  fold_values(joiner, of_group, groups);
  joiner.finish(of_group);
  joiner.deliver(of_group);
}

}  // namespace WEFT_NAMESPACE::detail
