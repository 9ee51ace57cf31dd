// Gaussian elimination with partial pivoting in the registers of one CUDA thread.
#include "by_hand/small_solves.hpp"

namespace bench::by_hand {
namespace {

template <int N>
__global__ void solve_each(double* __restrict__ x, const double* __restrict__ a, const double* __restrict__ b,
                           std::int64_t count) {
  const std::int64_t system = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (system >= count) return;
  double m[N][N + 1];
#pragma unroll
  for (int i = 0; i < N; ++i) {
#pragma unroll
    for (int j = 0; j < N; ++j) m[i][j] = a[(system * N + i) * N + j];
    m[i][N] = b[system * N + i];
  }
#pragma unroll
  for (int k = 0; k < N; ++k) {
#pragma unroll
    for (int i = k + 1; i < N; ++i) {
      const bool larger = fabs(m[i][k]) > fabs(m[k][k]);
#pragma unroll
      for (int j = k; j <= N; ++j) {
        const double upper = m[k][j];
        m[k][j] = larger ? m[i][j] : upper;
        m[i][j] = larger ? upper : m[i][j];
      }
    }
    m[k][k] = 1 / m[k][k];
#pragma unroll
    for (int i = k + 1; i < N; ++i) {
      const double multiplier = m[i][k] * m[k][k];
#pragma unroll
      for (int j = k + 1; j <= N; ++j) m[i][j] -= multiplier * m[k][j];
    }
  }
#pragma unroll
  for (int k = N - 1; k >= 0; --k) {
#pragma unroll
    for (int j = k + 1; j < N; ++j) m[k][N] -= m[k][j] * m[j][N];
    x[system * N + k] = m[k][N] *= m[k][k];
  }
}

}  // namespace

template <int N>
void small_solves(double* x, const double* a, const double* b, std::int64_t count) {
  solve_each<N><<<static_cast<unsigned>((count + 127) / 128), 128>>>(x, a, b, count);
}

template void small_solves<3>(double*, const double*, const double*, std::int64_t);
template void small_solves<5>(double*, const double*, const double*, std::int64_t);
template void small_solves<8>(double*, const double*, const double*, std::int64_t);

}  // namespace bench::by_hand
