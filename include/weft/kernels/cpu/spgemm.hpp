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
    for (Index row = rows.begin; row < rows.end; ++row)
      take_row(sum_row(job, row, offsets[row + 1] - offsets[row]), job.sorted, indices + offsets[row],
               values + offsets[row]);
  }

  // Makes one row at `start` in two buffers, and returns its length.
  Index append(const ProductJob<T, Ordinal>& job, Index row, Index start, std::vector<Ordinal>& indices,
               std::vector<T>& values) {
    Index terms = 0;
    for (Index e = job.a.start_of(row); e < job.a.start_of(row + 1); ++e) terms += job.terms_of(e).size();
    const Index length = sum_row(job, row, min(terms, columns_));
    take_row(length, job.sorted, room_for(indices, start + length) + start,
             room_for(values, start + length) + start);
    return length;
  }

 private:
  using Mark = std::uint32_t;

  // Returns the row's length, which is at most `most`.
  [[gnu::always_inline]] Index sum_row(const ProductJob<T, Ordinal> job, Index row, Index most) {
    Mark* const marks = marks_.data();
    T* const sums = sums_.data();
    Ordinal* const keys = room_for(keys_, most + sort_padding);
    const Mark mark = next_mark();
    const Interval entries = job.a.entries_of(row);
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
    return length;
  }

  [[gnu::always_inline]] void take_row(Index length, bool sorted, Ordinal* indices, T* values) {
    T* const sums = sums_.data();
    if (sorted) sort_distinct(keys_.data(), length, indices);
    const Ordinal* const order = sorted ? indices : keys_.data();
    for (Index k = 0; k < length; ++k) {
      indices[k] = order[k];
      values[k] = std::exchange(sums[order[k]], T{0});
    }
  }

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

  // (R A) P, with no more than one row of R A at a time. The result is small, so each thread keeps its rows
  // until their places are known, which saves the passes that count them.
  template <class Memory, class Space, class T, class Ordinal>
  static CsrArrays<T, Memory, Ordinal> triple(const Space& space, const ProductJob<T, Ordinal>& first,
                                              const CsrRows<T, Ordinal, Index>& p) {
    const Index rows = first.a.rows;
    CsrArrays<T, Memory, Ordinal> out{p.columns, unwritten<Index, Memory>(first.label, rows + 1), {}, {}};
    Index* const offsets = out.offsets.data();
    const Index parts = parts_for(space, first.a.entries + first.b.entries);
    std::vector<std::pair<std::vector<Ordinal>, std::vector<T>>> made(static_cast<std::size_t>(parts));
    for_each_part(space, "spgemm", parts, [&, of_part = made.data()](Index part) {
      ProductRows<T, Ordinal> inner(first.b.columns);
      ProductRows<T, Ordinal> outer(p.columns);
      ProductJob<T, Ordinal> job = first;
      job.sorted = strict_fp;  // that only fixes the order of the second product's terms
      std::vector<Ordinal> indices;
      std::vector<T> values;
      const Interval own = first.a.rows_of_share(part, parts);
      for (Index row = own.begin, start = 0; row < own.end; start += offsets[row++]) {
        const Index ends[] = {0, inner.append(job, row, 0, indices, values)};
        offsets[row] =
            outer.append({first.label, {{ends, 1, ends[1]}, p.rows, indices.data(), values.data()}, p}, 0,
                         start, of_part[part].first, of_part[part].second);
      }
    });
    out.allocate_entries(first.label, scan_counts(space, offsets, offsets, rows));
    for_each_part(space, "spgemm", parts, [&, of_part = made.data()](Index part) {
      const Interval own = first.a.rows_of_share(part, parts);
      const Interval entries{offsets[own.begin], offsets[own.end]};
      std::copy_n(of_part[part].first.data(), entries.size(), out.indices.data() + entries.begin);
      std::copy_n(of_part[part].second.data(), entries.size(), out.values.data() + entries.begin);
    });
    return out;
  }
};

}  // namespace WEFT_NAMESPACE::detail::sparse
