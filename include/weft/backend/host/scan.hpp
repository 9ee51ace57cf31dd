// Scans on the CPU back ends, in one pass over memory and in the order of order.hpp.
#pragma once

#include "weft/backend/host/indices.hpp"
#include "weft/backend/host/loops.hpp"
#include "weft/backend/host/shared_count.hpp"
#include "weft/backend/host/workspace.hpp"
#include "weft/backend/order.hpp"

WEFT_DETAIL_FIXED_LOOPS_BEGIN
namespace WEFT_NAMESPACE::detail {

// A stretch's terms, and the data that they came from, stay in a cache until its final calls. The prefetchers
// start afresh with each one, so a Zen 4 loses a fifth at the shorter length. An Ice Lake loses as much at
// the longer, which spills into its slow level-3 cache. The bits do not depend on it.
inline Index most_chunks_in_stretch() {
#if defined(__x86_64__)
  if (__builtin_cpu_is("intel")) return 1024;
#endif
  return 4096;
}

// The total of the largest aligned block of stretches that ends with this one.
template <class Value>
struct ScanNode {
  SharedCount ready;
  Value total;
};

// The stretches of one scan. Threads claim them in order, and one waits only for earlier ones.
template <class Reducer>
struct ScanTree {
  using Value = typename Reducer::Value;

  const Reducer& reducer;
  ScanNode<Value>* nodes;
  SharedCount claimed{};
  SharedCount failed{};

  // Publishes a stretch's total, and finds its prefix. False if another thread has thrown.
  bool exchange(Index stretch, Value total, Value& prefix) const {
    for (Index size = 1; (stretch & size) != 0; size *= 2) {
      if (!wait_for(stretch - size)) return false;
      total = joined(reducer, nodes[stretch - size].total, total);
    }
    nodes[stretch].total = total;
    nodes[stretch].ready.add_one();
    reducer.init(&prefix);
    for (Index size = ceil_power_of_two(stretch); size > 0; size /= 2) {
      if ((stretch & size) == 0) continue;
      const Index last = (stretch & -size) - 1;
      if (!wait_for(last)) return false;
      reducer.join(&prefix, &nodes[last].total);
    }
    return true;
  }

  bool wait_for(Index node) const {
    spin_until([&] { return nodes[node].ready.has_reached(1) || failed.has_reached(1); });
    return nodes[node].ready.has_reached(1);
  }
};

// One thread's stretch of terms. For each chunk it holds a node: first the total of the largest aligned block
// of chunks that ends with it, and later the next chunk's prefix.
template <class Value>
struct Stretch {
  static constexpr Index length = scan_chunk_terms<Value>;

  Value* values;
  Value* nodes;
  Index first = 0;
  Index count = 0;
  Value prefix{};

  // Keeps, for each of a chunk's first `size` terms, the total of those before it.
  template <class Terms, class Reducer>
  [[gnu::always_inline]] void sweep_up(const Terms& terms, const Reducer& reducer, Index chunk,
                                       Index size) const {
    Value total;
    reducer.init(&total);
    for (Index t = 0; t < size; ++t) {
      Value value;
      reducer.init(&value);
      terms(&value, index_after<CounterOf<Terms>>(first + chunk * length, t), false);
      values[chunk * length + t] = total;
      reducer.join(&total, &value);
    }
    nodes[chunk] = total;
  }

  template <class Reducer>
  void join_chunks(const Reducer& reducer) const {
    for (Index size = 1; size < count / length; size *= 2) {
      for (Index chunk = 2 * size - 1; chunk < count / length; chunk += 2 * size)
        nodes[chunk] = joined(reducer, nodes[chunk - size], nodes[chunk]);
    }
  }

  // Makes their final calls, and returns what the last one left.
  template <class Terms, class Reducer>
  [[gnu::always_inline]] Value sweep_down(const Terms& terms, const Reducer& reducer, Index chunk,
                                          Index size) const {
    Value start = prefix;
    if (chunk > 0) {
      const Index before = chunk & (chunk - 1);
      start = nodes[chunk - 1] = joined(reducer, before == 0 ? prefix : nodes[before - 1], nodes[chunk - 1]);
    }
    Value value = start;
    WEFT_DETAIL_KEEP_LOOP
    for (Index t = 0; t < size; ++t) {
      value = joined(reducer, start, values[chunk * length + t]);
      terms(&value, index_after<CounterOf<Terms>>(first + chunk * length, t), true);
    }
    return value;
  }
};

// A thread reads its next stretch while it writes this one, chunk by chunk, so that memory is busy both ways.
// Each new chunk takes the place of the one just written.
template <HostExecutionSpace Space, class Terms, class Reducer>
void launch_scan(const Space& space, std::string_view label, const Range& range, const Terms& terms,
                 const Reducer& reducer, bool wants_total) {
  using Value = typename Reducer::Value;
  constexpr Index length = scan_chunk_terms<Value>;
  const Index chunks =
      min(ceil_power_of_two(ceil_div(range.count, length * space.concurrency())), most_chunks_in_stretch());
  const Index stretches = ceil_div(range.count, chunks * length);
  const Workspace<HostSpace> shared(space, static_cast<std::size_t>(stretches) * sizeof(ScanNode<Value>));
  ScanTree<Reducer> tree{reducer, shared.as<ScanNode<Value>>()};
  for (Index s = 0; s < stretches; ++s) tree.nodes[s].ready.value = 0;
  Value total;
  reducer.init(&total);

  run_workers(
      space, label, stretches > 1, terms, [&](const Terms& own, int rank, int count) WEFT_DETAIL_INLINED {
        const Workspace<HostSpace> kept(Serial{},
                                        static_cast<std::size_t>(chunks * (length + 2)) * sizeof(Value));
        Stretch<Value> next{kept.as<Value>(), kept.as<Value>() + chunks * length};
        Stretch<Value> ready{next.values, next.nodes + chunks};
        try {
          // A thread's first stretch is the one that it had in a loop before, and may still have in its
          // cache.
          for (Index stretch = rank;; stretch = count + (stretches > count ? tree.claimed.add_one() : 0)) {
            next.first = range.begin + stretch * chunks * length;
            next.count = max(min(chunks * length, range.count - stretch * chunks * length), 0);
            Index chunk = 0;
            for (; chunk < min(next.count, ready.count - 1) / length; ++chunk) {
              ready.sweep_down(own, reducer, chunk, length);
              next.sweep_up(own, reducer, chunk, length);
            }
            for (Index at = chunk * length; at < max(next.count, ready.count); at += length, ++chunk) {
              if (at < ready.count) {
                const Value last = ready.sweep_down(own, reducer, chunk, min(length, ready.count - at));
                if (ready.first + at + length >= range.begin + range.count) total = last;
              }
              if (at < next.count) next.sweep_up(own, reducer, chunk, min(length, next.count - at));
            }
            if (next.count == 0) return;
            next.join_chunks(reducer);
            // Nothing reads the total of a short stretch, which is the last.
            if (!tree.exchange(stretch, next.nodes[(next.count - 1) / length], next.prefix)) return;
            std::swap(next, ready);
          }
        } catch (...) {
          tree.failed.add_one();
          throw;
        }
      });
  if (wants_total) reducer.deliver(&total);
}

}  // namespace WEFT_NAMESPACE::detail
WEFT_DETAIL_FIXED_LOOPS_END
