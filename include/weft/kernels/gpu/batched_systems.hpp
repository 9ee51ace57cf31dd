// Batches of linear systems on the GPU: part of a warp takes a small one, and a thread block a larger one.
#pragma once

#include "weft/kernels/gpu/warp_systems.hpp"

namespace WEFT_NAMESPACE::detail {

// The `Threads` of generic/elimination.hpp, for a block of whole warps.
struct BlockThreads {
  static constexpr int most = 256;

  static WEFT_DEVICE int rank() { return static_cast<int>(Gpu::thread_index().x); }
  static WEFT_DEVICE int size() { return static_cast<int>(Gpu::block_size().x); }

  WEFT_FORCE_INLINE static void barrier() { WEFT_IF_DEVICE(Gpu::block_barrier();) }

  template <class Body>
  WEFT_FORCE_INLINE static void for_each([[maybe_unused]] int begin, [[maybe_unused]] int end,
                                         [[maybe_unused]] const Body& body) {
    WEFT_IF_DEVICE(WEFT_UNROLL_BY(1) for (int i = begin + rank(); i < end; i += size()) body(i);)
  }

  template <class Key>
  WEFT_FORCE_INLINE static int first_largest([[maybe_unused]] int begin, [[maybe_unused]] int end,
                                             [[maybe_unused]] const Key& key) {
    WEFT_IF_DEVICE(return search_in_each_warp(begin, end, key);)
    WEFT_IF_HOST(return 0;)
  }

 private:
  template <class Key>
  static WEFT_DEVICE int search_in_each_warp(int begin, int end, const Key& key) {
    const int first = begin + rank() % Gpu::warp_lanes;
    int best = first;
    decltype(key(first)) largest = 0;
    for (int i = first; i < end; i += Gpu::warp_lanes) {
      const auto own = key(i);
      best = own > largest ? i : best;
      largest = own > largest ? own : largest;
    }
    best = row_of_largest<Gpu::warp_lanes>(first < end, largest, best);
    barrier();
    return best;
  }
};

// Each block works on a copy that lies by columns: in shared memory, or else in its own part of `room`.
template <class Job, bool InShared>
struct BlockFactors {
  using T = typename Job::value_type;
  using Offset = std::conditional_t<InShared, int, Index>;

  Job job;
  Index blocks;
  Offset pitch;
  T* room;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    const int n = job.a.rows();
    T* const data = InShared ? static_cast<T*>(block.scratch) : room + block.rank * pitch * n;
    const auto copy = [data, step = pitch](int i, int j) -> T& { return data[i + j * step]; };
    for (Index number = block.rank; number < job.count; number += blocks) {
      const Matrix<T, true> a = job.a[number];
      for_each_element([&](int i, int j) {
        if constexpr (InShared && Gpu::copies_async<sizeof(T)>) {
          Gpu::start_copy<sizeof(T)>(&copy(i, j), a.address(i, j), true);
        } else {
          copy(i, j) = a(i, j);
        }
      });
      Gpu::commit_copies();
      await_tiles();
      const int status = job.factor(BlockThreads{}, number, copy);
      if (BlockThreads::rank() == 0) job.status[number](0, 0) = status;
      for_each_element([&](int i, int j) { a(i, j) = copy(i, j); });
      Gpu::block_barrier();
    }
  }

  template <class Visit>
  WEFT_DEVICE void for_each_element(const Visit& visit) const {
    const int n = job.a.rows();
    const bool by_columns = job.a.first.leans_left();
    for (int near = BlockThreads::rank() % Gpu::warp_lanes; near < n; near += Gpu::warp_lanes) {
      WEFT_UNROLL_BY(4)
      for (int far = BlockThreads::rank() / Gpu::warp_lanes; far < n;
           far += BlockThreads::size() / Gpu::warp_lanes) {
        const int i = by_columns ? near : far;
        const int j = by_columns ? far : near;
        if (Job::method == BatchMethod::lu || i >= j) visit(i, j);
      }
    }
  }
};

template <class Job>
struct BlockSolves {
  Job job;

  WEFT_DEVICE void operator()(const GpuBlock& block) const { job.solve(BlockThreads{}, block.rank); }
};

// One thread for each system, in blocks so small that a few thousand systems reach all multiprocessors.
template <class Job>
struct ThreadSystems {
  static constexpr int threads = Gpu::warp_lanes;

  Job job;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    const Index number = block.rank * threads + BlockThreads::rank();
    if (number < job.count) job(number);
  }
};

template <class Job>
void run_in_threads(const Gpu::Space& space, std::string_view label, const Job& job) {
  constexpr int threads = ThreadSystems<Job>::threads;
  launch_blocks<threads, 0>(space, label, {ceil_div(job.count, threads), dim3_of(threads)},
                            ThreadSystems<Job>{job});
}

inline Dim3 block_threads_for(Index tasks) {
  return dim3_of(min(round_up(tasks, Gpu::warp_lanes), BlockThreads::most));
}

template <class Job>
void factor_in_blocks(const Gpu::Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  const int n = job.a.rows();
  const std::size_t bytes = static_cast<std::size_t>(n | 1) * n * sizeof(T);
  if (bytes <= Gpu::device().shared_bytes_per_block) {
    // The fewer blocks fit on a multiprocessor, the more threads each needs.
    const Dim3 threads = block_threads_for(max(n, static_cast<Index>(bytes / 320)));
    return launch_blocks<BlockThreads::most, 2>(space, label, {job.count, threads, bytes},
                                                BlockFactors<Job, true>{job, job.count, n | 1, nullptr});
  }
  const Index blocks = min(job.count, 2 * Gpu::device().processors);
  const Index pitch = round_up(n, 4);
  const Workspace room(space, static_cast<std::size_t>(blocks * pitch * n) * sizeof(T));
  launch_blocks<BlockThreads::most, 2>(space, label, {blocks, dim3_of(BlockThreads::most)},
                                       BlockFactors<Job, false>{job, blocks, pitch, room.template as<T>()});
}

template <class Space, class Job>
void GpuKernels::factor_batch(const Space& space, std::string_view label, const Job& job) {
  if constexpr (Job::method == BatchMethod::tridiagonal) {
    run_in_threads(space, label, job);
  } else if (job.a.rows() <= Gpu::warp_lanes) {
    factor_in_warps(space, label, job);
  } else {
    factor_in_blocks(space, label, job);
  }
}

template <class Space, class Job>
void GpuKernels::solve_batch(const Space& space, std::string_view label, const Job& job) {
  if constexpr (Job::method != BatchMethod::tridiagonal) {
    const int n = job.b.rows();
    const int columns = job.b.columns();
    if (n <= Gpu::warp_lanes)
      return columns == 1 ? solve_in_warps<1>(space, label, job) : solve_in_warps<4>(space, label, job);
    if (!job.a.interleaved() || job.count < least_threaded_systems) {
      return launch_blocks<BlockThreads::most, 2>(
          space, label, {job.count, block_threads_for(n * ceil_div(columns, 16))}, BlockSolves<Job>{job});
    }
  }
  run_in_threads(space, label, job);
}

template <class Space, class Job>
void GpuKernels::tridiagonal_batch(const Space& space, std::string_view label, const Job& job) {
  const Workspace room(space, job.room_bytes());
  run_in_threads(space, label, job.with_room(room.template as<typename Job::value_type>()));
}

}  // namespace WEFT_NAMESPACE::detail
