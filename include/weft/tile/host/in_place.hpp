// Small real products on a CPU with nothing packed: vectors come from a's columns and go to the result's.
#pragma once

#include "weft/backend/host/loops.hpp"
#include "weft/tile/host/tuning.hpp"
#include "weft/tile/host/vector.hpp"
#include "weft/tile/small_products.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int in_place_columns = 4;

// One block, from column j on. If its rows are ragged, its last vector overlaps the one before.
// It calls meanwhile(bytes) at each step, with the bytes of b that the step reads.
template <class Isa, int Vectors, int Columns, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_block_in_place(const SmallProducts<T>& job, Interval rows,
                                                           Index j, const Meanwhile& meanwhile) {
  using S = Simd<Isa, T>;
  using Vector = typename S::Vector;
  const auto row_of = [&](int v) WEFT_DETAIL_INLINED {
    return v < Vectors - 1 ? rows.begin + v * S::lanes : rows.end - S::lanes;
  };
  Vector sums[std::size_t{Columns}][std::size_t{Vectors}];
  const T* b[std::size_t{Columns}];
  unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED {
    b[c] = &job.b(0, min(j + c, job.b.columns - 1));
    unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { sums[c][v] = Vector{}; });
  });
  for (Index p = 0; p < job.a.columns; ++p) {
    meanwhile(Index{Columns * sizeof(T)});
    Vector left[std::size_t{Vectors}];
    unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { S::load(left[v], &job.a(0, p) + row_of(v)); });
    unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED {
      Vector right;
      S::broadcast(right, b[c][p * job.b.row_stride]);
      unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { Isa::multiply_add(sums[c][v], left[v], right); });
    });
  }
  Vector alpha;
  Vector beta;
  S::broadcast(alpha, job.alpha);
  S::broadcast(beta, job.beta);
  unrolled<Columns>([&](int c) WEFT_DETAIL_INLINED {
    if (j + c >= job.b.columns) return;
    T* const out = &job.out(0, j + c);
    unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED {
      sums[c][v] *= alpha;
      if (job.beta == 0) return;
      Vector old;
      S::load(old, out + row_of(v));
      Isa::multiply_add(sums[c][v], old, beta);
    });
    unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { S::store(out + row_of(v), sums[c][v]); });
  });
}

// Wide blocks fill 32 registers, which gains up to a seventh. Batches wait for memory, and go without.
template <class Isa, bool Lone, int Vectors, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_rows_in_place(const SmallProducts<T>& job, Interval rows,
                                                          const Meanwhile& meanwhile) {
  Index j = 0;
  if constexpr (Lone && Isa::vectors > 2) {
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
  constexpr int most = Isa::vectors > 2 ? 4 : 3;  // with 32 registers, or 16
  for (Index top = 0; top < job.a.rows;) {        // the short block comes first, so that the last can overlap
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
[[gnu::always_inline]] inline void run_in_place(const SmallProducts<T>& shared,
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
      return &Isa::template run<run_in_place<Isa, Lone, T>, const SmallProducts<T>&, Interval>;
    });
  } else {
    return nullptr;
  }
}

// Multiplies these batches, or a lone product, if there is such a kernel, and says whether it did.
template <bool Lone, class T>
bool multiply_in_place(const SmallProducts<T>& job, Interval batches = {}) {
  InPlaceKernel<T>* const run = in_place_kernel<Lone>(job);
  if (run != nullptr) run(job, batches);
  return run != nullptr;
}

// The choice ignores the thread count, so that the bits do too. A simulated GPU keeps to its watched tiles.
template <HostExecutionSpace Space, class T>
  requires(on_host<Space> && std::is_floating_point_v<T>)
bool multiply_directly(const Space& space, const SmallProducts<T>& job) {
  const Index edge = max(max(job.a.rows, job.b.columns), job.a.columns);
  if (job.batches.count != 1 || edge > host_tuning::direct_product_edge) return false;
  if (job.a.rows * job.b.columns * job.a.columns < host_tuning::least_parallel_product)
    return multiply_in_place<true>(job);
  const auto run = in_place_kernel<true>(job);
  if (run == nullptr) return false;
  run_workers(space, "gemm", true, job, [run](const SmallProducts<T>& own, int rank, int count) {
    run(own.columns_in(aligned_share_of(own.b.columns, in_place_columns, rank, count)), {});
  });
  return true;
}

}  // namespace WEFT_NAMESPACE::detail
