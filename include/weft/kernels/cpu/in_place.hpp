// Small real products on a CPU with nothing packed: vectors come from a's columns and go to the result's.
#pragma once

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/generic/small_products.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int in_place_columns = 4;

// One block, from column j on. If its rows are ragged, its last vector overlaps the one before.
// It calls meanwhile(bytes) at each step, with the bytes of b that the step reads.
template <class Isa, int Vectors, int Columns, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_block_in_place(const SmallProducts<T>& job, Interval rows,
                                                           Index j, const Meanwhile& meanwhile) {
  using V = SimdOf<Isa, T>;
  const auto row_of = [&](int v) WEFT_DETAIL_INLINED {
    return v < Vectors - 1 ? rows.begin + v * V::size() : rows.end - V::size();
  };
  RegisterTile<V, Vectors, Columns> tile;
  const T* b[std::size_t{Columns}];
  unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED { b[c] = &job.b(0, min(j + c, job.b.columns - 1)); });
  for (Index p = 0; p < job.a.columns; ++p) {
    meanwhile(Index{Columns * sizeof(T)});
    tile.add_outer_product([&](int v) WEFT_DETAIL_INLINED { return V::load(&job.a(0, p) + row_of(v)); },
                           [&](int c) WEFT_DETAIL_INLINED { return V(b[c][p * job.b.row_stride]); });
  }
  const V alpha = job.alpha;
  const V beta = job.beta;
  const auto finish = [&](bool reads) WEFT_DETAIL_INLINED {
    unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED {
      if (j + c >= job.b.columns) return;
      T* const out = job.out.data + (j + c) * job.out.column_stride;
      unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED {
        tile.sums[c][v] *= alpha;
        if (reads) add_product_to(tile.sums[c][v], V::load(out + row_of(v)), beta);
      });
      unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { tile.sums[c][v].store(out + row_of(v)); });
    });
  };
  job.beta != 0 ? finish(true) : finish(false);
}

// Wide blocks fill 32 registers, which gains up to a seventh. Batches wait for memory, and go without.
template <class Isa, bool Lone, int Vectors, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_rows_in_place(const SmallProducts<T>& job, Interval rows,
                                                          const Meanwhile& meanwhile) {
  Index j = 0;
  if constexpr (Lone && has_32_registers<Isa>) {
    constexpr int wide = Vectors == 4 ? 6 : 8;
    // Two columns left over would waste half a narrow block.
    for (; j + wide <= job.b.columns && j + wide + 2 != job.b.columns; j += wide)
      multiply_block_in_place<Isa, Vectors, wide>(job, rows, j, meanwhile);
  }
  for (; j < job.b.columns; j += in_place_columns)
    multiply_block_in_place<Isa, Vectors, in_place_columns>(job, rows, j, meanwhile);
}

template <class Isa, bool Lone, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_blocks_in_place(const SmallProducts<T>& job,
                                                            const Meanwhile& meanwhile) {
  constexpr Index lanes = Isa::vector_bytes / sizeof(T);
  constexpr int most = has_32_registers<Isa> ? 4 : 3;
  for (Index top = 0; top < job.a.rows;) {  // the short block comes first, so that the last can overlap
    const Index vectors = (ceil_div(job.a.rows - top, lanes) - 1) % most + 1;
    const Interval rows{top, min(top + vectors * lanes, job.a.rows)};
    if (vectors == 1) multiply_rows_in_place<Isa, Lone, 1>(job, rows, meanwhile);
    if (vectors == 2) multiply_rows_in_place<Isa, Lone, 2>(job, rows, meanwhile);
    if (vectors == 3) multiply_rows_in_place<Isa, Lone, 3>(job, rows, meanwhile);
    if constexpr (most == 4) {
      if (vectors == 4) multiply_rows_in_place<Isa, Lone, 4>(job, rows, meanwhile);
    }
    top = rows.end;
  }
}

// A lone product is in cache or not, and nothing can be done about it. Batches prefetch those to come.
template <class Isa, bool Lone, class T>
[[gnu::always_inline]] inline void multiply_batches_in_place(const SmallProducts<T>& shared,
                                                             [[maybe_unused]] Interval batches) {
  const SmallProducts<T> all = shared;
  if constexpr (Lone) {
    multiply_blocks_in_place<Isa, Lone>(all, [](Index /*bytes*/) {});
  } else {
    const Index distance = 1 + 256 / (all.a.rows * all.b.columns);
    for (Index batch = batches.begin; batch < batches.end; ++batch) {
      const SmallProducts<T> next = all.one(min(batch + distance, batches.end - 1));
      Address ahead = 0;
      multiply_blocks_in_place<Isa, Lone>(all.one(batch), [&](Index bytes) WEFT_DETAIL_INLINED {
        prefetch<2>(address_of(next.a.data) + ahead);
        prefetch<2>(address_of(next.b.data) + ahead);
        prefetch<2>(address_of(next.out.data) + ahead);
        ahead += address_step<char>(bytes);
      });
    }
  }
}

template <class T>
using InPlaceKernel = void(const SmallProducts<T>&, Interval batches);

// Null unless the job's type and layout allow one.
template <bool Lone, class T>
InPlaceKernel<T>* in_place_kernel([[maybe_unused]] const SmallProducts<T>& job) {
  if constexpr (std::is_floating_point_v<T>) {
    if (job.a.row_stride != 1 || job.out.row_stride != 1 || job.b.columns == 0 || job.a.columns == 0)
      return nullptr;
    return for_instruction_set<T, InPlaceKernel<T>>([&]<class Isa>(Isa) -> InPlaceKernel<T>* {
      if (job.a.rows < Index{Isa::vector_bytes / sizeof(T)}) return nullptr;
      return &Isa::template run<multiply_batches_in_place<Isa, Lone, T>, const SmallProducts<T>&, Interval>;
    });
  } else {
    return nullptr;
  }
}

// Multiplies these batches, or a lone product, if there is such a kernel, and says whether it did.
template <bool Lone, class T>
bool multiply_in_place(const SmallProducts<T>& job, Interval batches = {}) {
  InPlaceKernel<T>* const multiply = in_place_kernel<Lone>(job);
  if (multiply != nullptr) multiply(job, batches);
  return multiply != nullptr;
}

}  // namespace WEFT_NAMESPACE::detail
