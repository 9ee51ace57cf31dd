// Stable sorting on the CPU back ends: each thread sorts a run, and all threads share each merge.
#pragma once

#include <algorithm>
#include <memory>

#include "weft/backend/host/loops.hpp"

namespace WEFT_NAMESPACE::detail {

// How many of the first `taken` elements of a stable merge come from `left`.
template <class T, class Less>
Index taken_from_left(const T* left, Index left_count, const T* right, Index right_count, Index taken,
                      const Less& less) {
  Index low = larger(taken - right_count, 0);
  for (Index high = smaller(taken, left_count); low < high;) {
    const Index middle = low + (high - low) / 2;
    if (less(right[taken - middle - 1], left[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// A merge sort of one run. std::stable_sort would allocate again, and clang warns of the way it does.
template <class T, class Less>
void sort_run(T* data, T* spare, Index count, const Less& less) {
  if (count <= 16) {
    for (Index i = 1; i < count; ++i)
      std::rotate(std::upper_bound(data, data + i, data[i], less), data + i, data + i + 1);
    return;
  }
  const Index half = count / 2;
  sort_run(data, spare, half, less);
  sort_run(data + half, spare + half, count - half, less);
  std::copy(spare, std::merge(data, data + half, data + half, data + count, spare, less), data);
}

template <HostExecutionSpace Space, class T, class Less>
void sort_stably(const Space& space, std::string_view label, T* data, Index count, const Less& less) {
  constexpr Index shortest_run = 2048;
  const Index length = larger(ceil_div(count, space.concurrency()), shortest_run);
  const Range runs{0, ceil_div(count, length)};
  const auto spare = std::make_unique_for_overwrite<T[]>(static_cast<std::size_t>(count));
  T* from = data;
  T* to = spare.get();
  launch_range(space, label, runs, [=](Index run) {
    sort_run(from + run * length, to + run * length, smaller(length, count - run * length), less);
  });
  for (Index width = length; width < count; width *= 2, std::swap(from, to)) {
    launch_range(space, label, runs, [=](Index run) {
      const Index first = run * length / (2 * width) * (2 * width);
      const Index left_count = smaller(width, count - first);
      const Index right_count = smaller(width, count - first - left_count);
      const T* const left = from + first;
      const T* const right = left + left_count;
      const Interval own{run * length - first, smaller((run + 1) * length, count) - first};
      const Interval lefts{taken_from_left(left, left_count, right, right_count, own.begin, less),
                           taken_from_left(left, left_count, right, right_count, own.end, less)};
      std::merge(left + lefts.begin, left + lefts.end, right + (own.begin - lefts.begin),
                 right + (own.end - lefts.end), to + first + own.begin, less);
    });
  }
  if (from != data) launch_range(space, label, Range{0, count}, [=](Index i) { data[i] = from[i]; });
}

template <HostExecutionSpace Space, class Key, class Value, class Less>
void sort_stably(const Space& space, std::string_view label, Key* keys, Value* values, Index count,
                 const Less& less) {
  struct Entry {
    Key key;
    Value value;
  };
  const auto storage = std::make_unique_for_overwrite<Entry[]>(static_cast<std::size_t>(count));
  Entry* const entries = storage.get();
  const Range all{0, count, 4096};
  launch_range(space, label, all, [=](Index i) { entries[i] = {keys[i], values[i]}; });
  sort_stably(space, label, entries, count,
              [&less](const Entry& a, const Entry& b) { return less(a.key, b.key); });
  launch_range(space, label, all, [=](Index i) {
    keys[i] = entries[i].key;
    values[i] = entries[i].value;
  });
}

}  // namespace WEFT_NAMESPACE::detail
