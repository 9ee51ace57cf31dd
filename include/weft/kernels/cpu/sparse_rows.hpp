// What a CPU's sparse kernels share: a part of the rows for each thread, and the tools to merge one row.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "weft/kernels/sparse_arrays.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

template <class Space>
Index parts_for(const Space& space, Index work) {
  return work < CpuKernels::sparse_least_parallel_work ? 1 : space.concurrency();
}

// Calls body(part) for each part, on a thread of its own.
template <class Space, class Body>
void for_each_part(const Space& space, const char* label, Index parts, const Body& body) {
  launch_loop(space, label, parts, body, 1);
}

struct CpuEntryLoop {
  template <class Space, class Offset, class Body>
  static void launch(const Space& space, const char* label, const RowOffsets<Offset>& matrix,
                     const Body& body) {
    if (matrix.entries == 0) return;
    const Index parts = parts_for(space, matrix.entries + matrix.rows);
    for_each_part(space, label, parts, [=](Index part) {
      const Interval rows = matrix.rows_of_share(part, parts);
      for (Index row = rows.begin; row < rows.end; ++row) {
        const Interval entries = matrix.entries_of(row);
        for (Index entry = entries.begin; entry < entries.end; ++entry) body(row, entry);
      }
    });
  }
};

// A thread's zeros, one for each column. The system provides only the pages that the thread touches.
template <class T>
class ColumnTable {
 public:
  explicit ColumnTable(Index columns)
      : data_(static_cast<T*>(std::calloc(static_cast<std::size_t>(columns) + 1, sizeof(T)))) {
    if (data_ == nullptr)
      throw_error(Message() << "there is no memory for a table of " << columns << " columns");
  }

  T* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };

  std::unique_ptr<T, Free> data_;
};

// Numbers the columns that occur from 0, in order, if a table of all columns would dwarf the entries.
template <class Ordinal>
class UsedColumns {
 public:
  UsedColumns(const Ordinal* indices, Index entries, Index columns) : indices_(indices), columns_(columns) {
    if (entries == 0) columns_ = 0;
    if (columns_ / 16 <= entries + 4096) return;
    used_.assign(indices, indices + entries);
    std::sort(used_.begin(), used_.end());
    used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
    columns_ = std::ssize(used_);
    numbers_.assign(indices, indices + entries);
    for (Ordinal& index : numbers_)
      index = static_cast<Ordinal>(first_at_least(used_.data(), {0, columns_}, static_cast<Index>(index)));
    indices_ = numbers_.data();
  }

  const Ordinal* indices() const { return indices_; }
  Index columns() const { return columns_; }

  void restore(Ordinal* indices, Index entries) const {
    if (used_.empty()) return;
    for (Index e = 0; e < entries; ++e) indices[e] = used_[static_cast<std::size_t>(indices[e])];
  }

 private:
  const Ordinal* indices_;
  Index columns_;
  std::vector<Ordinal> used_;
  std::vector<Ordinal> numbers_;
};

// These sorts may read this far beyond their keys.
inline constexpr Index sort_padding = 8;

inline constexpr Index most_ranked_keys = 160;

// Calls place(rank, k) for each of a few keys. It counts the smaller ones, which runs in vectors and
// mispredicts no branch.
template <class Ordinal, class Place>
[[gnu::always_inline]] inline void rank_distinct(const Ordinal* keys, Index count, const Place& place) {
  using Keys [[gnu::vector_size(sort_padding / 2 * sizeof(Ordinal))]] = Ordinal;
  for (Index first = 0; first < count; first += sort_padding) {
    Keys block[2];
    __builtin_memcpy(block, keys + first, sizeof block);
    decltype(block[0] < block[1]) smaller[2] = {};
    for (Index k = 0; k < count; ++k) {
      const Keys key = Keys{} + keys[k];  // nvcc 12.2 aborts on comparing a scalar with a vector
      smaller[0] -= key < block[0];
      smaller[1] -= key < block[1];
    }
    Ordinal ranks[sort_padding];
    __builtin_memcpy(ranks, smaller, sizeof ranks);
    const Index present = min(sort_padding, count - first);
    for (Index k = 0; k < present; ++k) place(ranks[k], first + k);
  }
}

template <class Ordinal>
void sort_distinct(const Ordinal* keys, Index count, Ordinal* sorted) {
  if (count <= most_ranked_keys)
    return rank_distinct(keys, count, [=](Ordinal rank, Index k) { sorted[rank] = keys[k]; });
  std::copy_n(keys, count, sorted);
  std::sort(sorted, sorted + count);
}

// Room for at least `count` elements.
template <class T>
T* room_for(std::vector<T>& buffer, Index count) {
  if (std::ssize(buffer) < count) buffer.resize(static_cast<std::size_t>(2 * count));
  return buffer.data();
}

}  // namespace WEFT_NAMESPACE::detail::sparse
