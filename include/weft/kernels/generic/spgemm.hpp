// The product of two sparse matrices on very many threads, with a hash table in scratch for each row.
//
// A member's lanes share one row of B at a time. Its columns all differ, so the sums need no atomics, and
// take their terms in a fixed order. Rows that overflow their table are done again with a larger one.
#pragma once

#include "weft/kernels/sparse_arrays.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

// Open addressing. It takes no more keys once it is half full, which leaves a slot for each lane's last.
template <class T, class Key>
struct RowTable {
  static constexpr Key vacant = -1;

  T* sums;
  Key* slots;
  Key* keys;  // in the order in which they came
  int* size;
  int bits;

  static Index bytes(int bits, bool with_sums) {
    return (Index{1} << bits) * static_cast<Index>(2 * sizeof(Key) + (with_sums ? sizeof(T) : 0)) + 16;
  }

  WEFT_FORCE_INLINE int capacity() const { return 1 << bits; }

  WEFT_FORCE_INLINE int home_of(Key key) const {
    const auto folded = static_cast<std::uint32_t>(static_cast<Index>(key) ^ static_cast<Index>(key) >> 32);
    return static_cast<int>(folded * 0x9e3779b1U >> (32 - bits));
  }

  // -1 if the table is too full.
  WEFT_FORCE_INLINE int insert(Key key) const {
    for (int slot = home_of(key);; slot = (slot + 1) & (capacity() - 1)) {
      Key found = weft::atomic_load(slots + slot);
      if (found == vacant) {
        if (weft::atomic_load(size) > capacity() / 2) return -1;
        found = weft::atomic_compare_exchange(slots + slot, Key{vacant}, key);
        if (found == vacant) keys[weft::atomic_fetch_add(size, 1)] = found = key;
      }
      if (found == key) return slot;
    }
  }

  WEFT_FORCE_INLINE int find(Key key) const {
    int slot = home_of(key);
    while (slots[slot] != key) slot = (slot + 1) & (capacity() - 1);
    return slot;
  }
};

template <class Ordinal>
using TableKey = std::conditional_t<(std::numeric_limits<Ordinal>::digits < 32), int, Index>;

// Counts the entries of some rows or, given where they go, computes them.
template <class Space, class T, class Ordinal>
struct HashedRows {
  using Key = TableKey<Ordinal>;
  using Table = RowTable<T, Key>;
  static constexpr int longest_ranked = 128;

  ProductJob<T, Ordinal> job;
  Index* offsets;
  bool writes;
  Ordinal* indices;
  T* values;
  const Index* rows = nullptr;  // null for all
  Index count = 0;
  Index* postponed = nullptr;  // their count, and then the rows
  int bits = 0;
  int level = 0;

  WEFT_FORCE_INLINE void operator()(const TeamMember<Space>& member) const {
    const Index own = member.league_rank() * member.team_size() + member.team_rank();
    if (own >= count) return;
    const Index row = rows == nullptr ? own : rows[own];
    const Index capacity = Index{1} << bits;
    if (writes && offsets[row + 1] - offsets[row] > capacity / 2) return postpone(member, row);
    const Table table = empty_table(member);
    const Interval entries = job.a.entries_of(row);
    for (Index e = entries.begin; e < entries.end; ++e) {
      const Interval terms = job.terms_of(e);
      const T factor = writes ? job.a.values[e] : T{0};
      weft::parallel_for(ThreadVectorRange(member, terms.begin, terms.end), [&](Index t) {
        const T other = writes ? job.b.values[t] : T{0};
        const int slot = table.insert(static_cast<Key>(job.b.indices[t]));
        if (writes) table.sums[slot] += static_cast<T>(factor * other);
      });
    }
    if (writes) return write(member, table, offsets[row]);
    if (*table.size > capacity / 2) return postpone(member, row);
    weft::single(PerThread(member), [&] { offsets[row] = *table.size; });
  }

 private:
  WEFT_FORCE_INLINE void postpone(const TeamMember<Space>& member, Index row) const {
    weft::single(PerThread(member), [&] { postponed[weft::atomic_fetch_add(postponed, 1) + 1] = row; });
  }

  template <class Element>
  WEFT_FORCE_INLINE Element* take(const TeamMember<Space>& member, Index elements) const {
    return View<Element*, ScratchSpace<Space>, MemoryUnmanaged>(member.thread_scratch(level), elements)
        .data();
  }

  WEFT_FORCE_INLINE Table empty_table(const TeamMember<Space>& member) const {
    const Index capacity = Index{1} << bits;
    const Table table{take<T>(member, writes ? capacity : 0), take<Key>(member, capacity),
                      take<Key>(member, capacity), take<int>(member, 1), bits};
    weft::parallel_for(ThreadVectorRange(member, capacity), [&](int slot) {
      table.slots[slot] = Table::vacant;
      if (writes) table.sums[slot] = T{0};
      if (slot == 0) *table.size = 0;
    });
    return table;
  }

  WEFT_FORCE_INLINE void write(const TeamMember<Space>& member, const Table& table, Index first) const {
    const int size = *table.size;
    const bool ranks = job.sorted && size <= longest_ranked;
    if (job.sorted && !ranks) sort(member, table.keys, size);
    weft::parallel_for(ThreadVectorRange(member, size), [&](int k) {
      const Key key = table.keys[k];
      int place = ranks ? 0 : k;
      for (int other = 0; ranks && other < size; ++other) place += table.keys[other] < key ? 1 : 0;
      indices[first + place] = static_cast<Ordinal>(key);
      values[first + place] = table.sums[table.find(key)];
    });
  }

  // A bitonic network whose exchanges all go one way, so that it needs no padding.
  WEFT_FORCE_INLINE static void sort(const TeamMember<Space>& member, Key* keys, int size) {
    for (int run = 1; run < size; run *= 2) {
      for (int gap = run; gap > 0; gap /= 2) {
        const int mask = gap == run ? 2 * run - 1 : gap;
        weft::parallel_for(ThreadVectorRange(member, size), [&](int k) {
          const int other = k ^ mask;
          if (other < k || other >= size || keys[k] < keys[other]) return;
          const Key larger = keys[k];
          keys[k] = keys[other];
          keys[other] = larger;
        });
      }
    }
  }
};

struct GenericSpgemm {
  template <class Memory, class Space, class T, class Ordinal>
  static CsrArrays<T, Memory, Ordinal> launch(const Space& space, const ProductJob<T, Ordinal>& job) {
    const Index rows = job.a.rows;
    CsrArrays<T, Memory, Ordinal> out{job.b.columns, unwritten<Index, Memory>(job.label, rows + 1), {}, {}};
    Index* const offsets = out.offsets.data();
    const Index terms = ceil_div(job.a.entries, max(rows, 1)) * ceil_div(job.b.entries, max(job.b.rows, 1));
    using Kernel = HashedRows<Space, T, Ordinal>;
    for_all_rows<Memory>(space, Kernel{job, offsets, false, nullptr, nullptr}, min(terms, 64));
    const Index entries = scan_counts(space, offsets, offsets, rows);
    out.allocate_entries(job.label, entries);
    for_all_rows<Memory>(space, Kernel{job, offsets, true, out.indices.data(), out.values.data()},
                         min(entries / max(rows, 1) * 5 / 4, 256));
    return out;
  }

  // (R A) P
  template <class Memory, class Space, class T, class Ordinal>
  static CsrArrays<T, Memory, Ordinal> triple(const Space& space, const ProductJob<T, Ordinal>& first,
                                              const CsrRows<T, Ordinal, Index>& p) {
    return launch<Memory>(space, ProductJob<T, Ordinal>{first.label, launch<Memory>(space, first).rows(), p});
  }

 private:
  template <class Memory, class Space, class Kernel>
  static void for_all_rows(const Space& space, Kernel kernel, Index usual_length) {
    using Sizes = Kernels<Space>;
    const Index rows_of_b = max(kernel.job.b.rows, 1);
    const Index wanted_lanes = ceil_power_of_two((kernel.job.b.entries + rows_of_b / 2) / rows_of_b);
    View<Index*, Memory> pending;
    kernel.count = kernel.job.a.rows;
    kernel.bits = 4;
    while ((Index{1} << kernel.bits) < 2 * usual_length) ++kernel.bits;
    for (; kernel.count > 0; kernel.bits += 2) {
      if (kernel.bits > 30)
        throw_error(Message() << "spgemm: a row of the product is too long for GPU memory");
      const Index capacity = Index{1} << kernel.bits;
      const Index lanes = min(max(wanted_lanes, capacity / 16), min(Sizes::spmv_lanes, capacity / 4));
      const Index bytes = Kernel::Table::bytes(kernel.bits, kernel.writes) + 64;
      kernel.level = bytes <= Sizes::spgemm_team_bytes ? 0 : 1;
      Index members = Sizes::spgemm_team_threads / lanes;
      while (members > 1 && members * bytes > Sizes::spgemm_team_bytes) members /= 2;
      const auto postponed = unwritten<Index, Memory>("spgemm", kernel.count + 1);
      zero_bytes(space, postponed.data(), sizeof(Index));
      kernel.postponed = postponed.data();
      TeamPolicy<Space> teams(space, ceil_div(kernel.count, members), static_cast<int>(members),
                              static_cast<int>(lanes));
      teams.set_scratch_size(kernel.level, PerThread(static_cast<std::size_t>(bytes)));
      weft::parallel_for("spgemm", teams, kernel);
      kernel.count = fetch(space, postponed.data());
      pending = postponed;
      kernel.rows = pending.data() + 1;
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail::sparse
