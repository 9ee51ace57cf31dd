// The baselines in CUDA.
#include "machine/by_hand.hpp"
#include "weft/backend/cuda_hip/check.hpp"

namespace study::by_hand {
namespace {

using weft::detail::check_gpu;

unsigned cover(Index n, unsigned threads) { return static_cast<unsigned>((n + threads - 1) / threads); }
void check_launch() { check_gpu(cudaGetLastError(), "launch a baseline"); }

__device__ Index along_x() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ Index along_y() { return Index{blockIdx.y} * blockDim.y + threadIdx.y; }

template <bool Add>
__global__ void sweep_kernel(double alpha, double* out, const double* in, Index width, Index height) {
  if (along_x() >= width || along_y() >= height) return;
  const Index at = (blockIdx.z * height + along_y()) * width + along_x();
  out[at] = Add ? out[at] + alpha * in[at] : 2 * in[at];
}

__global__ void gemv_kernel(const double* a, const double* x, double* y, Index n) {
  const Index i = along_x();
  if (i >= n) return;
  double sum = 0;
  for (Index j = 0; j < n; ++j) sum += a[i + j * n] * x[j];
  y[i] = sum;
}

template <class T>
__global__ void gemm_kernel(const T* a, const T* b, T* c, Index rows, Index n) {
  const Index i = along_y();
  const Index j = along_x();
  if (i >= rows || j >= n) return;
  T sum = 0;
  for (Index k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
  c[i * n + j] = sum;
}

__global__ void tiled_kernel(const float* a, const float* b, float* c, Index rows, Index n) {
  __shared__ float left[block][block];
  __shared__ float right[block][block];
  const Index i = along_y();
  const Index j = along_x();
  float sum = 0;
  for (Index front = 0; front < n; front += block) {
    left[threadIdx.y][threadIdx.x] = i < rows && front + threadIdx.x < n ? a[i * n + front + threadIdx.x] : 0;
    right[threadIdx.y][threadIdx.x] = j < n && front + threadIdx.y < n ? b[(front + threadIdx.y) * n + j] : 0;
    __syncthreads();
    for (int k = 0; k < block; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  if (i < rows && j < n) c[i * n + j] = sum;
}

__device__ unsigned long long total_hits;

__global__ void hits_kernel(Index streams, int points) {
  unsigned long long own = 0;
  for (Index stream = along_x(); stream < streams; stream += Index{gridDim.x} * blockDim.x)
    own += hits_of(stream, points);
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(&total_hits, own);
}

}  // namespace

double* allocate(Index n) {
  double* data = nullptr;
  check_gpu(cudaMalloc(&data, n * sizeof(double)), "allocate memory");
  check_gpu(cudaMemsetAsync(data, 0, n * sizeof(double)), "zero memory");
  return data;
}

void release(double* data) { weft::detail::check_gpu_quietly(cudaFree(data), "free memory"); }

void sweep(bool add, double alpha, double* out, const double* in, int rank, Index edge) {
  const Index height = rank > 1 ? edge : 1;
  const dim3 threads = rank > 1 ? dim3(64, 4) : dim3(256);
  const dim3 blocks(cover(edge, threads.x), cover(height, threads.y), rank > 2 ? cover(edge, 1) : 1);
  (add ? sweep_kernel<true> : sweep_kernel<false>)<<<blocks, threads>>>(alpha, out, in, edge, height);
  check_launch();
}

void gemv(const double* a, const double* x, double* y, Index n) {
  gemv_kernel<<<cover(n, 256), 256>>>(a, x, y, n);
  check_launch();
}

template <class T>
void gemm(const T* a, const T* b, T* c, Index rows, Index n) {
  gemm_kernel<<<dim3(cover(n, 32), cover(rows, 8)), dim3(32, 8)>>>(a, b, c, rows, n);
  check_launch();
}

template void gemm(const float*, const float*, float*, Index, Index);
template void gemm(const double*, const double*, double*, Index, Index);

void tiled_gemm(const float* a, const float* b, float* c, Index rows, Index n) {
  tiled_kernel<<<dim3(cover(n, block), cover(rows, block)), dim3(block, block)>>>(a, b, c, rows, n);
  check_launch();
}

Index hits(Index streams, int points) {
  unsigned long long total = 0;
  check_gpu(cudaMemcpyToSymbol(total_hits, &total, sizeof total), "copy memory");
  hits_kernel<<<cover(streams < (1 << 21) ? streams : 1 << 21, 256), 256>>>(streams, points);
  check_launch();
  check_gpu(cudaMemcpyFromSymbol(&total, total_hits, sizeof total), "copy memory");
  return static_cast<Index>(total);
}

}  // namespace study::by_hand
