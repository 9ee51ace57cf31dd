// The product of two sparse matrices on a few threads, by Gustavson's method: each has a table of all
// columns.
#pragma once

#include "weft/kernels/cpu/sparse_rows.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

// Whether a term is its column's first is as good as random, so no branch depends on it.
template <class T, class Ordinal>
class ProductRows {
 public:
  explicit ProductRows(Index columns) : columns_(columns), marks_(columns), sums_(columns) {}

  void count(const ProductJob<T, Ordinal>& given, Interval rows, Index* lengths) {
    const ProductJob<T, Ordinal> job = given;  // a local, which no store can change
    Mark* const marks = marks_.data();
    for (Index row = rows.begin; row < rows.end; ++row) {
      const Mark mark = next_mark();
      const Interval entries = job.a.entries_of(row);
      Index length = 0;
      for (Index e = entries.begin; e < entries.end; ++e) {
        const Interval terms = job.terms_of(e);
        for (Index t = terms.begin; t < terms.end; ++t)
          length += std::exchange(marks[job.b.indices[t]], mark) != mark ? 1 : 0;
      }
      lengths[row] = length;
    }
  }

  void write(const ProductJob<T, Ordinal>& given, Interval rows, const Index* offsets, Ordinal* indices,
             T* values) {
    const ProductJob<T, Ordinal> job = given;
    Mark* const marks = marks_.data();
    T* const sums = sums_.data();
    for (Index row = rows.begin; row < rows.end; ++row) {
      const Mark mark = next_mark();
      const Interval entries = job.a.entries_of(row);
      const Interval out{offsets[row], offsets[row + 1]};
      Ordinal* const keys = room_for(keys_, out.size() + sort_padding);
      Index length = 0;
      for (Index e = entries.begin; e < entries.end; ++e) {
        const Interval terms = job.terms_of(e);
        const T factor = job.a.values[e];
        for (Index t = terms.begin; t < terms.end; ++t) {
          const Ordinal column = job.b.indices[t];
          keys[length] = column;
          length += std::exchange(marks[column], mark) != mark ? 1 : 0;
          sums[column] += static_cast<T>(factor * job.b.values[t]);
        }
      }
      if (job.sorted) sort_distinct(keys, length, indices + out.begin);
      const Ordinal* const order = job.sorted ? indices + out.begin : keys;
      for (Index k = 0; k < length; ++k) {
        indices[out.begin + k] = order[k];
        values[out.begin + k] = std::exchange(sums[order[k]], T{0});
      }
    }
  }

 private:
  using Mark = std::uint32_t;

  Mark next_mark() {
    if (++mark_ != 0) return mark_;
    std::fill_n(marks_.data(), columns_, 0);
    return ++mark_;
  }

  Index columns_;
  Mark mark_ = 0;
  ColumnTable<Mark> marks_;  // that of the last row to have the column
  ColumnTable<T> sums_;
  std::vector<Ordinal> keys_;
};

struct CpuSpgemm {
  template <class Memory, class Space, class T, class Ordinal>
  static CsrArrays<T, Memory, Ordinal> launch(const Space& space, ProductJob<T, Ordinal> job) {
    CsrArrays<T, Memory, Ordinal> out{
        job.b.columns, unwritten<Index, Memory>(job.label, job.a.rows + 1), {}, {}};
    Index* const offsets = out.offsets.data();
    const UsedColumns<Ordinal> used(job.b.indices, job.b.entries, job.b.columns);
    job.b.indices = used.indices();
    const Index parts = parts_for(space, job.a.rows + job.a.entries + job.b.entries);
    std::vector<std::unique_ptr<ProductRows<T, Ordinal>>> tables(static_cast<std::size_t>(parts));
    for_each_part(space, "spgemm", parts, [&, of_part = tables.data()](Index part) {
      of_part[part] = std::make_unique<ProductRows<T, Ordinal>>(used.columns());
      of_part[part]->count(job, job.a.rows_of_share(part, parts), offsets);
    });
    out.allocate_entries(job.label, scan_counts(space, offsets, offsets, job.a.rows));
    for_each_part(space, "spgemm", parts, [&, of_part = tables.data()](Index part) {
      of_part[part]->write(job, job.a.rows_of_share(part, parts), offsets, out.indices.data(),
                           out.values.data());
      of_part[part].reset();
    });
    used.restore(out.indices.data(), out.rows().entries);
    return out;
  }
};

}  // namespace WEFT_NAMESPACE::detail::sparse
