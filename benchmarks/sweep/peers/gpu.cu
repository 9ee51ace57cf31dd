// The peers in plain CUDA, and cuRAND.
#include <curand.h>

#include <cub/block/block_reduce.cuh>
#include <memory>

#include "support/vendor_calls.hpp"
#include "sweep/peers/peers.hpp"
#include "sweep/peers/plain.hpp"

namespace bench::sweep::peers {
namespace {

using plain::blocks_for;
using plain::check;
using plain::threads;

constexpr unsigned whole_warp = 0xffffffff;

template <int Lanes, class T>
__global__ void products_kernel(T* y, const T* a, const T* x, int rows, int terms) {
  const int row = blockIdx.x * (threads / Lanes) + threadIdx.x / Lanes;
  const int lane = threadIdx.x % Lanes;
  T total = 0;
  if (row < rows) {
    for (int j = lane; j < terms; j += Lanes) total += a[row * terms + j] * x[j];
  }
  for (int distance = Lanes / 2; distance > 0; distance /= 2)
    total += __shfl_down_sync(whole_warp, total, distance, Lanes);
  if (row < rows && lane == 0) y[row] = total;
}

template <int Lanes, class T>
__global__ void scans_kernel(T* out, const T* a, int rows, int terms) {
  const int row = blockIdx.x * (threads / Lanes) + threadIdx.x / Lanes;
  const int lane = threadIdx.x % Lanes;
  T earlier = 0;
  for (int first = 0; first < terms; first += Lanes) {
    const bool active = row < rows && first + lane < terms;
    T total = active ? a[row * terms + first + lane] : 0;
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const T below = __shfl_up_sync(whole_warp, total, distance, Lanes);
      if (lane >= distance) total += below;
    }
    if (active) out[row * terms + first + lane] = earlier + total;
    earlier += __shfl_sync(whole_warp, total, Lanes - 1, Lanes);
  }
}

template <int Tile, class T>
__global__ void tiled_kernel(T* c, const T* a, const T* b, int n) {
  __shared__ T a_tile[Tile][Tile];
  __shared__ T b_tile[Tile][Tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int i = blockIdx.y * Tile + y;
  const int j = blockIdx.x * Tile + x;
  T total = 0;
  for (int first = 0; first < n; first += Tile) {
    a_tile[y][x] = a[i * n + first + x];
    b_tile[y][x] = b[(first + y) * n + j];
    __syncthreads();
    for (int k = 0; k < Tile; ++k) total += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[i * n + j] = total;
}

__global__ void dot_kernel(double* sum, const double* u, const double* v, int n) {
  using BlockReduce = cub::BlockReduce<double, threads>;
  __shared__ BlockReduce::TempStorage storage;
  double own = 0;
  for (int i = blockIdx.x * threads + threadIdx.x; i < n; i += gridDim.x * threads) own += u[i] * v[i];
  own = BlockReduce(storage).Sum(own);
  if (threadIdx.x == 0) atomicAdd(sum, own);
}

curandStatus_t make_philox(curandGenerator_t* generator) {
  return curandCreateGenerator(generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
}

}  // namespace

template <class T>
void Rows<T>::products(T* y, const T* a, const T* x, int rows, int terms) {
  const int lanes = lanes_for(terms);
  const auto kernel = lanes == 32 ? products_kernel<32, T> : products_kernel<8, T>;
  kernel<<<blocks_for(rows, threads / lanes), threads>>>(y, a, x, rows, terms);
}

template <class T>
void Rows<T>::simd_products(T* y, const T* a, const T* x, int rows, int terms) {
  products(y, a, x, rows, terms);
}

template <class T>
void Rows<T>::scans(T* out, const T* a, int rows, int terms) {
  const int lanes = lanes_for(terms);
  const auto kernel = lanes == 32 ? scans_kernel<32, T> : scans_kernel<8, T>;
  kernel<<<blocks_for(rows, threads / lanes), threads>>>(out, a, rows, terms);
}

template <class T>
void Rows<T>::tiled_product(T* c, const T* a, const T* b, int n) {
  tiled_kernel<tile><<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(c, a, b, n);
}

template <class T>
void evaluate(Formula formula, T* out, const T* x, int n) {
  switch (formula) {
    case Formula::exp_sin:
      return plain::loop(n, PLAIN_LAMBDA(int i) { out[i] = std::exp(x[i]) * std::sin(x[i]); });
    case Formula::log_cos:
      return plain::loop(n, PLAIN_LAMBDA(int i) { out[i] = std::log(x[i] + 2) * std::cos(x[i]); });
    case Formula::pow: return plain::loop(n, PLAIN_LAMBDA(int i) { out[i] = std::pow(x[i] + 2, x[i]); });
    case Formula::tanh_erf:
      return plain::loop(n, PLAIN_LAMBDA(int i) { out[i] = std::tanh(x[i]) + std::erf(x[i]); });
  }
}

template <class T>
void fill_random(bool normal, T* out, int n) {
  auto* const generator = lasting<curandGenerator_t, make_philox>();
  require_zero(
      normal ? by_type<T>(curandGenerateNormal, curandGenerateNormalDouble)(generator, out, n + n % 2, 0, 1)
             : by_type<T>(curandGenerateUniform, curandGenerateUniformDouble)(generator, out, n));
}

template <class T>
void histogram(T* out, int /*bins*/, const int* bin, const T* weight, int n) {
  plain::loop(n, PLAIN_LAMBDA(int i) { atomicAdd(out + bin[i], weight[i]); });
}

std::function<void()> solver(double* x, const double* b, double* work, int edge, int iterations) {
  const int n = edge * edge;
  double* const r = work;
  double* const p = r + n;
  double* const q = p + n;
  // Each sum has a variable of its own for the whole solve, so that one memset clears them all.
  double* const sums = q + n;
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const auto loop = [&](auto body) { plain::loop_kernel<<<blocks_for(n), threads, 0, stream>>>(n, body); };
  const auto dot = [&](double* sum, const double* u, const double* v) {
    dot_kernel<<<std::min(blocks_for(n), 512U), threads, 0, stream>>>(sum, u, v, n);
  };
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  check(cudaMemsetAsync(sums, 0, sizeof(double) * (2 * iterations + 1), stream));
  loop(PLAIN_LAMBDA(int i) {
    x[i] = 0;
    r[i] = p[i] = b[i];
  });
  dot(sums, r, r);
  for (double* sum = sums; sum < sums + 2 * iterations; sum += 2) {
    loop(PLAIN_LAMBDA(int e) {
      const int i = e / edge;
      const int j = e % edge;
      q[e] = 4 * p[e] - (i > 0 ? p[e - edge] : 0) - (i < edge - 1 ? p[e + edge] : 0) -
             (j > 0 ? p[e - 1] : 0) - (j < edge - 1 ? p[e + 1] : 0);
    });
    dot(sum + 1, p, q);
    loop(PLAIN_LAMBDA(int i) {
      const double length = sum[0] / sum[1];
      x[i] += length * p[i];
      r[i] -= length * q[i];
    });
    dot(sum + 2, r, r);
    loop(PLAIN_LAMBDA(int i) { p[i] = r[i] + sum[2] / sum[0] * p[i]; });
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&ready, graph));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
  return [owner = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
    check(cudaGraphLaunch(owner.get(), nullptr));
  };
}

template struct Rows<float>;
template struct Rows<double>;
template void evaluate(Formula, float*, const float*, int);
template void evaluate(Formula, double*, const double*, int);
template void fill_random(bool, float*, int);
template void fill_random(bool, double*, int);
template void histogram(double*, int, const int*, const double*, int);
template void histogram(int*, int, const int*, const int*, int);

}  // namespace bench::sweep::peers
