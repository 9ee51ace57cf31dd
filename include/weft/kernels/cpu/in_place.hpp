// Real products on a CPU with nothing packed: vectors come from a's columns and go to the result's, or they
// run along the depth.
#pragma once

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/generic/small_products.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int in_place_columns = 4;

// These touch only the first `count` elements, which are fewer than a vector.
template <class Isa, class T>
[[gnu::always_inline]] inline SimdOf<Isa, T> load_first(const T* from, Index count) {
  SimdOf<Isa, T> loaded;
  if constexpr (Isa::has_masks) {
    Isa::load_first(SimdAccess::lanes(loaded), from, static_cast<int>(count));
  } else {
    loaded = loaded.load(from, count);
  }
  return loaded;
}

template <class Isa, class T>
[[gnu::always_inline]] inline void store_first(T* to, const SimdOf<Isa, T>& values, Index count) {
  if constexpr (Isa::has_masks) {
    Isa::store_first(to, SimdAccess::lanes(values), static_cast<int>(count));
  } else {
    values.store(to, count);
  }
}

// One block, from column j on. If its rows are ragged, its last vector overlaps the one before, and with no
// Vectors it has only part of one. If it `carries`, its chains go on from the values in the result.
// It calls meanwhile(bytes) at each step, with the bytes of b that the step reads.
template <class Isa, int Vectors, int Columns, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_block_in_place(const SmallProducts<T>& job, bool carries,
                                                           Interval rows, Index j,
                                                           const Meanwhile& meanwhile) {
  using V = SimdOf<Isa, T>;
  constexpr int down = Vectors > 0 ? Vectors : 1;
  const Index last =
      Columns > in_place_columns ? Columns - 1 : job.b.columns - 1 - j;  // wide blocks are whole
  const auto row_of = [&](int v) WEFT_DETAIL_INLINED {
    return v < Vectors - 1 ? rows.begin + v * V::size() : rows.end - V::size();
  };
  const auto load = [&](const T* column, int v) WEFT_DETAIL_INLINED {
    return Vectors > 0 ? V::load(column + row_of(v)) : load_first<Isa>(column, rows.end);
  };
  const auto for_each_column = [&](const auto& visit) WEFT_DETAIL_INLINED {
    unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED {
      if (c <= last) visit(c, job.out.data + (j + c) * job.out.column_stride);
    });
  };
  RegisterTile<V, down, Columns> tile;
  if (carries) {
    for_each_column([&](int c, const T* out) WEFT_DETAIL_INLINED {
      unrolled<down>([&](int v) WEFT_DETAIL_INLINED { tile.sums[c][v] = load(out, v); });
    });
  }
  const T* b[std::size_t{Columns}];
  unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED { b[c] = &job.b(0, j + min(c, last)); });
  for (Index p = 0; p < job.a.columns; ++p) {
    meanwhile(Index{Columns * sizeof(T)});
    tile.add_outer_product([&](int v) WEFT_DETAIL_INLINED { return load(&job.a(0, p), v); },
                           [&](int c) WEFT_DETAIL_INLINED { return V(b[c][p * job.b.row_stride]); });
  }
  const V alpha = job.alpha;
  const V beta = job.beta;
  const bool reads = job.beta != 0;
  for_each_column([&](int c, T* out) WEFT_DETAIL_INLINED {
    V* const sums = tile.sums[c];
    unrolled<down>([&](int v)
                       WEFT_DETAIL_INLINED { sums[v] = alpha * (strict_fp ? V() + sums[v] : sums[v]); });
    if (reads) {
      unrolled<down>([&](int v) WEFT_DETAIL_INLINED {
        sums[v] = strict_fp ? sums[v] + beta * load(out, v) : weft::multiply_add(beta, load(out, v), sums[v]);
      });
    }
    unrolled<down>([&](int v) WEFT_DETAIL_INLINED {
      Vectors > 0 ? sums[v].store(out + row_of(v)) : store_first<Isa>(out, sums[v], rows.end);
    });
  });
}

// Wide blocks fill the registers, which gains up to a seventh. Batches wait for memory, and go without.
template <class Isa, bool Lone, int Vectors, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_rows_in_place(const SmallProducts<T>& job, bool carries,
                                                          Interval rows, const Meanwhile& meanwhile) {
  Index j = 0;
  if constexpr (Lone && (has_32_registers<Isa> || (Isa::has_masks && Vectors <= 1))) {
    constexpr int wide = Vectors == 4 ? 6 : 8;
    // Two columns left over would waste half a narrow block.
    for (; j + wide <= job.b.columns && (wide == 8 || j + wide + 2 != job.b.columns); j += wide)
      multiply_block_in_place<Isa, Vectors, wide>(job, carries, rows, j, meanwhile);
  }
  for (; j < job.b.columns; j += in_place_columns)
    multiply_block_in_place<Isa, Vectors, in_place_columns>(job, carries, rows, j, meanwhile);
}

template <class Isa, bool Lone, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_blocks_in_place(const SmallProducts<T>& job, bool carries,
                                                            const Meanwhile& meanwhile) {
  constexpr Index lanes = lanes_of<Isa, T>;
  constexpr int most = has_32_registers<Isa> ? 4 : 3;
  if (job.a.rows < lanes)
    return multiply_rows_in_place<Isa, Lone, 0>(job, carries, {0, job.a.rows}, meanwhile);
  for (Index top = 0; top < job.a.rows;) {  // the short block comes first, so that the last can overlap
    const Index vectors = (ceil_div(job.a.rows - top, lanes) - 1) % most + 1;
    const Interval rows{top, min(top + vectors * lanes, job.a.rows)};
    if (vectors == 1) multiply_rows_in_place<Isa, Lone, 1>(job, carries, rows, meanwhile);
    if (vectors == 2) multiply_rows_in_place<Isa, Lone, 2>(job, carries, rows, meanwhile);
    if (vectors == 3) multiply_rows_in_place<Isa, Lone, 3>(job, carries, rows, meanwhile);
    if constexpr (most == 4) {
      if (vectors == 4) multiply_rows_in_place<Isa, Lone, 4>(job, carries, rows, meanwhile);
    }
    top = rows.end;
  }
}

// Whether its vectors can run down the columns.
template <class T, bool Left>
bool has_contiguous_columns(const Matrix<T, Left>& m) {
  return m.row_stride == 1 || m.rows == 1;
}

// One product, which is not empty, and whose a and result have contiguous columns.
template <class Isa, class T>
[[gnu::always_inline]] inline void multiply_columns(const SmallProducts<T>& shared, bool carries) {
  const SmallProducts<T> job = shared;
  multiply_blocks_in_place<Isa, true>(job, carries, [](Index /*bytes*/) {});
}

// The same for batches, which prefetch those to come.
template <class Isa, class T>
[[gnu::always_inline]] inline void multiply_batches_in_place(const SmallProducts<T>& shared,
                                                             Interval batches) {
  const SmallProducts<T> all = shared;
  const Index distance = 1 + 256 / (all.a.rows * all.b.columns);
  for (Index batch = batches.begin; batch < batches.end; ++batch) {
    const SmallProducts<T> next = all.one(min(batch + distance, batches.end - 1));
    Address ahead = 0;
    multiply_blocks_in_place<Isa, false>(all.one(batch), false, [&](Index bytes) WEFT_DETAIL_INLINED {
      prefetch<2>(address_of(next.a.data) + ahead);
      prefetch<2>(address_of(next.b.data) + ahead);
      prefetch<2>(address_of(next.out.data) + ahead);
      ahead += address_step<char>(bytes);
    });
  }
}

inline constexpr int dot_rows = 4;

// A block of dot products, from (i, j) on. Rows and columns beyond the edges repeat the last.
template <class Isa, int Columns, class T>
[[gnu::always_inline]] inline void multiply_block_of_dots(const SmallProducts<T>& job, Index i, Index j) {
  using V = SimdOf<Isa, T>;
  const T* a[dot_rows];
  const T* b[std::size_t{Columns}];
  unrolled<dot_rows>([&](int r) WEFT_DETAIL_INLINED { a[r] = &job.a(min(i + r, job.a.rows - 1), 0); });
  unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED { b[c] = &job.b(0, min(j + c, job.b.columns - 1)); });
  RegisterTile<V, dot_rows, Columns> tile;
  Index p = 0;
  for (; p + V::size() <= job.a.columns; p += V::size()) {
    tile.template add_outer_product<Held::columns>(
        [&](int r) WEFT_DETAIL_INLINED { return V::load(a[r] + p); },
        [&](int c) WEFT_DETAIL_INLINED { return V::load(b[c] + p); });
  }
  if (const Index rest = job.a.columns - p; rest > 0) {
    tile.template add_outer_product<Held::columns>(
        [&](int r) WEFT_DETAIL_INLINED { return load_first<Isa>(a[r] + p, rest); },
        [&](int c) WEFT_DETAIL_INLINED { return load_first<Isa>(b[c] + p, rest); });
  }
  T totals[std::size_t{Columns}][dot_rows];
  tile.for_each([&](int r, int c, const V& sum)
                    WEFT_DETAIL_INLINED { totals[c][r] = weft::reduce_sum(sum); });
  const Index rows = min(dot_rows, job.a.rows - i);
  const Index columns = min(Columns, job.b.columns - j);
  WEFT_DETAIL_KEEP_LOOP
  for (Index c = 0; c < columns; ++c) {
    WEFT_DETAIL_KEEP_LOOP
    for (Index r = 0; r < rows; ++r) job.finish(i + r, j + c, totals[c][r]);
  }
}

// One product whose a has contiguous rows, and whose b has contiguous columns. It reads a once.
template <class Isa, class T>
[[gnu::always_inline]] inline void multiply_dots(const SmallProducts<T>& shared) {
  constexpr int most = has_32_registers<Isa> ? 4 : 3;
  const SmallProducts<T> job = shared;
  for (Index i = 0; i < job.a.rows; i += dot_rows) {
    Index j = 0;
    for (; j + 2 < job.b.columns; j += most) multiply_block_of_dots<Isa, most>(job, i, j);
    if (j + 2 == job.b.columns) multiply_block_of_dots<Isa, 2>(job, i, j);
    if (j + 1 == job.b.columns) multiply_block_of_dots<Isa, 1>(job, i, j);
  }
}

}  // namespace WEFT_NAMESPACE::detail
