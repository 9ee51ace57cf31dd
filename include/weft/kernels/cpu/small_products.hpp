// Many small products on a CPU: each is packed straight for the micro-kernel, unless it can stay
// in place.
#pragma once

#include "weft/kernels/cpu/tiles.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Isa, class T>
[[gnu::always_inline]] inline void multiply_packed_batches(const SmallProducts<T>& shared, Interval batches,
                                                           Real<T>* packed_a, Real<T>* packed_b) {
  using R = Real<T>;
  constexpr Index reals = reals_in<T>;
  constexpr Index lanes = Isa::vector_bytes / sizeof(T);
  constexpr Index width = CpuKernels::gemm_blocks<Isa>.columns;
  constexpr Index height = block_height<Isa, T>;
  const MicroKernels<T, T>& kernels = micro_kernels<T>();
  const SmallProducts<T> all = shared;
  alignas(cache_line_bytes) std::byte sums[width * height * sizeof(T)];  // written as vectors, and read as T
  Slivers<R> step{};
  step.depth = all.a.columns * reals;
  step.a_step = height * reals;
  step.b_step = is_complex<T> ? 1 : all.b.row_stride;
  step.b_stride = is_complex<T> ? packed_pitch<R>(step.depth) : all.b.column_stride;
  step.sums = reinterpret_cast<R*>(sums);
  for (Index batch = batches.begin; batch < batches.end; ++batch) {
    const SmallProducts<T> job = all.one(batch);
    kernels.pack_a(job.a, packed_a);
    if constexpr (is_complex<T>) kernels.pack_b(job.b.transposed().template with_layout<true>(), packed_b);
    for (Index j = 0; j < job.b.columns; j += width) {
      step.b = (is_complex<T> ? packed_b : reinterpret_cast<const R*>(job.b.data)) + j * step.b_stride;
      step.columns = min(width, job.b.columns - j);
      step.next_b = address_of(step.b);
      for (Index i = 0; i < job.a.rows; i += height) {
        const Index rows = min(height, job.a.rows - i);
        step.a = packed_a + i * reals * step.depth;
        kernels.multiply[(rows - 1) / lanes](step);
        for (Index c = 0; c < step.columns; ++c) {
          const T* __restrict const column = reinterpret_cast<const T*>(sums) + c * height;
          for (Index r = 0; r < rows; ++r) job.finish(i + r, j + c, column[r]);
        }
      }
    }
  }
}

template <class Space, class Job>
void CpuKernels::small_products(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  using R = Real<T>;
  const auto multiply =
      for_instruction_set<R, void(const SmallProducts<T>&, Interval, R*, R*)>([]<class Isa>(Isa) {
        return &Isa::template run<multiply_packed_batches<Isa, T>, const SmallProducts<T>&, Interval, R*, R*>;
      });
  const Index depth = job.a.columns * reals_in<T>;
  const bool parallel = job.batches.count > 1 && job.work() >= least_parallel_pass;
  run_workers(space, label, parallel, job, [&](const SmallProducts<T>& own, int rank, int count) {
    const Interval batches = share_of(own.batches.count, rank, count);
    if (multiply_in_place<false>(own, batches)) return;
    const Workspace<HostSpace> a(
        static_cast<std::size_t>(round_up(own.a.rows, micro_kernels<T>().rows) * depth) * sizeof(T));
    const Workspace<HostSpace> b(static_cast<std::size_t>(own.b.columns * packed_pitch<R>(depth)) *
                                 sizeof(R));
    multiply(own, batches, a.as<R>(), b.as<R>());
  });
}

}  // namespace WEFT_NAMESPACE::detail
