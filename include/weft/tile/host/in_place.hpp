// Small real products on a CPU with nothing packed: vectors come from a's columns and go to the result's.
#pragma once

#include "weft/tile/host/tuning.hpp"
#include "weft/tile/host/vector.hpp"
#include "weft/tile/small_products.hpp"

namespace WEFT_NAMESPACE::detail {

// One block of rows, which ends at `end`. If that is ragged, its last vector overlaps the one before.
// It calls meanwhile(bytes) at each step, with the bytes of b that the step reads.
template <class Isa, int Vectors, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_rows_in_place(const SmallProducts<T>& job, Interval rows,
                                                          const Meanwhile& meanwhile) {
  using S = Simd<Isa, T>;
  using Vector = typename S::Vector;
  constexpr int columns = 4;
  const auto row_of = [&](int v) WEFT_DETAIL_INLINED {
    return v < Vectors - 1 ? rows.begin + v * S::lanes : rows.end - S::lanes;
  };
  for (Index j = 0; j < job.b.columns; j += columns) {
    Vector sums[columns][Vectors];
    const T* b[columns];
    unrolled<columns>([&](int c) WEFT_DETAIL_INLINED {
      b[c] = &job.b(0, smaller(j + c, job.b.columns - 1));
      unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { sums[c][v] = Vector{}; });
    });
    for (Index p = 0; p < job.a.columns; ++p) {
      meanwhile(Index{columns * sizeof(T)});
      Vector left[Vectors];
      unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { S::load(left[v], &job.a(0, p) + row_of(v)); });
      unrolled<columns>([&](int c) WEFT_DETAIL_INLINED {
        Vector right;
        S::broadcast(right, b[c][p * job.b.row_stride]);
        unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { Isa::multiply_add(sums[c][v], left[v], right); });
      });
    }
    Vector alpha;
    Vector beta;
    S::broadcast(alpha, job.alpha);
    S::broadcast(beta, job.beta);
    unrolled<columns>([&](int c) WEFT_DETAIL_INLINED {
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
}

template <class Isa, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_blocks_in_place(const SmallProducts<T>& job,
                                                            const Meanwhile& meanwhile) {
  constexpr Index lanes = Isa::vector_bytes / sizeof(T);
  constexpr int most = Isa::vectors > 2 ? 4 : 3;  // with 32 registers, or 16
  for (Index top = 0; top < job.a.rows;) {        // the short block comes first, so that the last can overlap
    const Index vectors = (ceil_div(job.a.rows - top, lanes) - 1) % most + 1;
    const Interval rows{top, smaller(top + vectors * lanes, job.a.rows)};
    if (vectors == 1) multiply_rows_in_place<Isa, 1>(job, rows, meanwhile);
    if (vectors == 2) multiply_rows_in_place<Isa, 2>(job, rows, meanwhile);
    if (vectors == 3) multiply_rows_in_place<Isa, 3>(job, rows, meanwhile);
    if constexpr (most == 4) {
      if (vectors == 4) multiply_rows_in_place<Isa, 4>(job, rows, meanwhile);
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
    multiply_blocks_in_place<Isa>(all, [](Index /*bytes*/) {});
  } else {
    const Index distance = 1 + 256 / (all.a.rows * all.b.columns);
    for (Index batch = batches.begin; batch < batches.end; ++batch) {
      const SmallProducts<T> next = all.one(smaller(batch + distance, batches.end - 1));
      Index ahead = 0;
      multiply_blocks_in_place<Isa>(all.one(batch), [&](Index bytes) WEFT_DETAIL_INLINED {
        __builtin_prefetch(reinterpret_cast<const char*>(next.a.data) + ahead, 0, 2);
        __builtin_prefetch(reinterpret_cast<const char*>(next.b.data) + ahead, 0, 2);
        __builtin_prefetch(reinterpret_cast<const char*>(next.out.data) + ahead, 0, 2);
        ahead += bytes;
      });
    }
  }
}

// Multiplies these batches, or a lone product, if their type and layout allow, and says whether it did.
template <bool Lone, class T>
bool multiply_in_place([[maybe_unused]] const SmallProducts<T>& job, [[maybe_unused]] Interval batches = {}) {
  if constexpr (std::is_floating_point_v<T>) {
    if (job.a.row_stride != 1 || job.out.row_stride != 1 || job.b.columns == 0) return false;
    using Run = void(const SmallProducts<T>&, Interval);
    Run* const run = for_instruction_set<T, Run>([&]<class Isa>(Isa) -> Run* {
      if (job.a.rows < Index{Isa::vector_bytes / sizeof(T)}) return nullptr;
      return &Isa::template run<run_in_place<Isa, Lone, T>, const SmallProducts<T>&, Interval>;
    });
    if (run != nullptr) run(job, batches);
    return run != nullptr;
  } else {
    return false;
  }
}

// The choice ignores the thread count, so that the bits do too. A simulated GPU keeps to its watched tiles.
template <HostExecutionSpace Space, class T>
  requires on_host<Space>
bool multiply_directly(const Space& /*space*/, const SmallProducts<T>& job) {
  return job.batches.count == 1 &&
         larger(larger(job.a.rows, job.b.columns), job.a.columns) <= host_tuning::direct_product_edge &&
         job.a.rows * job.b.columns * job.a.columns < host_tuning::least_parallel_product &&
         multiply_in_place<true>(job);
}

}  // namespace WEFT_NAMESPACE::detail
