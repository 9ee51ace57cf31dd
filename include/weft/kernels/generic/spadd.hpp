// The sum of two sparse matrices with sorted rows, with a thread for each entry.
//
// An entry of the sum comes after so many entries of A, and so many of those that B alone has.
#pragma once

#include "weft/kernels/generic/entry_loop.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

template <class Rows>
struct MarkOnlyInB {
  Rows a;
  Rows b;
  Index* only_in_b;

  WEFT_FORCE_INLINE void operator()(Index row, Index entry) const {
    only_in_b[entry] = a.find(row, b.column(entry)) < 0 ? 1 : 0;
  }
};

template <class T, class Ordinal, class Offset>
struct PlaceSum {
  T alpha;
  CsrRows<T, Ordinal, Offset> a;
  T beta;
  CsrRows<T, Ordinal, Offset> b;
  const Index* extra_before;  // each entry of B
  Index* offsets;
  Ordinal* indices;
  T* values;
  bool of_b = false;

  WEFT_FORCE_INLINE void operator()(Index row) const {
    offsets[row] = a.start_of(row) + extra_before[b.start_of(row)];
  }

  WEFT_FORCE_INLINE void operator()(Index row, Index entry) const {
    if (of_b) {
      if (extra_before[entry + 1] == extra_before[entry]) return;
      const Index place = first_at_least(a.indices, a.entries_of(row), b.column(entry)) + extra_before[entry];
      indices[place] = b.indices[entry];
      values[place] = static_cast<T>(beta * b.values[entry]);
    } else {
      const Interval others = b.entries_of(row);
      const Index other = first_at_least(b.indices, others, a.column(entry));
      auto sum = static_cast<T>(alpha * a.values[entry]);
      if (other < others.end && b.indices[other] == a.indices[entry])
        sum += static_cast<T>(beta * b.values[other]);
      indices[entry + extra_before[other]] = a.indices[entry];
      values[entry + extra_before[other]] = sum;
    }
  }
};

struct GenericSpadd {
  template <class Memory, class Space, class T, class Ordinal, class Offset>
  static CsrArrays<T, Memory, Ordinal> launch(const Space& space, std::string_view label, T alpha,
                                              const CsrRows<T, Ordinal, Offset>& a, T beta,
                                              const CsrRows<T, Ordinal, Offset>& b) {
    CsrArrays<T, Memory, Ordinal> out{a.columns, unwritten<Index, Memory>(label, a.rows + 1), {}, {}};
    const auto extra = unwritten<Index, Memory>(label, b.entries + 1);
    GenericEntryLoop::launch(space, "spadd", b, MarkOnlyInB<CsrRows<T, Ordinal, Offset>>{a, b, extra.data()});
    out.allocate_entries(label, a.entries + scan_counts(space, extra.data(), extra.data(), b.entries));
    PlaceSum<T, Ordinal, Offset> place{
        alpha, a, beta, b, extra.data(), out.offsets.data(), out.indices.data(), out.values.data()};
    launch_loop(space, "spadd", a.rows + 1, place);
    GenericEntryLoop::launch(space, "spadd", a, place);
    place.of_b = true;
    if (out.rows().entries > a.entries) GenericEntryLoop::launch(space, "spadd", b, place);
    return out;
  }
};

}  // namespace WEFT_NAMESPACE::detail::sparse
