// The product of a sparse matrix and several vectors, which share each entry's loads.
#pragma once

#include "weft/base/address.hpp"
#include "weft/kernels/sparse_arrays.hpp"
#include "weft/kernels/update.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

// Multiplies a row by `Width` vectors.
template <int Width, class T, class Ordinal, class Offset>
struct BlockProduct {
  CsrRows<T, Ordinal, Offset> a;
  Matrix<const T, true> x;
  Update<T> update;
  Index blocks;  // of each row, in this launch

  // Neighbouring iterations touch neighbouring elements of y.
  WEFT_FORCE_INLINE void operator()(Index i) const {
    const Index row = blocks == 1 ? i : i / blocks;
    multiply(row, (i - row * blocks) * Width);
  }

  WEFT_FORCE_INLINE void multiply(Index row, Index first) const {
    const Interval entries = a.entries_of(row);
    const auto count = static_cast<int>(min(Width, x.columns - first));
    T sums[std::size_t{Width}] = {};
    const auto add_terms = [&](const auto& step) WEFT_DETAIL_INLINED {
      WEFT_UNROLL_BY(4)
      for (Index e = entries.begin; e < entries.end; ++e) {
        const T value = a.values[e];
        const T* const from = &x(a.column(e), first);
        WEFT_UNROLL
        for (int k = 0; k < Width; ++k) sums[k] += static_cast<T>(value * from[step(k)]);
      }
    };
    if (count == Width && x.column_stride == 1) {
      add_terms([](int k) { return k; });
    } else {
      add_terms([&](int k) { return (k < count ? k : 0) * x.column_stride; });
    }
    WEFT_UNROLL
    for (int k = 0; k < Width; ++k) {
      if (k < count) update(row, first + k, sums[k]);
    }
  }
};

// On a CPU, each team of one takes consecutive rows with an equal share of the entries.
template <class Space, int Width, class T, class Ordinal, class Offset>
struct BlockRowRanges {
  BlockProduct<Width, T, Ordinal, Offset> product;

  void operator()(const TeamMember<Space>& team) const {
    const auto own = product;  // a local, which no store can change
    const Interval rows = own.a.rows_of_share(team.league_rank(), team.league_size());
    const bool contiguous = own.x.column_stride == 1 && own.update.out.column_stride == 1;
    for (Index row = rows.begin; row < rows.end; ++row) {
      Index first = 0;
      if constexpr (std::is_floating_point_v<T>) {
        for (; contiguous && first + Width <= own.x.columns; first += Width)
          multiply_in_vectors(own, row, first);
      }
      for (; first < own.x.columns; first += Width) own.multiply(row, first);
    }
  }

  [[gnu::always_inline]] static void multiply_in_vectors(const BlockProduct<Width, T, Ordinal, Offset>& of,
                                                         Index row, Index first) {
    constexpr Index ahead = 16;
    constexpr std::size_t bytes = std::min(Width * sizeof(T), reduction_vector_bytes);
    constexpr std::size_t count = Width * sizeof(T) / bytes;
    using Vector [[gnu::vector_size(bytes)]] = T;
    const auto load = [](Vector& to, const T* from, std::size_t k) {
      __builtin_memcpy(&to, from + k * (bytes / sizeof(T)), bytes);
    };
    const Interval entries = of.a.entries_of(row);
    const T* const x = of.x.data + first;
    T* const y = &of.update.out(row, first);
    detail::prefetch(address_of(y, ahead * of.update.out.row_stride));
    Vector sums[count] = {};
    Vector loaded;
    for (Index e = entries.begin; e < entries.end; ++e) {
      detail::prefetch(address_of(of.a.values, e + CpuKernels::spmv_prefetch_entries));
      detail::prefetch(address_of(x, of.a.column(min(e + ahead, of.a.entries - 1)) * of.x.row_stride));
      for (std::size_t k = 0; k < count; ++k) {
        load(loaded, x + of.a.column(e) * of.x.row_stride, k);
        sums[k] += of.a.values[e] * loaded;
      }
    }
    for (std::size_t k = 0; k < count; ++k) {
      sums[k] *= of.update.alpha;
      if (of.update.reads_out) {
        load(loaded, y, k);
        sums[k] += of.update.beta * loaded;
      }
      __builtin_memcpy(y + k * (bytes / sizeof(T)), &sums[k], bytes);
    }
  }
};

template <int Width, class Space, class T, class Ordinal, class Offset>
void launch_block_product(const Space& space, const CsrRows<T, Ordinal, Offset>& a,
                          const Matrix<const T, true>& x, const Update<T>& update) {
  const Index step = x.leans_left() ? Width : x.columns;
  for (Index first = 0; first < x.columns; first += step) {
    const Interval columns{first, min(first + step, x.columns)};
    const BlockProduct<Width, T, Ordinal, Offset> product{
        a,
        x.columns_in(columns),
        {update.alpha, update.beta, update.out.columns_in(columns)},
        ceil_div(columns.size(), Width)};
    if constexpr (on_host<Space>) {
      const Index work = (a.entries + a.rows) * product.blocks;
      const Index each = min(ceil_div(work / space.concurrency() + 1, CpuKernels::spmv_chunk_work / 4), 32);
      weft::parallel_for(
          "spmv",
          TeamPolicy<Space>(space,
                            work < CpuKernels::spmv_least_parallel_work ? 1 : each * space.concurrency(), 1),
          BlockRowRanges<Space, Width, T, Ordinal, Offset>{product});
    } else {
      launch_loop(space, "spmv", a.rows * product.blocks, product);
    }
  }
}

}  // namespace WEFT_NAMESPACE::detail::sparse
