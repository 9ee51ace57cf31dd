// Stable sorting on the CPU back ends: each thread sorts a run, and all threads share each merge.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "weft/backend/host/loops.hpp"
#include "weft/backend/host/memory.hpp"
#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE::detail {

// How many of the first `taken` elements of a stable merge come from `left`.
template <class T, class Less>
Index taken_from_left(const T* left, Index left_count, const T* right, Index right_count, Index taken,
                      const Less& less) {
  Index low = max(taken - right_count, 0);
  for (Index high = min(taken, left_count); low < high;) {
    const Index middle = low + (high - low) / 2;
    if (less(right[taken - middle - 1], left[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// Unlike std::merge, this is defined for any comparison.
template <class T, class Less>
void merge_runs(const T* left, const T* left_end, const T* right, const T* right_end, T* out,
                const Less& less) {
  while (left != left_end && right != right_end) *out++ = less(*right, *left) ? *right++ : *left++;
  std::copy(right, right_end, std::copy(left, left_end, out));
}

// A merge sort of one run. std::stable_sort may leave the array if the comparison is no strict weak order.
template <class T, class Less>
void sort_run(T* data, T* spare, Index count, const Less& less) {
  if (count <= 8) {
    for (Index i = 1; i < count; ++i) {
      const T moving = data[i];
      Index place = i;
      for (; place > 0 && less(moving, data[place - 1]); --place) data[place] = data[place - 1];
      data[place] = moving;
    }
    return;
  }
  const Index half = count / 2;
  sort_run(data, spare, half, less);
  sort_run(data + half, spare + half, count - half, less);
  merge_runs(data, data + half, data + half, data + count, spare, less);
  std::copy(spare, spare + count, data);
}

struct ReleaseHostMemory {
  void operator()(void* data) const { release(HostSpace{}, data); }
};

template <class T>
std::unique_ptr<T[], ReleaseHostMemory> sort_workspace(std::string_view label, Index count) {
  const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
  void* const data = allocate(HostSpace{}, bytes, alignof(T));
  if (data == nullptr)
    throw_error(Message() << "HostSpace has no room for the workspace of " << in_quotes(label) << ", of "
                          << bytes << " bytes");
  return std::unique_ptr<T[], ReleaseHostMemory>(static_cast<T*>(data));
}

template <HostExecutionSpace Space, class T, class Less>
void sort_stably(const Space& space, std::string_view label, T* data, Index count, const Less& less) {
  if (count < 2) return;
  constexpr Index shortest_run = 2048;
  const Index length = max(ceil_div(count, space.concurrency()), shortest_run);
  const Range runs{0, ceil_div(count, length)};
  const auto spare = sort_workspace<T>(label, count);
  const auto split_storage = sort_workspace<Interval>(label, runs.count);
  Interval* const lefts = split_storage.get();  // what each thread takes from the left half of its merge
  T* from = data;
  T* to = spare.get();
  launch_range(space, label, runs, [=](Index run) {
    sort_run(from + run * length, to + run * length, min(length, count - run * length), less);
  });
  for (Index width = length; width < count; width *= 2, std::swap(from, to)) {
    // A comparison that is no strict weak order can make the searches disagree. So each share starts where
    // the one before it ends, and is held to its length.
    launch_range(space, label, Range{0, ceil_div(count, 2 * width), runs.count}, [=](Index merge) {
      const Index first = merge * 2 * width;
      const Index left_count = min(width, count - first);
      const Index total = min(2 * width, count - first);
      for (Index done = 0, taken = 0; done < total; done += length) {
        const Index end = min(done + length, total);
        const Index found = taken_from_left(from + first, left_count, from + first + left_count,
                                            total - left_count, end, less);
        const Index next = std::clamp(found, taken, taken + end - done);
        lefts[(first + done) / length] = {std::exchange(taken, next), next};
      }
    });
    launch_range(space, label, runs, [=](Index run) {
      const Index first = run * length / (2 * width) * (2 * width);
      const T* const left = from + first;
      const T* const right = left + min(width, count - first);
      const Interval own{run * length - first, min((run + 1) * length, count) - first};
      merge_runs(left + lefts[run].begin, left + lefts[run].end, right + (own.begin - lefts[run].begin),
                 right + (own.end - lefts[run].end), to + first + own.begin, less);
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
  if (count < 2) return;
  const auto storage = sort_workspace<Entry>(label, count);
  Entry* const entries = storage.get();
  const Range all{0, count, 4096};
  launch_range(space, label, all, [=](Index i) { entries[i] = {keys[i], values[i]}; });
  sort_stably(space, label, entries, count,
              [less](const Entry& a, const Entry& b) { return less(a.key, b.key); });
  launch_range(space, label, all, [=](Index i) {
    keys[i] = entries[i].key;
    values[i] = entries[i].value;
  });
}

}  // namespace WEFT_NAMESPACE::detail
