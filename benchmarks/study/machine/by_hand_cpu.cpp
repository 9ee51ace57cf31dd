// The baselines in OpenMP.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "machine/by_hand.hpp"

namespace study::by_hand {
namespace {

template <class Update>
void nest(int rank, Index edge, const Update& update) {
  if (rank == 1) {  // NOLINT(bugprone-branch-clone): it cannot see into OpenMP's loops
#pragma omp parallel for
    for (Index i = 0; i < edge; ++i) update(i);
  } else if (rank == 2) {
#pragma omp parallel for
    for (Index i = 0; i < edge; ++i) {
      for (Index j = 0; j < edge; ++j) update(i * edge + j);
    }
  } else {
#pragma omp parallel for collapse(2)
    for (Index i = 0; i < edge; ++i) {
      for (Index j = 0; j < edge; ++j) {
        for (Index k = 0; k < edge; ++k) update((i * edge + j) * edge + k);
      }
    }
  }
}

}  // namespace

double* allocate(Index n) {
  auto* const data = static_cast<double*>(std::malloc(static_cast<std::size_t>(n) * sizeof(double)));
  if (data == nullptr) throw std::bad_alloc();
#pragma omp parallel for if (n > 32768)
  for (Index i = 0; i < n; ++i) data[i] = 0;
  return data;
}

void release(double* data) { std::free(data); }

void sweep(bool add, double alpha, double* out, const double* in, int rank, Index edge) {
  if (add) return nest(rank, edge, [=](Index at) { out[at] += alpha * in[at]; });
  nest(rank, edge, [=](Index at) { out[at] = 2 * in[at]; });
}

void gemv(const double* a, const double* x, double* y, Index n) {
#pragma omp parallel for
  for (Index i = 0; i < n; ++i) {
    double sum = 0;
    for (Index j = 0; j < n; ++j) sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}

template <class T>
void gemm(const T* a, const T* b, T* c, Index rows, Index n) {
#pragma omp parallel for
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < n; ++j) {
      T sum = 0;
      for (Index k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

template void gemm(const float*, const float*, float*, Index, Index);
template void gemm(const double*, const double*, double*, Index, Index);

void tiled_gemm(const float* a, const float* b, float* c, Index rows, Index n) {
#pragma omp parallel for collapse(2)
  for (Index top = 0; top < rows; top += block) {
    for (Index side = 0; side < n; side += block) {
      const Index height = std::min<Index>(block, rows - top);
      const Index width = std::min<Index>(block, n - side);
      float sums[block][block] = {};
      float right[block][block] = {};
      for (Index front = 0; front < n; front += block) {
        const Index depth = std::min<Index>(block, n - front);
        for (Index k = 0; k < depth; ++k) std::copy_n(b + (front + k) * n + side, width, right[k]);
        for (Index i = 0; i < height; ++i) {
          for (Index k = 0; k < depth; ++k) {
            const float left = a[(top + i) * n + front + k];
#pragma omp simd
            for (int j = 0; j < block; ++j) sums[i][j] += left * right[k][j];
          }
        }
      }
      for (Index i = 0; i < height; ++i) std::copy_n(sums[i], width, c + (top + i) * n + side);
    }
  }
}

Index hits(Index streams, int points) {
  Index total = 0;
#pragma omp parallel for reduction(+ : total)
  for (Index stream = 0; stream < streams; ++stream) total += hits_of(stream, points);
  return total;
}

}  // namespace study::by_hand
