// Builds compressed rows from triplets, with a thread for each.
//
// Atomics deal the triplets out to their rows, in any order. Sorting each row by column, and then by place in
// the list, makes the result independent of that order.
#pragma once

#include "weft/kernels/generic/entry_loop.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

template <class Half>
struct alignas(2 * sizeof(Half)) TripletKey {
  Half place;
  Half column;

  WEFT_FORCE_INLINE friend bool operator<(const TripletKey& a, const TripletKey& b) {
    if constexpr (sizeof(Half) == 4) {
      return (std::uint64_t{a.column} << 32 | a.place) < (std::uint64_t{b.column} << 32 | b.place);
    } else {
      return a.column != b.column ? a.column < b.column : a.place < b.place;
    }
  }
};

template <class Source>
struct CountTriplets {
  Source source;
  Index rows;
  Index columns;
  Index* counts;
  FirstIndex outside;

  WEFT_FORCE_INLINE void operator()(Index t) const {
    if (!is_below(source.row(t), rows) || !is_below(source.column(t), columns)) return outside.report(t);
    weft::atomic_add(counts + source.row(t), 1);
  }
};

template <class Source, class Half>
struct DealTriplets {
  Source source;
  const Index* offsets;
  Index* counts;
  TripletKey<Half>* keys;

  WEFT_FORCE_INLINE void operator()(Index t) const {
    const Index row = source.row(t);
    keys[offsets[row + 1] - weft::atomic_fetch_add(counts + row, -1)] = {static_cast<Half>(t),
                                                                         static_cast<Half>(source.column(t))};
  }
};

// Sorts each run of a row by counting the smaller keys. Notes the length of any row of several runs.
template <class Key>
struct SortRuns {
  static constexpr Index run = 128;

  RowOffsets<Index> matrix;
  const Key* from;
  Key* to;
  Index* longest;

  WEFT_FORCE_INLINE void operator()(Index row, Index entry) const {
    const Interval all = matrix.entries_of(row);
    if (entry == all.begin + run) raise_to(longest, all.size());
    const Index first = entry - (entry - all.begin) % run;
    const auto count = static_cast<int>(min(run, all.end - first));
    const Key own = from[entry];
    int smaller = 0;
    WEFT_UNROLL_BY(4)
    for (int k = 0; k < count; ++k) smaller += from[first + k] < own ? 1 : 0;
    to[first + smaller] = own;
  }
};

template <class Key>
struct MergeRuns {
  RowOffsets<Index> matrix;
  const Key* from;
  Key* to;
  Index run;  // a power of two

  WEFT_FORCE_INLINE void operator()(Index row, Index entry) const {
    const Interval all = matrix.entries_of(row);
    const Index own_run = (entry - all.begin) & -run;
    const Index other = min(all.begin + (own_run ^ run), all.end);
    const Key own = from[entry];
    Interval range{other, min(other + run, all.end)};
    while (range.size() > 0) {
      const Index middle = range.begin + range.size() / 2;
      range = from[middle] < own ? Interval{middle + 1, range.end} : Interval{range.begin, middle};
    }
    to[entry - (own_run & run) + range.begin - other] = own;
  }
};

template <class Key>
struct MarkFirstOfColumn {
  const Index* offsets;
  const Key* keys;
  Index* is_first;

  WEFT_FORCE_INLINE void operator()(Index row, Index entry) const {
    is_first[entry] = entry == offsets[row] || keys[entry].column != keys[entry - 1].column ? 1 : 0;
  }
};

template <class Source, class Key, class Ordinal>
struct SumTriplets {
  using T = typename Source::value_type;

  Source source;
  const Key* keys;
  const Index* firsts_before;  // null if no column occurs twice in a row
  Ordinal* indices;
  T* values;

  WEFT_FORCE_INLINE void operator()(Index k) const {
    const Index entry = firsts_before == nullptr ? k : firsts_before[k];
    if (firsts_before != nullptr && firsts_before[k + 1] == entry) return;
    indices[entry] = static_cast<Ordinal>(keys[k].column);
    T sum = source.value(static_cast<Index>(keys[k].place));
    while (firsts_before != nullptr && ++k < source.count && firsts_before[k + 1] == entry + 1)
      sum += source.value(static_cast<Index>(keys[k].place));
    values[entry] = sum;
  }
};

struct LookUpOffsets {
  const Index* table;
  Index* offsets;

  WEFT_FORCE_INLINE void operator()(Index row) const { offsets[row] = table[offsets[row]]; }
};

template <class Source>
struct ReadTriplet {
  Source source;
  Index t;
  Index* place;

  WEFT_FUNCTION void operator()(Index k) const { place[k] = k == 0 ? source.row(t) : source.column(t); }
};

struct GenericAssembly {
  template <class Memory, class Ordinal, class Space, class Source, class T = typename Source::value_type>
  static CsrArrays<T, Memory, Ordinal> launch(const Space& space, const AssemblyJob& job,
                                              const Source& source) {
    using Half = std::conditional_t<sizeof(Ordinal) <= 4, std::uint32_t, std::uint64_t>;
    using Key = TripletKey<Half>;
    if (!std::in_range<Half>(source.count)) {
      throw_error(csr_message(job.label, job.rows, job.columns)
                  << source.count << " triplets in GPU memory need an Ordinal of 64 bits");
    }
    CsrArrays<T, Memory, Ordinal> out{job.columns, unwritten<Index, Memory>(job.label, job.rows + 1), {}, {}};
    Index* const offsets = out.offsets.data();
    const auto counts = zeroed<Index, Memory>(space, job.label, job.rows + 2);
    Index* const results = counts.data() + job.rows;
    const FirstIndex outside{results};
    launch_loop(space, "CsrMatrix", source.count,
                CountTriplets<Source>{source, job.rows, job.columns, counts.data(), outside});
    if (scan_counts(space, counts.data(), offsets, job.rows) < source.count) {
      const Index t = outside.result(space);
      launch_loop(space, "CsrMatrix", 2, ReadTriplet<Source>{source, t, results});
      throw_outside(job, t, fetch(space, results), fetch(space, results + 1));
    }
    auto keys = unwritten<Key, Memory>(job.label, source.count);
    launch_loop(space, "CsrMatrix", source.count,
                DealTriplets<Source, Half>{source, offsets, counts.data(), keys.data()});
    const RowOffsets<Index> dealt{offsets, job.rows, source.count};
    keys = sorted(space, dealt, keys, results + 1);

    View<Index*, Memory> firsts;
    Index entries = source.count;
    if (!job.in_order) {
      firsts = unwritten<Index, Memory>(job.label, source.count + 1);
      GenericEntryLoop::launch(space, "CsrMatrix", dealt,
                               MarkFirstOfColumn<Key>{offsets, keys.data(), firsts.data()});
      entries = scan_counts(space, firsts.data(), firsts.data(), source.count);
      launch_loop(space, "CsrMatrix", job.rows + 1, LookUpOffsets{firsts.data(), offsets});
    }
    out.allocate_entries(job.label, entries);
    launch_loop(space, "CsrMatrix", source.count,
                SumTriplets<Source, Key, Ordinal>{source, keys.data(),
                                                  entries < source.count ? firsts.data() : nullptr,
                                                  out.indices.data(), out.values.data()});
    return out;
  }

 private:
  template <class Space, class Key, class Memory>
  static View<Key*, Memory> sorted(const Space& space, const RowOffsets<Index>& matrix,
                                   View<Key*, Memory> spare, Index* longest_row) {
    auto keys = unwritten<Key, Memory>("CsrMatrix", matrix.entries);
    GenericEntryLoop::launch(space, "CsrMatrix", matrix,
                             SortRuns<Key>{matrix, spare.data(), keys.data(), longest_row});
    const Index longest = fetch(space, longest_row);
    for (Index run = SortRuns<Key>::run; run < longest; run *= 2) {
      GenericEntryLoop::launch(space, "CsrMatrix", matrix,
                               MergeRuns<Key>{matrix, keys.data(), spare.data(), run});
      std::swap(keys, spare);
    }
    return keys;
  }
};

}  // namespace WEFT_NAMESPACE::detail::sparse
