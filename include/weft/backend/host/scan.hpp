// Scans on the CPU back ends, in one pass over memory and in the order of order.hpp.
#pragma once

#include "weft/backend/host/shared_count.hpp"
#include "weft/backend/host/workers.hpp"
#include "weft/backend/host/workspace.hpp"
#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

// A stretch's terms, and the data that they came from, stay in the level-2 cache until its final calls.
inline constexpr Index most_leaves_in_stretch = 1024;

// The total of the largest aligned block of stretches that ends with this one.
template <class Value>
struct ScanNode {
  SharedCount ready;
  Value total;
};

// The stretches of one scan. Threads claim them in order, and one waits only for earlier ones.
template <class Joiner>
struct ScanTree {
  using Value = typename Joiner::Value;

  const Joiner& joiner;
  ScanNode<Value>* nodes;
  SharedCount claimed{};
  SharedCount failed{};

  // Publishes a stretch's total, and finds its prefix. False if another thread has thrown.
  bool exchange(Index stretch, Value total, Value& prefix) const {
    for (Index size = 1; (stretch & size) != 0; size *= 2) {
      if (!wait_for(stretch - size)) return false;
      total = joined(joiner, nodes[stretch - size].total, total);
    }
    nodes[stretch].total = total;
    nodes[stretch].ready.add_one();
    joiner.init(&prefix);
    for (Index size = ceil_power_of_two(stretch); size > 0; size /= 2) {
      if ((stretch & size) == 0) continue;
      const Index last = (stretch & -size) - 1;
      if (!wait_for(last)) return false;
      joiner.join(&prefix, &nodes[last].total);
    }
    return true;
  }

  bool wait_for(Index node) const {
    spin_until([&] { return nodes[node].ready.has_reached(1) || failed.has_reached(1); });
    return nodes[node].ready.has_reached(1);
  }
};

// Stores the terms, and for each leaf the total of the largest aligned block that ends with it.
template <class Terms, class Joiner, class Value>
[[gnu::always_inline]] inline void sweep_up(const Terms& terms, const Joiner& joiner, Index first,
                                            Index count, Value* values, Value* nodes) {
  constexpr Index length = scan_leaf_terms<Value>;
  for (Index i = 0; i < count; ++i) {
    Value value;
    joiner.init(&value);
    terms(&value, first + i, false);
    values[i] = value;
  }
  for (Index leaf = 0; leaf < count / length; ++leaf) {
    Value total = values[leaf * length];
    for (Index t = 1; t < length; ++t) joiner.join(&total, values + leaf * length + t);
    nodes[leaf] = total;
  }
  for (Index size = 1; size < count / length; size *= 2) {
    for (Index leaf = 2 * size - 1; leaf < count / length; leaf += 2 * size) {
      nodes[leaf] = joined(joiner, nodes[leaf - size], nodes[leaf]);
    }
  }
}

// Makes the final calls, and returns what the last one left. Each node becomes the next leaf's prefix.
template <class Terms, class Joiner, class Value>
[[gnu::always_inline]] inline Value sweep_down(const Terms& terms, const Joiner& joiner, Index first,
                                               Index count, const Value* values, Value* nodes,
                                               const Value& start) {
  constexpr Index length = scan_leaf_terms<Value>;
  Value value = start;
  for (Index leaf = 0; leaf * length < count; ++leaf) {
    Value prefix = start;
    if (leaf > 0) {
      const Index before = leaf & (leaf - 1);
      prefix = nodes[leaf - 1] = joined(joiner, before == 0 ? start : nodes[before - 1], nodes[leaf - 1]);
    }
    const Index end = smaller((leaf + 1) * length, count);
    for (Index i = leaf * length; i < end; ++i) {
      value = prefix;
      terms(&value, first + i, true);
      joiner.join(&prefix, values + i);
    }
  }
  return value;
}

template <HostExecutionSpace Space, class Terms, class Joiner>
void launch_scan(const Space& space, std::string_view label, const Range& range, const Terms& terms,
                 const Joiner& joiner, bool wants_total) {
  using Value = typename Joiner::Value;
  constexpr Index length = scan_leaf_terms<Value>;
  const Index leaves =
      smaller(ceil_power_of_two(ceil_div(range.count, length * space.concurrency())), most_leaves_in_stretch);
  const Index stretches = ceil_div(range.count, leaves * length);
  const Workspace<HostSpace> shared(static_cast<std::size_t>(stretches) * sizeof(ScanNode<Value>));
  ScanTree<Joiner> tree{joiner, shared.as<ScanNode<Value>>()};
  for (Index s = 0; s < stretches; ++s) tree.nodes[s].ready.value = 0;
  Value total;
  joiner.init(&total);

  run_workers(space, label, stretches > 1, terms, [&](const Terms& own, int /*rank*/, int /*count*/) {
    const Workspace<HostSpace> kept(static_cast<std::size_t>(leaves * (length + 1)) * sizeof(Value));
    auto* const values = kept.as<Value>();
    Value* const nodes = values + leaves * length;
    try {
      for (Index stretch = 0; (stretch = tree.claimed.add_one()) < stretches;) {
        const Index offset = stretch * leaves * length;
        const Index count = smaller(leaves * length, range.count - offset);
        sweep_up(own, joiner, range.begin + offset, count, values, nodes);
        Value prefix;
        // Nothing reads the total of a short stretch, which is the last.
        if (!tree.exchange(stretch, count == leaves * length ? nodes[leaves - 1] : values[0], prefix)) return;
        const Value last = sweep_down(own, joiner, range.begin + offset, count, values, nodes, prefix);
        if (stretch == stretches - 1) total = last;
      }
    } catch (...) {
      tree.failed.add_one();
      throw;
    }
  });
  if (wants_total) joiner.deliver(&total);
}

}  // namespace WEFT_NAMESPACE::detail
