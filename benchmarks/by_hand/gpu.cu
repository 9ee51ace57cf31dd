// The hand-written peers in CUDA.
#include <cusparse.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <memory>

#include "by_hand/by_hand.hpp"
#include "support/vendor.hpp"

namespace bench::by_hand {
namespace {

constexpr int threads = 256;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

unsigned blocks_for(Index n, Index size = threads) { return static_cast<unsigned>((n + size - 1) / size); }

__device__ Index thread_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void copy_kernel(double* to, const double* from, Index n) {
  if (const Index i = thread_index(); i < n) to[i] = from[i];
}

__global__ void triad_kernel(double* out, const double* x, const double* y, Index n) {
  if (const Index i = thread_index(); i < n) out[i] = x[i] + 3 * y[i];
}

__global__ void fused_kernel(double* out, const double* a, const double* b, const double* c, Index n) {
  if (const Index i = thread_index(); i < n) out[i] = a[i] + 2 * b[i] * c[i];
}

__global__ void stencil_kernel(double* out, const double* in, Index edge) {
  const Index k = thread_index() + 1;
  const Index e = ((blockIdx.z + 1) * edge + blockIdx.y + 1) * edge + k;
  if (k >= edge - 1) return;
  out[e] = in[e - edge * edge] + in[e + edge * edge] + in[e - edge] + in[e + edge] + in[e - 1] + in[e + 1] -
           6 * in[e];
}

__global__ void forces_kernel(double* force, const double* x, const int* neighbours, Index atoms,
                              Index per_atom) {
  const Index i = thread_index();
  if (i >= atoms) return;
  double f[3] = {};
  for (Index n = 0; n < per_atom; ++n) {
    const Index j = neighbours[i + n * atoms];
    const double d[] = {x[i] - x[j], x[i + atoms] - x[j + atoms], x[i + 2 * atoms] - x[j + 2 * atoms]};
    const double scale = force_over_distance(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    for (int a = 0; a < 3; ++a) f[a] += scale * d[a];
  }
  for (int a = 0; a < 3; ++a) force[i + a * atoms] = f[a];
}

// CUB's temporary memory, and pinned memory for a result, made once.
struct Kept {
  std::size_t bytes = std::size_t{16} << 20;
  void* temporary = nullptr;
  double* result = nullptr;

  Kept() {
    check(cudaMalloc(&temporary, bytes));
    check(cudaMallocHost(&result, sizeof(double)));
    cudaMemPool_t pool = nullptr;
    check(cudaDeviceGetDefaultMemPool(&pool, weft::Cuda::cuda_device()));
    std::uint64_t keep_all = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
  }
};

Kept& kept() {
  static Kept memory;
  return memory;
}

double result_of(cudaError_t launch) {
  check(launch);
  check(cudaStreamSynchronize(nullptr));
  return *kept().result;
}

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

class CusparseProduct {
 public:
  explicit CusparseProduct(const SparseRows& a) : placeholder_("placeholder", 2 * a.size) {
    check(cusparseCreate(&handle_));
    check(cusparseCreateConstCsr(&a_, a.size, a.size, a.entries, a.offsets, a.columns, a.values,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                 CUDA_R_64F));
    check(cusparseCreateDnVec(&x_, a.size, placeholder_.data(), CUDA_R_64F));
    check(cusparseCreateDnVec(&y_, a.size, placeholder_.data() + a.size, CUDA_R_64F));
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    buffer_ = weft::View<char*>("buffer", bytes);
    call(cusparseSpMV_preprocess, buffer_.data());
  }

  ~CusparseProduct() {
    cusparseDestroyDnVec(x_);
    cusparseDestroyDnVec(y_);
    cusparseDestroySpMat(a_);
    cusparseDestroy(handle_);
  }

  void operator()(const double* x, double* y) {
    check(cusparseDnVecSetValues(x_, const_cast<double*>(x)));
    check(cusparseDnVecSetValues(y_, y));
    call(cusparseSpMV, buffer_.data());
  }

 private:
  template <class Function, class Last>
  void call(Function function, Last last) {
    const double one = 1;
    const double zero = 0;
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_, x_, &zero, y_, CUDA_R_64F,
                   CUSPARSE_SPMV_ALG_DEFAULT, last));
  }

  weft::View<double*> placeholder_;
  weft::View<char*> buffer_;
  cusparseHandle_t handle_ = nullptr;
  cusparseConstSpMatDescr_t a_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
};

}  // namespace

Product sparse_product(const SparseRows& a, bool /*uneven*/) {
  return [product = std::make_shared<CusparseProduct>(a)](const double* x, double* y) { (*product)(x, y); };
}

void fused(double* out, const double* a, const double* b, const double* c, Index n) {
  fused_kernel<<<blocks_for(n), threads>>>(out, a, b, c, n);
}

void copy(double* to, const double* from, Index n) { copy_kernel<<<blocks_for(n), threads>>>(to, from, n); }
void triad(double* out, const double* x, const double* y, Index n) {
  triad_kernel<<<blocks_for(n), threads>>>(out, x, y, n);
}
double dot(const double* x, const double* y, Index n) { return vendor_dot(static_cast<int>(n), x, y); }

void stencil(double* out, const double* in, Index edge) {
  stencil_kernel<<<dim3(blocks_for(edge - 2), blocks_for(edge - 2, 1), blocks_for(edge - 2, 1)), threads>>>(
      out, in, edge);
}

double sum(const double* in, Index edge) {
  return result_of(
      cub::DeviceReduce::Sum(kept().temporary, kept().bytes, in, kept().result, edge * edge * edge));
}

double maximum(const double* in, Index edge) {
  return result_of(
      cub::DeviceReduce::Max(kept().temporary, kept().bytes, in, kept().result, edge * edge * edge));
}

void forces(double* force, const double* x, const int* neighbours, Index atoms, Index per_atom) {
  forces_kernel<<<blocks_for(atoms), threads>>>(force, x, neighbours, atoms, per_atom);
}

void make_and_drop(std::size_t bytes) {
  kept();
  void* memory = nullptr;
  check(cudaMallocAsync(&memory, bytes, nullptr));
  check(cudaMemsetAsync(memory, 0, bytes));
  check(cudaFreeAsync(memory, nullptr));
}

void scan(double* out, const double* in, Index n) {
  check(cub::DeviceScan::InclusiveSum(kept().temporary, kept().bytes, in, out, n));
}

}  // namespace bench::by_hand
