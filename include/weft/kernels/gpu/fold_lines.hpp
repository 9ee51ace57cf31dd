// Reduces lines on a GPU. A block does the first round from memory, and the later ones in shared memory.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/kernels/generic/lines.hpp"
#include "weft/kernels/gpu/manifest.hpp"

namespace WEFT_NAMESPACE::detail {

// A block takes one segment of a few lines. Its axes x and z are lines, and y shares out the lanes.
template <class Job>
struct FoldLinesBlock {
  using T = typename Job::Value;

  Job job;
  Rounds rounds;
  Index groups;  // of lines; neighbouring blocks take neighbouring groups

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    const Dim3 thread = Gpu::thread_index();
    const Dim3 size = Gpu::block_size();
    const Index segment = block.rank < groups ? 0 : block.rank / groups;
    const Index group = block.rank - segment * groups;
    const Index line = (group * size.z + thread.z) * size.x + thread.x;
    const bool present = line < job.count;
    Point<Job::rank> point = job.start_of(present ? line : 0);
    if (job.length() <= round_terms) {
      if (!present) return;
      T value = job.fold.identity;
      WEFT_UNROLL_BY(4)
      for (int p = 0; p < static_cast<int>(job.length()); ++p) value = job.fold(value, job.term(point, 0, p));
      *job.result(point) = value;
      return;
    }
    point[1] = segment * segment_of(rounds);
    const int terms = static_cast<int>(min(job.length() - point[1], segment_of(rounds)));
    const int first = static_cast<int>(thread.y);
    const int step = static_cast<int>(size.y);
    const Index pitch = size.x;
    int left = left_by_round(terms);
    T* const values = static_cast<T*>(block.scratch) + pitch * left * thread.z + thread.x;
    for (int place = first; present && place < left; place += step)
      values[place * pitch] = fold_lane(point, terms, place);
    for (bool more = rounds != Rounds::one; more && left > 1; more = rounds == Rounds::all) {
      Gpu::block_barrier();
      const int lanes = left_by_round(left);
      for (int lane = first; present && lane < lanes; lane += step) {
        T value = values[lane * pitch];
        for (int p = lane + lanes; p < left; p += lanes) value = job.fold(value, values[p * pitch]);
        values[lane * pitch] = value;
      }
      left = lanes;
    }
    for (int lane = first; present && lane < left; lane += step) {
      point[1] = segment * round_lanes + lane;
      *job.result(point) = values[lane * pitch];
    }
  }

  // Several loads start before the first join.
  WEFT_DEVICE T fold_lane(const Point<Job::rank>& start, int terms, int place) const {
    constexpr int together = sizeof(T) <= 4 ? 16 : 8;
    const int begin = place / round_lanes * round_segment;
    const int end = terms - begin < round_segment ? terms : begin + round_segment;
    const int lanes = left_by_round(end - begin);
    T value = job.fold.identity;
    WEFT_UNROLL_BY(1)
    for (int p = begin + place % round_lanes; p < end; p += together * lanes) {
      T loaded[together];
      WEFT_UNROLL
      for (int t = 0; t < together; ++t)
        loaded[t] = p + t * lanes < end ? job.term(start, 0, p + t * lanes) : job.fold.identity;
      WEFT_UNROLL
      for (int t = 0; t < together; ++t) {
        if (p + t * lanes < end) value = job.fold(value, loaded[t]);
      }
    }
    return value;
  }
};

// Lines that lie side by side go along x: a cache line of them, or less if that leaves too few blocks.
template <class Job>
GpuBlocks fold_blocks(const Job& job, Rounds rounds, Index processors) {
  constexpr Index threads = GpuKernels::line_threads;
  constexpr Index bytes = sizeof(typename Job::Value);
  const Index segments = max(ceil_div(job.length(), segment_of(rounds)), 1);
  const Index left = left_by_round(min(job.length(), segment_of(rounds)));
  const Index most_lines = GpuKernels::line_shared_bytes / (left * bytes);
  Index x = min(max(128 / bytes, threads / ceil_power_of_two(left)), min(most_lines, Index{threads}));
  while (x * bytes > 32 && ceil_div(job.count, x) * segments < 2 * processors) x /= 2;
  if (left > 1) x = min(x, job.extent[0]);
  const Index y = ceil_div(left, ceil_div(left, threads / x));
  const Index z =
      min(min(threads / (x * y), most_threads_along_z), min(most_lines / x, ceil_div(job.count, x)));
  return {ceil_div(job.count, x * z) * segments, dim3_of(x, y, z),
          static_cast<std::size_t>(x * z * left * bytes)};
}

// A second launch costs less than a few blocks that each read much.
template <class Space, class Job>
Rounds GpuKernels::line_rounds(const Space& /*space*/, const Job& job) {
  if constexpr (sizeof(typename Job::Value) > largest_line_value)
    return Rounds::one;
  else {
    const Rounds most = most_rounds(job.length());
    const Index processors = Gpu::device().processors;
    const GpuBlocks blocks = fold_blocks(job, most, processors);
    const Index lanes_each = left_by_round(min(job.length(), segment_of(most))) / blocks.threads.y;
    // Nor does a long read from memory gain by blocks that are narrower than a cache line.
    constexpr Index bytes = sizeof(typename Job::Value);
    if (blocks.threads.x < min(job.extent[0], 128 / bytes) && job.count * job.length() * bytes > (64 << 20) &&
        most == Rounds::two)
      return Rounds::one;
    return blocks.count < 2 * processors && lanes_each > 3 ? Rounds::one : most;
  }
}

template <class Space, class Job>
void GpuKernels::fold_lines(const Space& space, std::string_view label, const Job& job, Rounds rounds) {
  if constexpr (sizeof(typename Job::Value) > largest_line_value) {
    GenericKernels::fold_lines(space, label, job, rounds);
  } else {
    const GpuBlocks blocks = fold_blocks(job, rounds, Gpu::device().processors);
    const Index groups = ceil_div(job.count, Index{blocks.threads.x} * blocks.threads.z);
    launch_blocks<line_threads, 0>(space, label, blocks, FoldLinesBlock<Job>{job, rounds, groups});
  }
}

}  // namespace WEFT_NAMESPACE::detail
