// Plain OpenMP loops and CUDA launches, for peers on raw pointers. Nothing here goes through weft.
#pragma once

#include <stdexcept>

#include "sweep/shape.hpp"

#ifdef __CUDACC__
#define PLAIN_LAMBDA [=] __device__
#define PLAIN_FUNCTION __device__
#else
#define PLAIN_LAMBDA [=]
#define PLAIN_FUNCTION
#endif

namespace bench::sweep::plain {

inline constexpr const char* name = on_gpu ? "plain CUDA" : "plain OpenMP";

/// The faster index on each machine. No array of the sweep has 2^31 elements.
using Int = std::conditional_t<on_gpu, int, Index>;

inline Int narrow(Index value) { return static_cast<Int>(value); }

#ifdef __CUDACC__
inline constexpr unsigned threads = 256;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline unsigned blocks_for(Index n, Index size = threads) {
  return static_cast<unsigned>((n + size - 1) / size);
}

template <class F>
__global__ void loop_kernel(int n, F f) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) f(i);
}

template <class F>
__global__ void box_kernel(int n1, int n2, F f) {
  const int j = blockIdx.y * blockDim.y + threadIdx.y;
  const int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (j < n1 && k < n2) f(blockIdx.z, j, k);
}

template <class F>
__global__ void flattened_box_kernel(unsigned n, unsigned n1, unsigned n2, F f) {
  if (const unsigned p = blockIdx.x * blockDim.x + threadIdx.x; p < n) f(p / n2 / n1, p / n2 % n1, p % n2);
}

template <bool Simd = true, class F>
void loop(Index n, F f) {
  loop_kernel<<<blocks_for(n), threads>>>(narrow(n), f);
  check(cudaGetLastError());
}

template <bool Simd = true, class F>
void box(Index n0, Index n1, Index n2, F f) {
  const dim3 block(64, 4);
  const dim3 grid(blocks_for(n2, block.x), blocks_for(n1, block.y), blocks_for(n0, 1));
  const bool blocks_are_full = 5 * n1 * n2 >= 4 * Index{threads} * grid.x * grid.y;
  if (blocks_are_full && grid.y < 65536 && grid.z < 65536) {
    box_kernel<<<grid, block>>>(narrow(n1), narrow(n2), f);
  } else {
    flattened_box_kernel<<<blocks_for(n0 * n1 * n2), threads>>>(narrow(n0 * n1 * n2), narrow(n1), narrow(n2),
                                                                f);
  }
  check(cudaGetLastError());
}

template <class T>
__device__ void atomic_add(T* to, T value) {
  atomicAdd(to, value);
}

#else
/// Calls f(i). `Simd` says that the iterations may run as vector lanes.
template <bool Simd = true, class F>
void loop(Index n, F f) {
  if constexpr (Simd) {  // NOLINT(bugprone-branch-clone): the directives differ
#pragma omp parallel for simd firstprivate(f)
    for (Index i = 0; i < n; ++i) f(i);
  } else {
#pragma omp parallel for firstprivate(f)
    for (Index i = 0; i < n; ++i) f(i);
  }
}

/// Calls f(i, j, k), with k fastest. If there are few rows, the threads share each one.
template <bool Simd = true, class F>
void box(Index n0, Index n1, Index n2, F f) {
  if (Simd && n0 * n1 < 64 && n2 > 1024) {
#pragma omp parallel firstprivate(f)
    for (Index i = 0; i < n0; ++i) {
      for (Index j = 0; j < n1; ++j) {
#pragma omp for simd nowait
        for (Index k = 0; k < n2; ++k) f(i, j, k);
      }
    }
    return;
  }
#pragma omp parallel for collapse(2) firstprivate(f)
  for (Index i = 0; i < n0; ++i) {
    for (Index j = 0; j < n1; ++j) {
      if constexpr (Simd) {  // NOLINT(bugprone-branch-clone): the directives differ
#pragma omp simd
        for (Index k = 0; k < n2; ++k) f(i, j, k);
      } else {
        for (Index k = 0; k < n2; ++k) f(i, j, k);
      }
    }
  }
}

template <class T>
void atomic_add(T* to, T value) {
#pragma omp atomic
  *to += value;
}
#endif

template <class F>
struct AtEvenOffset {
  F f;

  PLAIN_FUNCTION void operator()(Int i) const { f(2 * i); }
};

template <class F>
struct AtOffset {
  Int pitch;
  F f;

  PLAIN_FUNCTION void operator()(Int /*plane*/, Int row, Int k) const { f(row * pitch + k); }
};

/// Calls f(offset) for each element: in a flat loop if there are no gaps. The step is 1 or 2.
template <class F>
void each(const Shape& shape, F f) {
  if (shape.size() == shape.span()) return loop(shape.size(), f);
  if (shape.step == 1) return box(1, shape.rows, shape.inner, AtOffset<F>{narrow(shape.pitch), f});
  loop(shape.size(), AtEvenOffset<F>{f});
}

}  // namespace bench::sweep::plain
