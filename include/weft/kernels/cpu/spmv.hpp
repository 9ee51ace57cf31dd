// The sparse matrix-vector product for a few threads, each of which sums whole rows.
#pragma once

#include "weft/base/address.hpp"
#include "weft/kernels/sparse_arrays.hpp"

namespace WEFT_NAMESPACE::detail {

// Each team of one takes consecutive rows with an equal share of the entries.
template <class Space, class Product>
struct RowRanges {
  Product product;

  // The core would otherwise wait for the two streams after each row's mispredicted end.
  [[gnu::always_inline]] static void prefetch_streams(const Product& of, Index entry) {
    detail::prefetch(address_of(of.values, entry + CpuKernels::spmv_prefetch_entries));
    detail::prefetch(address_of(of.columns, entry + CpuKernels::spmv_prefetch_entries));
  }

  // The first row with at least this many entries and rows before it.
  WEFT_FUNCTION Index row_at(Index work) const {
    Interval range{0, product.rows()};
    while (range.size() > 0) {
      const Index middle = range.begin + range.size() / 2;
      range = product.start_of(middle) + middle < work ? Interval{middle + 1, range.end}
                                                       : Interval{range.begin, middle};
    }
    return range.begin;
  }

  [[gnu::noinline]] WEFT_FUNCTION static auto sum_of_long_row(const Product& of, Interval entries) {
    using T = typename Product::T;
    T total{};
    for (Index first = entries.begin; first < entries.end; first += SparseOrder::segment) {
      T accumulators[SparseOrder::accumulators] = {};
      for (Index e = 0; e < min(SparseOrder::segment, entries.end - first); ++e)
        accumulators[e % SparseOrder::accumulators] += of.term(first + e);
      T sum{};
      for (const T& accumulator : accumulators) sum += accumulator;
      total += sum;
    }
    return total;
  }

  WEFT_FORCE_INLINE void operator()(const TeamMember<Space>& team) const {
    const Index rows = product.rows();
    const Interval work = share_of(product.start_of(rows) + rows, team.league_rank(), team.league_size());
    const Index last = row_at(work.end);
    const Product own = product;  // a local, which no store can change
    Index row = row_at(work.begin);
    for (Index entry = own.start_of(row); row < last; ++row) {
      typename Product::T sum{};
      const Index end = own.start_of(row + 1);
      if (strict_fp && end - entry > SparseOrder::longest_chain) {
        sum = sum_of_long_row(product, {entry, end});
        entry = end;
      }
      for (; entry + 4 <= end; entry += 4) {
        WEFT_IF_HOST(prefetch_streams(own, entry);)
        if constexpr (strict_fp) {
          for (int k = 0; k < 4; ++k) sum += own.term(entry + k);
        } else {
          sum += (own.term(entry) + own.term(entry + 1)) + (own.term(entry + 2) + own.term(entry + 3));
        }
      }
      WEFT_IF_HOST(prefetch_streams(own, entry);)
      for (int k = 0; k < 3 && entry < end; ++k) sum += own.term(entry++);
      own.finish(row, sum);
    }
  }
};

// It needs no plan, as each team searches for its rows.
template <class Memory>
struct CpuSpmv {
  template <class Space, class Offset>
  void plan(const Space& /*space*/, std::string_view /*label*/, const sparse::RowOffsets<Offset>& /*matrix*/,
            Index /*longest_row*/) {}

  template <class Space, class Product>
  void launch(const Space& space, Index entries, const Product& product) const {
    const Index work = entries + product.rows();
    const Index each = min(ceil_div(work / space.concurrency() + 1, CpuKernels::spmv_chunk_work), 32);
    const Index chunks = work < CpuKernels::spmv_least_parallel_work ? 1 : each * space.concurrency();
    weft::parallel_for("spmv", TeamPolicy<Space>(space, chunks, 1), RowRanges<Space, Product>{product});
  }
};

}  // namespace WEFT_NAMESPACE::detail
