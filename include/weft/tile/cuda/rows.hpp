// The product of each row of a matrix with one vector, on the GPU. Such a product reads each element once, so
// nothing is staged: a block's threads lie along the matrix's contiguous dimension, and join their sums at
// the end.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/backend/gpu/warp.hpp"
#include "weft/tile/cuda/tuning.hpp"
#include "weft/tile/packet.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T, bool Left>
struct RowProduct {
  Matrix<const T, Left> a;
  Matrix<const T, true> x;  // null stands for all ones, where Left
  Index part_depth;

  WEFT_DEVICE Interval depth() const {
    return {min(Gpu::block_index().y * part_depth, a.columns),
            min((Gpu::block_index().y + 1) * part_depth, a.columns)};
  }

  WEFT_DEVICE T oriented(const T& element) const { return a.conjugated ? weft::conj(element) : element; }
};

// Calls use(load(p)) for p = first, first + step, ... below `end`, with several loads in flight.
template <class Load, class Use>
WEFT_DEVICE void stream(Index first, Index step, Index end, const Load& load, const Use& use) {
  constexpr int loads = cuda_tuning::row_loads;
  for (; first + (loads - 1) * step < end; first += loads * step) {
    decltype(load(first)) loaded[loads];
    WEFT_UNROLL
    for (int u = 0; u < loads; ++u) loaded[u] = load(first + u * step);
    WEFT_UNROLL
    for (int u = 0; u < loads; ++u) use(loaded[u]);
  }
#pragma unroll 1
  for (; first < end; first += step) use(load(first));
}

// Loads part of a column past the L1 cache, and has the L2 cache fetch 256 bytes: a block may read only 128
// of them, and its neighbour needs the rest.
template <class Unit, class T>
WEFT_DEVICE Unit load_once(const T* from) {
  if constexpr (alignof(Unit) == 16 && sizeof(Unit) == 16) {
    return Gpu::load_16_bytes_once<Unit>(from);
  } else {
    return Unit::load(from);
  }
}

template <class A, class X>
struct Factors {
  A a;
  X x;
};

// A thread has Width neighbouring rows. The block's y axis shares out the depth.
template <int Width, class T, class Visit>
struct ColumnWalk {
  RowProduct<T, true> job;
  Visit visit;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    using Rows = Packet<T, Width>;
    Rows* const of_thread = static_cast<Rows*>(block.scratch) + Gpu::thread_index().y * Gpu::block_size().x +
                            Gpu::thread_index().x;
    const Index i = (Index{Gpu::block_index().x} * Gpu::block_size().x + Gpu::thread_index().x) * Width;
    const Interval depth = job.depth();
    Rows sums{};
    Gpu::await_earlier_kernels();
    stream(
        depth.begin + Gpu::thread_index().y, Gpu::block_size().y, i < job.a.rows ? depth.end : 0,
        [&](Index p) {
          return Factors<Rows, T>{load_once<Rows>(&job.a(i, p)), job.x.data != nullptr ? job.x(p, 0) : T{1}};
        },
        [&](const Factors<Rows, T>& factors) {
          WEFT_UNROLL
          for (int w = 0; w < Width; ++w) sums[w] += job.oriented(factors.a[w]) * factors.x;
        });
    for (unsigned half = Gpu::block_size().y / 2; half > 0; half /= 2) {
      if (Gpu::thread_index().y >= half && Gpu::thread_index().y < 2 * half) *of_thread = sums;
      Gpu::block_barrier();
      WEFT_UNROLL
      for (int w = 0; w < Width; ++w) {
        if (Gpu::thread_index().y < half) sums[w] += of_thread[half * Gpu::block_size().x][w];
      }
    }
    if (Gpu::thread_index().y > 0 || i >= job.a.rows) return;
    WEFT_UNROLL
    for (int w = 0; w < Width; ++w) visit(i + w, Index{Gpu::block_index().y}, sums[w]);
  }
};

// The block's x axis shares out one row, Width neighbouring elements at a time. Left to aim at 32 registers,
// the compiler waits for each pair of wide loads before it starts the next. Its launch bounds give it 40.
template <int Width, class T, class Visit>
struct RowWalk {
  RowProduct<T, false> job;
  Visit visit;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    using Run = Packet<T, Width>;
    const Index i = Index{Gpu::block_index().x} * Gpu::block_size().y + Gpu::thread_index().y;
    const Interval depth = job.depth();
    T sum{};
    Gpu::await_earlier_kernels();
    stream(
        depth.begin + Gpu::thread_index().x * Width, Gpu::block_size().x * Width,
        i < job.a.rows ? depth.end : 0,
        [&](Index p) { return Factors<Run, Run>{Run::load(&job.a(i, p)), Run::load(&job.x(p, 0))}; },
        [&](const Factors<Run, Run>& factors) {
          WEFT_UNROLL
          for (int w = 0; w < Width; ++w) sum += job.oriented(factors.a[w]) * factors.x[w];
        });
    for (int half = ::min(Gpu::block_size().x, Gpu::warp_lanes) / 2; half > 0; half /= 2)
      sum += shuffle_down(sum, half);
    if (Gpu::block_size().x > Gpu::warp_lanes) {
      T* const of_warp =
          static_cast<T*>(block.scratch) + Gpu::thread_index().y * (Gpu::block_size().x / Gpu::warp_lanes);
      if (Gpu::thread_index().x % Gpu::warp_lanes == 0)
        of_warp[Gpu::thread_index().x / Gpu::warp_lanes] = sum;
      Gpu::block_barrier();
      for (unsigned w = 1; Gpu::thread_index().x == 0 && w < Gpu::block_size().x / Gpu::warp_lanes; ++w)
        sum += of_warp[w];
    }
    if (Gpu::thread_index().x == 0 && i < job.a.rows) visit(i, Index{Gpu::block_index().y}, sum);
  }
};

// How many threads, a power of two, share a row: enough to fill the GPU, if each still has a few loads.
inline Index threads_per_row(const Gpu::Space& space, Index rows, Index loads, Index least, Index most) {
  const Index wanted = max(ceil_power_of_two(space.concurrency() / (2 * rows)), least);
  return min(min(wanted, most), ceil_power_of_two(ceil_div(loads, cuda_tuning::row_loads)));
}

template <int Width, class T, bool Left, class Visit>
void launch_row_product(const Gpu::Space& space, std::string_view label, const RowProduct<T, Left>& job,
                        Index parts, const Visit& visit) {
  const auto grid = [&](Index blocks, Index along, Index across) {
    return GpuBlocks{blocks, dim3_of(along, across),
                     static_cast<std::size_t>(along * across) * sizeof(Packet<T, Width>), parts};
  };
  constexpr Index threads = cuda_tuning::row_threads;
  if constexpr (Left) {
    const Index runs = job.a.rows / Width;
    const Index least_along = min(ceil_power_of_two(runs), 128 / sizeof(Packet<T, Width>));
    const Index most = ceil_div(runs, least_along) * parts > Gpu::device().processors ? 512 : 1024;
    const Index across = threads_per_row(space, runs * parts, job.part_depth, 1, most / least_along);
    const Index along = max(least_along, threads / across);
    launch_blocks<1024, 0, KernelStart::early>(space, label, grid(ceil_div(runs, along), along, across),
                                               ColumnWalk<Width, T, Visit>{job, visit});
  } else {
    const Index along = threads_per_row(space, job.a.rows * parts, job.part_depth / Width, threads, threads);
    launch_blocks<cuda_tuning::row_threads, cuda_tuning::row_blocks, KernelStart::early>(
        space, label, grid(ceil_div(job.a.rows, threads / along), along, threads / along),
        RowWalk<Width, T, Visit>{job, visit});
  }
}

// Calls visit(i, part, sum) with the product of row i and x over each of `parts` parts of the depth.
template <class T, bool Left, class Visit>
void launch_gemv(const Gpu::Space& space, std::string_view label, const Matrix<const T, Left>& a,
                 const Matrix<const T, true>& x, Index parts, const Visit& visit) {
  const Index part_depth = parts == 1 ? a.columns : round_up(ceil_div(a.columns, parts), split_k_unit);
  const RowProduct<T, Left> job{a, x, part_depth};
  constexpr int width = packet_width<T>;
  if (Left ? columns_are_packets(a) : columns_are_packets(a.transposed()) && columns_are_packets(x)) {
    launch_row_product<width>(space, label, job, parts, visit);
  } else {
    launch_row_product<1>(space, label, job, parts, visit);
  }
}

// Into how many parts to cut the depth where the rows alone would leave multiprocessors idle.
template <class T, bool Left>
Index gemv_split_k(const Gpu::Space& /*space*/, const Matrix<const T, Left>& a) {
  const Index blocks = Left ? ceil_div(a.rows, 128 / sizeof(T)) : a.rows;
  if (2 * blocks > Gpu::device().processors) return 1;
  const Index parts = min(Index{4} * Gpu::device().processors / blocks, a.columns / (Left ? 512 : 4096));
  return parts >= 4 ? parts : 1;
}

}  // namespace WEFT_NAMESPACE::detail
