// Many small products on a CPU: each is packed straight for the micro-kernel, unless it can stay
// in place.
#pragma once

#include "weft/kernels/cpu/tiles.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Isa, class T>
[[gnu::always_inline]] inline void multiply_packed_batches(const SmallProducts<T>& shared, Interval batches,
                                                           T* packed_a, T* packed_b) {
  constexpr Index lanes = lanes_of<Isa, T>;
  constexpr Index width = block_width<Isa, T>;
  constexpr Index height = block_height<Isa, T>;
  const MicroKernels<T, T>& kernels = micro_kernels<T>();
  const SmallProducts<T> all = shared;
  alignas(cache_line_bytes) std::byte sums[width * height * sizeof(T)];  // written as vectors, and read as T
  Slivers<T> step{.depth = all.a.columns,
                  .a_step = height,
                  .b_step = all.b.row_stride,
                  .b_stride = all.b.column_stride,
                  .sums = reinterpret_cast<T*>(sums)};
  const bool packs_b = is_complex<T> && all.b.conjugated;
  if (packs_b) step.expect_packed(all.transposed().a, width);
  const Index b_pitch = packs_b ? packed_pitch<T>(step.depth) : all.b.column_stride;
  for (Index batch = batches.begin; batch < batches.end; ++batch) {
    const SmallProducts<T> job = all.one(batch);
    kernels.pack_a(job.a, packed_a);
    if (packs_b) kernels.pack_b(job.transposed().a, packed_b);
    for (Index j = 0; j < job.b.columns; j += width) {
      step.b = (packs_b ? packed_b : job.b.data) + j * b_pitch;
      step.columns = min(width, job.b.columns - j);
      step.next_b = address_of(step.b);
      for (Index i = 0; i < job.a.rows; i += height) {
        const Index rows = min(height, job.a.rows - i);
        step.a = packed_a + i * step.depth;
        kernels.multiply[(rows - 1) / lanes](step);
        for (Index c = 0; c < step.columns; ++c) {
          const T* __restrict const column = step.sums + c * height;
          for (Index r = 0; r < rows; ++r) job.finish(i + r, j + c, column[r]);
        }
      }
    }
  }
}

template <class Space, class Job>
void CpuKernels::small_products(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  const bool parallel = job.batches.count > 1 && job.work() >= least_parallel_pass;
  run_workers(space, label, parallel, job, [&](const SmallProducts<T>& own, int rank, int count) {
    const Interval batches = share_of(own.batches.count, rank, count);
    if constexpr (std::is_floating_point_v<T>) {
      if (has_contiguous_columns(own.a) && has_contiguous_columns(own.out)) {
        return for_instruction_set<T, void(const SmallProducts<T>&, Interval)>([]<class Isa>(Isa) {
          return &Isa::template run<multiply_batches_in_place<Isa, T>, const SmallProducts<T>&, Interval>;
        })(own, batches);
      }
    }
    const RegisterShape& registers = micro_kernels<T>();
    const Workspace<HostSpace> a(
        static_cast<std::size_t>(round_up(own.a.rows, registers.rows) * own.a.columns) * sizeof(T));
    const Workspace<HostSpace> b(static_cast<std::size_t>(round_up(own.b.columns, registers.columns) *
                                                          packed_pitch<T>(own.a.columns)) *
                                 sizeof(T));
    for_instruction_set<Real<T>, void(const SmallProducts<T>&, Interval, T*, T*)>([]<class Isa>(Isa) {
      return &Isa::template run<multiply_packed_batches<Isa, T>, const SmallProducts<T>&, Interval, T*, T*>;
    })(own, batches, a.as<T>(), b.as<T>());
  });
}

}  // namespace WEFT_NAMESPACE::detail
