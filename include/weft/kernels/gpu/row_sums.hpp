// Sums terms along each row of a matrix, on a GPU. Each element is read once, so nothing is staged: a block's
// threads lie along the matrix's contiguous dimension, and join their sums at the end.
#pragma once

#include "weft/kernels/gpu/ordered_row_sums.hpp"

namespace WEFT_NAMESPACE::detail {

// A thread loads Width neighbouring elements at a time. The grid's y axis is the part of the depth.
template <int Width, class Job, class Visit>
struct RowSumBlock {
  using T = typename Job::value_type;
  using V = Simd<T, Width>;

  Job job;
  Index part_depth;
  Visit visit;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    const Index part = Gpu::block_index().y;
    const Interval depth{min(part * part_depth, job.a.columns), min((part + 1) * part_depth, job.a.columns)};
    if constexpr (Job::left) {
      walk_columns(depth, static_cast<V*>(block.scratch));
    } else {
      walk_rows(depth, static_cast<T*>(block.scratch));
    }
  }

  // A thread has Width rows. The block's y axis shares out the depth.
  WEFT_DEVICE void walk_columns(Interval depth, V* scratch) const {
    const Dim3 thread = Gpu::thread_index();
    const Dim3 size = Gpu::block_size();
    const Index i = (Index{Gpu::block_index().x} * size.x + thread.x) * Width;
    V sums;
    Gpu::await_earlier_kernels();
    stream<GpuKernels::row_loads>(
        depth.begin + thread.y, size.y, i < job.a.rows ? depth.end : 0,
        [&](Index p) { return RowOperands<V, T>{load_once<V>(&job.a(i, p)), job.x_at(p)}; },
        [&](const RowOperands<V, T>& loaded) { job.add(sums, loaded.a, V(loaded.x)); });
    fold_along_y(sums, scratch);
    if (thread.y > 0 || i >= job.a.rows) return;
    WEFT_UNROLL
    for (int w = 0; w < Width; ++w) visit(i + w, Index{Gpu::block_index().y}, sums[w]);
  }

  // The block's x axis shares out one row. Left to aim at 32 registers, the compiler waits for each pair of
  // wide loads before it starts the next. The launch bounds give it 40, which leave room for one sum.
  WEFT_DEVICE void walk_rows(Interval depth, T* scratch) const {
    using One = Simd<T, 1>;
    constexpr unsigned lanes = Gpu::warp_lanes;
    const Dim3 thread = Gpu::thread_index();
    const Dim3 size = Gpu::block_size();
    const Index i = Index{Gpu::block_index().x} * size.y + thread.y;
    One own;
    Gpu::await_earlier_kernels();
    stream<GpuKernels::row_loads>(
        depth.begin + thread.x * Width, size.x * Width, i < job.a.rows ? depth.end : 0,
        [&](Index p) {
          return RowOperands<V, V>{WideAccess<>::load<V>(&job.a(i, p)),
                                   Job::has_x ? WideAccess<>::load<V>(&job.x(p, 0)) : V()};
        },
        [&](const RowOperands<V, V>& loaded) {
          WEFT_UNROLL
          for (int w = 0; w < Width; ++w) job.add(own, One(loaded.a[w]), One(loaded.x[w]));
        });
    T sum = own[0];
    for (int half = (size.x < lanes ? size.x : lanes) / 2; half > 0; half /= 2)
      sum += shuffle_down(sum, half);
    if (size.x > lanes) {
      T* const of_warp = scratch + thread.y * (size.x / lanes);
      if (thread.x % lanes == 0) of_warp[thread.x / lanes] = sum;
      Gpu::block_barrier();
      for (unsigned w = 1; thread.x == 0 && w < size.x / lanes; ++w) sum += of_warp[w];
    }
    if (thread.x == 0 && i < job.a.rows) visit(i, Index{Gpu::block_index().y}, sum);
  }
};

// How many threads, a power of two, share a row: enough to fill the GPU, if each still has a few loads.
inline Index threads_per_row(const Gpu::Space& space, Index rows, Index loads, Index least, Index most) {
  const Index wanted = max(ceil_power_of_two(space.concurrency() / (2 * rows)), least);
  return min(min(wanted, most), ceil_power_of_two(ceil_div(loads, GpuKernels::row_loads)));
}

template <int Width, class Job, class Visit>
void launch_row_sums(const Gpu::Space& space, std::string_view label, const Job& job, Index parts,
                     const Visit& visit) {
  constexpr Index bytes = Width * sizeof(typename Job::value_type);
  constexpr Index threads = GpuKernels::row_threads;
  constexpr auto start =
      LibraryKernel<Job> && LibraryKernel<Visit> ? KernelStart::early : KernelStart::in_order;
  const Index depth = parts == 1 ? job.a.columns : round_up(ceil_div(job.a.columns, parts), split_k_unit);
  const RowSumBlock<Width, Job, Visit> kernel{borrow(job), depth, borrow(visit)};
  const auto grid = [&](Index blocks, Index along, Index across) {
    return GpuBlocks{blocks, dim3_of(along, across), static_cast<std::size_t>(along * across * bytes), parts};
  };
  if constexpr (Job::left) {
    const Index vectors = job.a.rows / Width;
    const Index least_along = min(ceil_power_of_two(vectors), 128 / bytes);
    const Index most = ceil_div(vectors, least_along) * parts > Gpu::device().processors ? 512 : 1024;
    const Index across = threads_per_row(space, vectors * parts, depth, 1, most / least_along);
    const Index along = max(least_along, threads / across);
    const GpuBlocks blocks = grid(ceil_div(vectors, along), along, across);
    // With 64 registers a thread has all its loads in flight, but a multiprocessor holds only 1,024 threads.
    // A few more would take a second wave, which costs more than making do with 40.
    if constexpr (LibraryKernel<Job> && Job::has_x && !is_complex<typename Job::value_type>) {
      const Index resident = ceil_div(blocks.count * parts, Gpu::device().processors) * along * across;
      if (along * across <= 512 && resident > 1024 && resident <= 1536)
        return launch_blocks<512, 3, start>(space, label, blocks, kernel);
    }
    launch_blocks<1024, 1, start>(space, label, blocks, kernel);
  } else {
    const Index along = threads_per_row(space, job.a.rows * parts, depth / Width, threads, threads);
    launch_blocks<threads, GpuKernels::row_blocks, start>(
        space, label, grid(ceil_div(job.a.rows, threads / along), along, threads / along), kernel);
  }
}

template <class Space, class Job, class Visit>
void GpuKernels::row_sums(const Space& space, std::string_view label, const Job& job, Index parts,
                          const Visit& visit) {
  using T = typename Job::value_type;
  if constexpr (has_fixed_order<T> && !Job::is_triangle) {
    // Many short rows fill the GPU with a thread for each, which has all its accumulators.
    if (job.a.columns <= 2 * row_accumulators<T> && job.a.rows >= space.concurrency() / 4)
      return GenericKernels::row_sums(space, label, job, parts, visit);
  }
  const auto launch = [&]<int Width>(std::integral_constant<int, Width>) {
    if constexpr (has_fixed_order<T>) {
      launch_ordered_row_sums<Width>(space, label, job, parts, visit);
    } else {
      launch_row_sums<Width>(space, label, job, parts, visit);
    }
  };
  if constexpr (!Job::is_triangle) {
    if (has_wide_columns(by_lines(job.a)) && (Job::left || !Job::has_x || has_wide_columns(job.x)))
      return launch(std::integral_constant<int, wide_lanes<T>>{});
  }
  launch(std::integral_constant<int, 1>{});
}

// One, unless the rows alone would leave multiprocessors idle.
template <class Job>
Index GpuKernels::row_sum_parts(const Job& job) {
  const Index blocks = Job::left ? ceil_div(job.a.rows, 128 / sizeof(typename Job::value_type)) : job.a.rows;
  if (2 * blocks > Gpu::device().processors) return 1;
  const Index parts =
      min(Index{4} * Gpu::device().processors / blocks, job.a.columns / (Job::left ? 512 : 4096));
  return parts >= 4 ? parts : 1;
}

}  // namespace WEFT_NAMESPACE::detail
