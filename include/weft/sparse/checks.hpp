// Checks the arrays of a sparse matrix where they lie, and measures its rows.
#pragma once

#include "weft/kernels/matrix.hpp"
#include "weft/kernels/sparse_builders.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

template <class Space, class Offset, class Body>
void for_each_entry(const Space& space, const char* label, const RowOffsets<Offset>& matrix,
                    const Body& body) {
  Kernels<Space>::EntryLoop::launch(space, label, matrix, body);
}

// A row that lies outside the entries counts as longer than all of them, and an earlier one as longer still.
template <class Offset>
struct MeasureRows {
  using cost = CheapTerms;

  RowOffsets<Offset> matrix;

  WEFT_FORCE_INLINE void operator()(Index row, Index& longest) const {
    const Interval entries = matrix.entries_of(row);
    const bool is_bad = entries.begin < 0 || entries.end < entries.begin || entries.end > matrix.entries;
    longest = max(longest, is_bad ? largest_index - row : entries.size());
  }
};

// Returns the length of the longest row. Throws Error, after `prefix`, if a row lies outside the entries.
template <class Space, class Offset>
Index measure_rows(const Space& space, const RowOffsets<Offset>& matrix, Message prefix) {
  Index longest = 0;
  weft::parallel_reduce("CsrMatrix", RangePolicy<Space>(space, 0, matrix.rows), MeasureRows<Offset>{matrix},
                        Max<Index>(longest));
  if (longest <= matrix.entries) return max(longest, 0);
  const Index row = largest_index - longest;
  throw_error(prefix << "row " << row << " runs from entry " << fetch(space, matrix.offsets + row) << " to "
                     << fetch(space, matrix.offsets + row + 1) << ", of " << matrix.entries);
}

template <class Ordinal, class Offset>
struct CheckColumns {
  const Offset* offsets;
  const Ordinal* indices;
  Index columns;
  FirstIndex bad_row;
  FirstIndex bad_entry;
  Index* unsorted;

  WEFT_FORCE_INLINE void operator()(Index row, Index entry) const {
    if (!is_below(static_cast<Index>(indices[entry]), columns)) {
      bad_row.report(row);
      bad_entry.report(entry);
    }
    if (entry > static_cast<Index>(offsets[row]) && indices[entry] <= indices[entry - 1])
      raise_flag(unsorted);
  }
};

// Returns whether the columns rise along each row. Throws Error, after `prefix`, if one is out of range.
template <class Space, class T, class Ordinal, class Offset>
bool check_columns(const Space& space, const CsrRows<T, Ordinal, Offset>& matrix, Message prefix) {
  const auto results = zeroed<Index, typename Space::memory_space>(space, "CsrMatrix", 3);
  const CheckColumns<Ordinal, Offset> check{matrix.offsets,       matrix.indices,       matrix.columns,
                                            {results.data() + 1}, {results.data() + 2}, results.data()};
  for_each_entry(space, "CsrMatrix", matrix, check);
  if (const Index entry = check.bad_entry.result(space); entry < matrix.entries) {
    throw_error(prefix << "row " << check.bad_row.result(space) << " has the column "
                       << fetch(space, matrix.indices + entry) << ", at entry " << entry);
  }
  return fetch(space, check.unsorted) == 0;
}

template <class To, class From>
struct ConvertIndices {
  To* to;
  const From* from;

  WEFT_FORCE_INLINE void operator()(Index i) const { to[i] = static_cast<To>(from[i]); }
};

// The same array if it has that type already. Each element must fit.
template <class To, class Space, class From, class Memory>
View<const To*, Memory> converted(const Space& space, const View<From*, Memory>& from) {
  if constexpr (std::is_same_v<const To, const From>) {
    return from;
  } else {
    const auto count = static_cast<Index>(from.size());
    const auto to = unwritten<To, Memory>(from.label(), count);
    launch_loop(space, "CsrMatrix", count,
                ConvertIndices<To, std::remove_const_t<From>>{to.data(), from.data()},
                least_parallel_elements);
    return to;
  }
}

}  // namespace WEFT_NAMESPACE::detail::sparse
