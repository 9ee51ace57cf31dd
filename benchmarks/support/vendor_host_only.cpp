// The vendor's BLAS on this back end: cuBLAS on a GPU, and OpenBLAS on a CPU.
#include "support/vendor.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cublas_v2.h>
#else
#include <cblas.h>
#endif

namespace bench {
namespace {

using Complex = weft::complex<double>;

template <class T, class Single, class Double>
auto by_precision(Single for_float, Double for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

}  // namespace

#ifdef WEFT_BACKEND_CUDA
namespace {

cublasHandle_t handle = nullptr;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

cublasOperation_t operation(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

}  // namespace

std::string start_vendor() {
  check(cublasCreate(&handle));
  int version = 0;
  check(cublasGetVersion(handle, &version));
  return "cuBLAS " + std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100);
}

template <class T>
void vendor_gemm(int m, int n, int k, VendorMatrix<T> a, VendorMatrix<T> b, T* c) {
  const T one = 1;
  const T zero = 0;
  constexpr cudaDataType type = std::is_same_v<T, float>    ? CUDA_R_32F
                                : std::is_same_v<T, double> ? CUDA_R_64F
                                                            : CUDA_C_64F;
  check(cublasGemmEx(handle, operation(a.transposed), operation(b.transposed), m, n, k, &one, a.data, type,
                     a.lead, b.data, type, b.lead, &zero, c, type, m,
                     std::is_same_v<T, float> ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
                     CUBLAS_GEMM_DEFAULT));
}

template <class T>
void vendor_gemv(int m, int n, VendorMatrix<T> a, const T* x, T* y) {
  const T one = 1;
  const T zero = 0;
  check(by_precision<T>(cublasSgemv, cublasDgemv)(handle, operation(a.transposed), a.transposed ? n : m,
                                                  a.transposed ? m : n, &one, a.data, a.lead, x, 1, &zero, y,
                                                  1));
}

template <class T>
void vendor_axpy(int n, T alpha, const T* x, T* y) {
  check(by_precision<T>(cublasSaxpy, cublasDaxpy)(handle, n, &alpha, x, 1, y, 1));
}

double vendor_dot(int n, const double* x, const double* y) {
  double result = 0;
  check(cublasDdot(handle, n, x, 1, y, 1, &result));
  return result;
}

#else
namespace {

CBLAS_TRANSPOSE operation(bool transposed) { return transposed ? CblasTrans : CblasNoTrans; }

}  // namespace

std::string start_vendor() {
  // Threads of its own would spin on the cores that weft's need.
  if (openblas_get_parallel() == OPENBLAS_THREAD && weft::DefaultExecutionSpace().concurrency() > 1) {
    throw std::runtime_error(
        "The benchmarks need OpenBLAS built for OpenMP, such as Debian's libopenblas-openmp-dev.");
  }
  openblas_set_num_threads(weft::DefaultExecutionSpace().concurrency());
  const std::string configuration = openblas_get_config();
  return configuration.substr(0, configuration.find(' ', configuration.find(' ') + 1)) + ", " +
         openblas_get_corename() + " kernels, " + std::to_string(openblas_get_num_threads()) + " threads";
}

template <class T>
void vendor_gemm(int m, int n, int k, VendorMatrix<T> a, VendorMatrix<T> b, T* c) {
  const T one = 1;
  const T zero = 0;
  if constexpr (std::is_same_v<T, Complex>) {
    cblas_zgemm(CblasColMajor, operation(a.transposed), operation(b.transposed), m, n, k, &one, a.data,
                a.lead, b.data, b.lead, &zero, c, m);
  } else {
    by_precision<T>(cblas_sgemm, cblas_dgemm)(CblasColMajor, operation(a.transposed), operation(b.transposed),
                                              m, n, k, one, a.data, a.lead, b.data, b.lead, zero, c, m);
  }
}

template <class T>
void vendor_gemv(int m, int n, VendorMatrix<T> a, const T* x, T* y) {
  by_precision<T>(cblas_sgemv, cblas_dgemv)(a.transposed ? CblasRowMajor : CblasColMajor, CblasNoTrans, m, n,
                                            1, a.data, a.lead, x, 1, 0, y, 1);
}

template <class T>
void vendor_axpy(int n, T alpha, const T* x, T* y) {
  by_precision<T>(cblas_saxpy, cblas_daxpy)(n, alpha, x, 1, y, 1);
}

double vendor_dot(int n, const double* x, const double* y) { return cblas_ddot(n, x, 1, y, 1); }

#endif

template void vendor_gemm(int, int, int, VendorMatrix<float>, VendorMatrix<float>, float*);
template void vendor_gemm(int, int, int, VendorMatrix<double>, VendorMatrix<double>, double*);
template void vendor_gemm(int, int, int, VendorMatrix<Complex>, VendorMatrix<Complex>, Complex*);
template void vendor_gemv(int, int, VendorMatrix<float>, const float*, float*);
template void vendor_gemv(int, int, VendorMatrix<double>, const double*, double*);
template void vendor_axpy(int, float, const float*, float*);
template void vendor_axpy(int, double, const double*, double*);

}  // namespace bench
