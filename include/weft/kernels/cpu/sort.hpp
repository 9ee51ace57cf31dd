// A stable merge sort for a few threads: each sorts one run, and all share each merge. Numbers in
// their default order go to radix_sort.hpp.
#pragma once

#include <algorithm>
#include <utility>

#include "weft/kernels/cpu/radix_sort.hpp"
#include "weft/kernels/generic/sort.hpp"

namespace WEFT_NAMESPACE::detail {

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

template <class Space, class T, class Less>
void sort_in_runs(const Space& space, std::string_view label, T* data, Index count, const Less& less) {
  const Index length = max(ceil_div(count, space.concurrency()), CpuKernels::sort_shortest_run);
  const Range runs{0, ceil_div(count, length)};
  const Workspace<HostSpace> spare(space, static_cast<std::size_t>(count) * sizeof(T));
  const Workspace<HostSpace> splits(space, static_cast<std::size_t>(runs.count) * sizeof(Interval));
  auto* const lefts = splits.as<Interval>();  // what each thread takes from the left half of its merge
  T* from = data;
  T* to = spare.as<T>();
  launch_range(space, label, runs, [=](Index run) {
    sort_run(from + run * length, to + run * length, min(length, count - run * length), less);
  });
  for (Index width = length; width < count; width *= 2, std::swap(from, to)) {
    // A comparison that is no strict weak order can make the searches disagree. So each chunk starts where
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
    launch_range(space, label, runs, [=](Index chunk) {
      const Index first = chunk * length / (2 * width) * (2 * width);
      const T* const left = from + first;
      const T* const right = left + min(width, count - first);
      const Interval own{chunk * length - first, min((chunk + 1) * length, count) - first};
      merge_runs(left + lefts[chunk].begin, left + lefts[chunk].end, right + (own.begin - lefts[chunk].begin),
                 right + (own.end - lefts[chunk].end), to + first + own.begin, less);
    });
  }
  if (from != data) launch_range(space, label, Range{0, count}, [=](Index i) { data[i] = from[i]; });
}

template <class Key, class Value>
struct CpuSort {
  template <class Space, class Less>
  static void launch(const Space& space, const char* label, Key* keys, Value* values, Index count,
                     const Less& less) {
    if (count < 2) return;
    struct Entry {
      Key key;
      std::conditional_t<std::is_void_v<Value>, char, Value> value;
    };
    if constexpr (alignof(Entry) > 256) {  // more than a workspace has
      GenericSort<Key, Value>::launch(space, label, keys, values, count, less);
    } else if constexpr (RadixOrder<Key, Less>) {
      sort_numbers(space, label, SortArrays<Key, Value>{keys, values}, count);
    } else if constexpr (std::is_void_v<Value>) {
      sort_in_runs(space, label, keys, count, less);
    } else {
      const Workspace<HostSpace> room(space, static_cast<std::size_t>(count) * sizeof(Entry));
      auto* const entries = room.as<Entry>();
      const Range all{0, count, CpuKernels::least_parallel_points};
      launch_range(space, label, all, [=](Index i) { entries[i] = {keys[i], values[i]}; });
      sort_in_runs(space, label, entries, count,
                   [less](const Entry& a, const Entry& b) { return less(a.key, b.key); });
      launch_range(space, label, all, [=](Index i) {
        keys[i] = entries[i].key;
        values[i] = entries[i].value;
      });
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
