// Builds compressed rows from triplets, with a thread for each.
//
// A stable sort by row and column leaves those of one place together, in the order of the list.
#pragma once

#include <bit>

#include "weft/kernels/sort.hpp"
#include "weft/kernels/sparse_arrays.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

// A key has the row above `column_bits` of the column. With none, the sort is by row alone.
template <class Key, class Place>
struct SortedTriplets {
  Key* keys;
  Place* places;  // in the list
  Index count;
  int column_bits;
  Index* firsts_before = nullptr;  // how many different keys come before each, unless all count as different

  WEFT_FORCE_INLINE Index entry_of(Index k) const { return firsts_before == nullptr ? k : firsts_before[k]; }
};

template <class Source, class Key, class Place>
struct MakeKeys {
  Source source;
  SortedTriplets<Key, Place> list;
  Index rows;
  Index columns;
  FirstIndex outside;

  WEFT_FORCE_INLINE void operator()(Index t) const {
    const Index row = source.row(t);
    const Index column = source.column(t);
    if (!is_below(row, rows) || !is_below(column, columns)) outside.report(t);
    list.keys[t] = static_cast<Key>(static_cast<Key>(row) << list.column_bits |
                                    static_cast<Key>(list.column_bits > 0 ? column : 0));
    list.places[t] = static_cast<Place>(t);
  }
};

template <class Key, class Place>
struct CountKeys {
  SortedTriplets<Key, Place> list;

  WEFT_FORCE_INLINE void operator()(Index k, Index& before, bool final) const {
    if (final) list.firsts_before[k] = before;
    before += k < list.count && (k == 0 || list.keys[k] != list.keys[k - 1]) ? 1 : 0;
  }
};

template <class Key, class Place>
struct FindRowStarts {
  SortedTriplets<Key, Place> list;
  Index* offsets;

  WEFT_FORCE_INLINE void operator()(Index row) const {
    Interval range{0, list.count};
    while (range.size() > 0) {
      const Index middle = range.begin + range.size() / 2;
      range = static_cast<Index>(list.keys[middle] >> list.column_bits) < row
                  ? Interval{middle + 1, range.end}
                  : Interval{range.begin, middle};
    }
    offsets[row] = list.entry_of(range.begin);
  }
};

template <class Source, class Key, class Place, class Ordinal>
struct SumTriplets {
  using T = typename Source::value_type;

  Source source;
  SortedTriplets<Key, Place> list;
  Ordinal* indices;
  T* values;

  WEFT_FORCE_INLINE void operator()(Index k) const {
    const Key key = list.keys[k];
    const bool merges = list.firsts_before != nullptr;
    if (merges && k > 0 && list.keys[k - 1] == key) return;
    const auto place = static_cast<Index>(list.places[k]);
    const Index column =
        merges ? static_cast<Index>(key & ((Key{1} << list.column_bits) - 1)) : source.column(place);
    T sum = source.value(place);
    for (Index next = k + 1; merges && next < list.count && list.keys[next] == key; ++next)
      sum += source.value(static_cast<Index>(list.places[next]));
    indices[list.entry_of(k)] = static_cast<Ordinal>(column);
    values[list.entry_of(k)] = sum;
  }
};

template <class Source>
struct ReadTriplet {
  Source source;
  Index t;
  Index* place;

  WEFT_FUNCTION void operator()(Index k) const { place[k] = k == 0 ? source.row(t) : source.column(t); }
};

struct GenericAssembly {
  template <class Memory, class Ordinal, bool InOrder = false, class Space, class Source,
            class T = typename Source::value_type>
  static CsrArrays<T, Memory, Ordinal> launch(const Space& space, const AssemblyJob& job,
                                              const Source& source) {
    using Place = std::conditional_t<sizeof(Ordinal) <= 4, std::uint32_t, std::uint64_t>;
    using Key = std::conditional_t<InOrder, Place, std::uint64_t>;
    const auto bits_of = [](Index extent) {
      return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(max(extent, 2) - 1)));
    };
    const int column_bits = InOrder ? 0 : bits_of(job.columns);
    const int bits = bits_of(job.rows) + column_bits;
    if (!std::in_range<Place>(source.count) || bits > std::numeric_limits<Key>::digits) {
      throw_error(csr_message(job.label, job.rows, job.columns)
                  << "in GPU memory, over 2^32 triplets need an Ordinal of 64 bits, and a row and a column "
                     "must fit 64 bits together");
    }
    CsrArrays<T, Memory, Ordinal> out{job.columns, unwritten<Index, Memory>(job.label, job.rows + 1), {}, {}};
    const auto keys = unwritten<Key, Memory>(job.label, source.count);
    const auto places = unwritten<Place, Memory>(job.label, source.count);
    const auto results = zeroed<Index, Memory>(space, job.label, 2);
    const FirstIndex outside{results.data()};
    SortedTriplets<Key, Place> list{keys.data(), places.data(), source.count, column_bits};
    launch_loop(space, "CsrMatrix", source.count,
                MakeKeys<Source, Key, Place>{source, list, job.rows, job.columns, outside});
    if (const Index t = InOrder ? largest_index : outside.result(space); t < source.count) {
      launch_loop(space, "CsrMatrix", 2, ReadTriplet<Source>{source, t, results.data()});
      throw_outside(job, t, fetch(space, results.data()), fetch(space, results.data() + 1));
    }
    if (source.count > 1)
      Kernels<Space>::template Sort<Key, Place>::launch(space, "CsrMatrix", list.keys, list.places,
                                                        source.count, AscendingBits{{}, bits});

    const auto firsts = unwritten<Index, Memory>(job.label, InOrder ? 0 : source.count + 1);
    if constexpr (!InOrder) {
      list.firsts_before = firsts.data();
      weft::parallel_scan("CsrMatrix", RangePolicy<Space>(space, 0, source.count + 1),
                          CountKeys<Key, Place>{list});
    }
    launch_loop(space, "CsrMatrix", job.rows + 1, FindRowStarts<Key, Place>{list, out.offsets.data()});
    out.allocate_entries(job.label, InOrder ? source.count : fetch(space, firsts.data() + source.count));
    launch_loop(
        space, "CsrMatrix", source.count,
        SumTriplets<Source, Key, Place, Ordinal>{source, list, out.indices.data(), out.values.data()});
    return out;
  }
};

}  // namespace WEFT_NAMESPACE::detail::sparse
