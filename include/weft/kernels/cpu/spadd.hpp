// The sum of two sparse matrices with sorted rows, on a few threads that merge whole rows.
#pragma once

#include "weft/kernels/cpu/sparse_rows.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

template <class T, class Ordinal, class Offset>
struct MergeSum {
  T alpha;
  CsrRows<T, Ordinal, Offset> a;
  T beta;
  CsrRows<T, Ordinal, Offset> b;

  Index length_of(Index row) const {
    Interval left = a.entries_of(row);
    Interval right = b.entries_of(row);
    Index length = 0;
    for (; left.size() > 0 && right.size() > 0; ++length) {
      const Ordinal i = a.indices[left.begin];
      const Ordinal j = b.indices[right.begin];
      left.begin += i <= j ? 1 : 0;
      right.begin += j <= i ? 1 : 0;
    }
    return length + left.size() + right.size();
  }

  void write(Index row, Ordinal* indices, T* values) const {
    Interval left = a.entries_of(row);
    Interval right = b.entries_of(row);
    while (left.size() > 0 && right.size() > 0) {
      const Ordinal i = a.indices[left.begin];
      const Ordinal j = b.indices[right.begin];
      const auto x = static_cast<T>(alpha * a.values[left.begin]);
      const auto y = static_cast<T>(beta * b.values[right.begin]);
      const T choices[] = {x, static_cast<T>(x + y), y};  // a branch would often be mispredicted
      *indices++ = std::min(i, j);
      *values++ = choices[(j <= i ? 1 : 0) + (j < i ? 1 : 0)];
      left.begin += i <= j ? 1 : 0;
      right.begin += j <= i ? 1 : 0;
    }
    for (Index e = left.begin; e < left.end; ++e) {
      *indices++ = a.indices[e];
      *values++ = static_cast<T>(alpha * a.values[e]);
    }
    for (Index e = right.begin; e < right.end; ++e) {
      *indices++ = b.indices[e];
      *values++ = static_cast<T>(beta * b.values[e]);
    }
  }
};

struct CpuSpadd {
  template <class Memory, class Space, class T, class Ordinal, class Offset>
  static CsrArrays<T, Memory, Ordinal> launch(const Space& space, std::string_view label, T alpha,
                                              const CsrRows<T, Ordinal, Offset>& a, T beta,
                                              const CsrRows<T, Ordinal, Offset>& b) {
    CsrArrays<T, Memory, Ordinal> out{a.columns, unwritten<Index, Memory>(label, a.rows + 1), {}, {}};
    Index* const offsets = out.offsets.data();
    const MergeSum<T, Ordinal, Offset> sum{alpha, a, beta, b};
    const auto larger = a.entries < b.entries ? b : a;
    const Index parts = parts_for(space, a.entries + b.entries + a.rows);
    for_each_part(space, "spadd", parts, [=](Index part) {
      const Interval rows = larger.rows_of_share(part, parts);
      for (Index row = rows.begin; row < rows.end; ++row) offsets[row] = sum.length_of(row);
    });
    out.allocate_entries(label, scan_counts(space, offsets, offsets, a.rows));
    for_each_part(space, "spadd", parts,
                  [=, indices = out.indices.data(), values = out.values.data()](Index part) {
                    const Interval rows = larger.rows_of_share(part, parts);
                    for (Index row = rows.begin; row < rows.end; ++row)
                      sum.write(row, indices + offsets[row], values + offsets[row]);
                  });
    return out;
  }
};

}  // namespace WEFT_NAMESPACE::detail::sparse
