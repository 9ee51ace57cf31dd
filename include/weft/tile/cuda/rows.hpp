// The product of each row of a matrix with one vector, on the GPU. Such a product reads each element once, so
// nothing is staged: a block's threads lie along the matrix's contiguous dimension, and join their sums at
// the end.
#pragma once

#include "weft/backend/cuda/warp.hpp"
#include "weft/tile/cuda/tuning.hpp"
#include "weft/tile/packet.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T, bool Left>
struct RowProduct {
  Matrix<const T, Left> a;
  Matrix<const T, true> x;  // null stands for all ones, where Left
  Index part_depth;

  WEFT_DEVICE Interval depth() const {
    return {min(blockIdx.y * part_depth, a.columns), min((blockIdx.y + 1) * part_depth, a.columns)};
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
#if __CUDA_ARCH__ >= 800
  if constexpr (alignof(Unit) == 16 && sizeof(Unit) == 16) {
    Packet<unsigned, 4> words;
    asm volatile("ld.global.L1::no_allocate.L2::256B.v4.u32 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "l"(from));
    Unit unit;
    memcpy(&unit, &words, sizeof unit);
    return unit;
  } else {
    return Unit::load(from);
  }
#else
  return Unit::load(from);
#endif
}

template <class A, class X>
struct Factors {
  A a;
  X x;
};

// A thread has Width neighbouring rows. The block's y axis shares out the depth.
template <int Width, class T, class Visit>
__global__ void __launch_bounds__(1024)
    column_walk_kernel(const RowProduct<T, true> job, const WEFT_DETAIL_GRID_CONSTANT Visit visit) {
  using Rows = Packet<T, Width>;
  extern __shared__ __align__(16) unsigned char row_scratch[];
  Rows* const of_thread = reinterpret_cast<Rows*>(row_scratch) + threadIdx.y * blockDim.x + threadIdx.x;
  const Index i = (Index{blockIdx.x} * blockDim.x + threadIdx.x) * Width;
  const Interval depth = job.depth();
  Rows sums{};
  await_earlier_kernels();
  stream(
      depth.begin + threadIdx.y, blockDim.y, i < job.a.rows ? depth.end : 0,
      [&](Index p) {
        return Factors<Rows, T>{load_once<Rows>(&job.a(i, p)), job.x.data != nullptr ? job.x(p, 0) : T{1}};
      },
      [&](const Factors<Rows, T>& factors) {
        WEFT_UNROLL
        for (int w = 0; w < Width; ++w) sums[w] += job.oriented(factors.a[w]) * factors.x;
      });
  for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
    if (threadIdx.y >= half && threadIdx.y < 2 * half) *of_thread = sums;
    __syncthreads();
    WEFT_UNROLL
    for (int w = 0; w < Width; ++w) {
      if (threadIdx.y < half) sums[w] += of_thread[half * blockDim.x][w];
    }
  }
  if (threadIdx.y > 0 || i >= job.a.rows) return;
  WEFT_UNROLL
  for (int w = 0; w < Width; ++w) visit(i + w, Index{blockIdx.y}, sums[w]);
}

// The block's x axis shares out one row, Width neighbouring elements at a time. Left to aim at 32 registers,
// the compiler waits for each pair of wide loads before it starts the next. These bounds give it 40.
template <int Width, class T, class Visit>
__global__ void __launch_bounds__(cuda_tuning::row_threads, cuda_tuning::row_blocks)
    row_walk_kernel(const RowProduct<T, false> job, const WEFT_DETAIL_GRID_CONSTANT Visit visit) {
  using Run = Packet<T, Width>;
  extern __shared__ __align__(16) unsigned char row_scratch[];
  const Index i = Index{blockIdx.x} * blockDim.y + threadIdx.y;
  const Interval depth = job.depth();
  T sum{};
  await_earlier_kernels();
  stream(
      depth.begin + threadIdx.x * Width, blockDim.x * Width, i < job.a.rows ? depth.end : 0,
      [&](Index p) { return Factors<Run, Run>{Run::load(&job.a(i, p)), Run::load(&job.x(p, 0))}; },
      [&](const Factors<Run, Run>& factors) {
        WEFT_UNROLL
        for (int w = 0; w < Width; ++w) sum += job.oriented(factors.a[w]) * factors.x[w];
      });
  for (int half = ::min(blockDim.x, warp_lanes) / 2; half > 0; half /= 2) sum += shuffle_down(sum, half);
  if (blockDim.x > warp_lanes) {
    T* const of_warp = reinterpret_cast<T*>(row_scratch) + threadIdx.y * (blockDim.x / warp_lanes);
    if (threadIdx.x % warp_lanes == 0) of_warp[threadIdx.x / warp_lanes] = sum;
    __syncthreads();
    for (unsigned w = 1; threadIdx.x == 0 && w < blockDim.x / warp_lanes; ++w) sum += of_warp[w];
  }
  if (threadIdx.x == 0 && i < job.a.rows) visit(i, Index{blockIdx.y}, sum);
}

// How many threads, a power of two, share a row: enough to fill the GPU, if each still has a few loads.
inline Index threads_per_row(const Cuda& space, Index rows, Index loads, Index least, Index most) {
  const Index wanted = max(ceil_power_of_two(space.concurrency() / (2 * rows)), least);
  return min(min(wanted, most), ceil_power_of_two(ceil_div(loads, cuda_tuning::row_loads)));
}

template <int Width, class T, bool Left, class Visit>
void launch_row_product(const Cuda& space, std::string_view label, const RowProduct<T, Left>& job,
                        Index parts, const Visit& visit) {
  const auto grid = [&](Index blocks, Index along, Index across) {
    return CudaGrid{dim3(static_cast<unsigned>(blocks), static_cast<unsigned>(parts)),
                    dim3(static_cast<unsigned>(along), static_cast<unsigned>(across)),
                    static_cast<std::size_t>(along * across) * sizeof(Packet<T, Width>)};
  };
  constexpr Index threads = cuda_tuning::row_threads;
  if constexpr (Left) {
    const Index runs = job.a.rows / Width;
    const Index least_along = min(ceil_power_of_two(runs), 128 / sizeof(Packet<T, Width>));
    const Index most = ceil_div(runs, least_along) * parts > cuda_device().processors ? 512 : 1024;
    const Index across = threads_per_row(space, runs * parts, job.part_depth, 1, most / least_along);
    const Index along = max(least_along, threads / across);
    launch_kernel<column_walk_kernel<Width, T, Visit>, KernelStart::early>(
        space, label, grid(ceil_div(runs, along), along, across), job, visit);
  } else {
    const Index along = threads_per_row(space, job.a.rows * parts, job.part_depth / Width, threads, threads);
    launch_kernel<row_walk_kernel<Width, T, Visit>, KernelStart::early>(
        space, label, grid(ceil_div(job.a.rows, threads / along), along, threads / along), job, visit);
  }
}

// Calls visit(i, part, sum) with the product of row i and x over each of `parts` parts of the depth.
template <class T, bool Left, class Visit>
void launch_gemv(const Cuda& space, std::string_view label, const Matrix<const T, Left>& a,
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
Index gemv_split_k(const Cuda& /*space*/, const Matrix<const T, Left>& a) {
  const Index blocks = Left ? ceil_div(a.rows, 128 / sizeof(T)) : a.rows;
  if (2 * blocks > cuda_device().processors) return 1;
  const Index parts = min(Index{4} * cuda_device().processors / blocks, a.columns / (Left ? 512 : 4096));
  return parts >= 4 ? parts : 1;
}

}  // namespace WEFT_NAMESPACE::detail
