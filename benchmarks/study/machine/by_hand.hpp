// The baselines, written with no library: in OpenMP on a CPU, and in CUDA on a GPU. Arrays lie by rows.
#pragma once

#include "weft/random.hpp"

namespace study {

using weft::Index;

/// How many of a stream's first points fall inside the circle. Every form of the pi study draws through this.
WEFT_FORCE_INLINE int hits_of(Index stream, int points) {
  weft::Random random(314, stream);
  int hits = 0;
  WEFT_UNROLL_BY(4)  // then the compiler knows which draws refill the generator
  for (int point = 0; point < points; ++point) {
    const auto x = random.uniform<float>();
    const auto y = random.uniform<float>();
    hits += std::fma(x, x, y * y) < 1 ? 1 : 0;
  }
  return hits;
}

namespace by_hand {

/// Zeroed memory where kernels run, with every page in place.
double* allocate(Index n);
void release(double* data);

/// out = 2 in, or if `add` then out += alpha in, over a box of 1 to 3 dimensions, each with `edge` points.
void sweep(bool add, double alpha, double* out, const double* in, int rank, Index edge);

/// Here alone, `a` has the default layout.
void gemv(const double* a, const double* x, double* y, Index n);

/// The first rows of c = a b.
template <class T>
void gemm(const T* a, const T* b, T* c, Index rows, Index n);

inline constexpr int block = 32;
void tiled_gemm(const float* a, const float* b, float* c, Index rows, Index n);

Index hits(Index streams, int points);

}  // namespace by_hand
}  // namespace study
