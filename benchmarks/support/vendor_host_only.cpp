// The vendor's BLAS on this back end: cuBLAS on a GPU; on a CPU, OpenBLAS and those in WEFT_PEERS.
#include "support/vendor.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cublas_v2.h>
#else
#include <cblas.h>
#include <dlfcn.h>
#include <sched.h>

#include <cstring>
#include <sstream>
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

template <class T>
constexpr cudaDataType data_type = std::is_same_v<T, float>            ? CUDA_R_32F
                                   : std::is_same_v<T, double>         ? CUDA_R_64F
                                   : std::is_same_v<T, weft::half>     ? CUDA_R_16F
                                   : std::is_same_v<T, weft::bfloat16> ? CUDA_R_16BF
                                                                       : CUDA_C_64F;

template <class Sum, class Operand, class T>
void mixed_gemm(int m, int n, int k, VendorMatrix<Operand> a, VendorMatrix<Operand> b, T* c, int c_lead) {
  const Sum one = 1;
  const Sum zero = 0;
  check(cublasGemmEx(handle, operation(a.transposed), operation(b.transposed), m, n, k, &one, a.data,
                     data_type<Operand>, a.lead, b.data, data_type<Operand>, b.lead, &zero, c, data_type<T>,
                     c_lead, std::is_same_v<Sum, float> ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
                     CUBLAS_GEMM_DEFAULT));
}

}  // namespace

std::string start_vendor() {
  check(cublasCreate(&handle));
  int version = 0;
  check(cublasGetVersion(handle, &version));
  return "cuBLAS " + std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100);
}

std::vector<std::string> vendor_names() { return {"cuBLAS"}; }
void select_vendor(std::size_t /*place*/) {}

template <class T>
void vendor_gemm(int m, int n, int k, VendorMatrix<T> a, VendorMatrix<T> b, T* c, int c_lead) {
  mixed_gemm<T>(m, n, k, a, b, c, c_lead);
}

template <class Operand, class T>
void vendor_short_gemm(int m, int n, int k, VendorMatrix<Operand> a, VendorMatrix<Operand> b, T* c) {
  mixed_gemm<float>(m, n, k, a, b, c, m);
}

template void vendor_short_gemm(int, int, int, VendorMatrix<weft::half>, VendorMatrix<weft::half>, float*);
template void vendor_short_gemm(int, int, int, VendorMatrix<weft::half>, VendorMatrix<weft::half>,
                                weft::half*);
template void vendor_short_gemm(int, int, int, VendorMatrix<weft::bfloat16>, VendorMatrix<weft::bfloat16>,
                                float*);
template void vendor_short_gemm(int, int, int, VendorMatrix<weft::bfloat16>, VendorMatrix<weft::bfloat16>,
                                weft::bfloat16*);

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

// The functions of a loaded library have the types of the linked OpenBLAS's.
#define FUNCTION(name) find<decltype(name)>(#name)

struct Library {
  void* handle;

  template <class Function>
  Function* find(const char* symbol) const {
    void* const address = dlsym(handle, symbol);
    if (address == nullptr) throw std::runtime_error(std::string("WEFT_PEERS: ") + dlerror());
    return reinterpret_cast<Function*>(address);
  }

  decltype(cblas_sgemm)* sgemm = FUNCTION(cblas_sgemm);
  decltype(cblas_dgemm)* dgemm = FUNCTION(cblas_dgemm);
  decltype(cblas_zgemm)* zgemm = FUNCTION(cblas_zgemm);
  decltype(cblas_sgemv)* sgemv = FUNCTION(cblas_sgemv);
  decltype(cblas_dgemv)* dgemv = FUNCTION(cblas_dgemv);
  decltype(cblas_saxpy)* saxpy = FUNCTION(cblas_saxpy);
  decltype(cblas_daxpy)* daxpy = FUNCTION(cblas_daxpy);
  decltype(cblas_ddot)* ddot = FUNCTION(cblas_ddot);
  std::string description{};
  bool starts_own_threads = false;

  // Each library has its own words for this.
  void start(int threads) {
    if (dlsym(handle, "openblas_get_config") != nullptr) {
      // Threads of its own would spin on the cores that weft's need.
      if (FUNCTION(openblas_get_parallel)() == OPENBLAS_THREAD && threads > 1) {
        throw std::runtime_error(
            "The benchmarks need OpenBLAS built for OpenMP, such as Debian's libopenblas-openmp-dev.");
      }
      FUNCTION(openblas_set_num_threads)(threads);
      const std::string words = FUNCTION(openblas_get_config)();
      description = words.substr(0, words.find(' ', words.find(' ') + 1)) + ", " +
                    FUNCTION(openblas_get_corename)() + " kernels";
    } else if (dlsym(handle, "bli_arch_query_id") != nullptr) {
      find<void(std::int64_t)>("bli_thread_set_num_threads")(threads);
      starts_own_threads = find<std::int32_t()>("bli_info_get_enable_openmp")() == 0;
      description = std::string("BLIS ") + find<const char*()>("bli_info_get_version_str")() + ", " +
                    find<const char*(int)>("bli_arch_string")(find<int()>("bli_arch_query_id")()) +
                    " kernels";
    } else {
      constexpr int gnu_threads = 3;
      find<int(int)>("MKL_Set_Threading_Layer")(gnu_threads);
      find<void(int)>("MKL_Set_Num_Threads")(threads);
      struct {
        int major, minor, update, patch;
        const char *status, *build, *processor, *platform;
      } version{};
      find<void(void*)>("MKL_Get_Version")(&version);
      description = "MKL " + std::to_string(version.major) + "." + std::to_string(version.update) +
                    ", kernels for " + version.processor;
    }
  }
};

std::vector<Library> libraries;
const Library* chosen = nullptr;

// OMP_PROC_BIND ties this thread to one core, and the threads that a library starts would inherit that.
void loosen_binding(bool loose) {
  static cpu_set_t bound;
  if (loose) {
    cpu_set_t all;
    std::memset(&all, 0xff, sizeof all);
    sched_getaffinity(0, sizeof bound, &bound);
    sched_setaffinity(0, sizeof all, &all);
  } else {
    sched_setaffinity(0, sizeof bound, &bound);
  }
}

}  // namespace

std::string start_vendor() {
  libraries = {Library{RTLD_DEFAULT}};
  const char* const setting = std::getenv("WEFT_PEERS");
  std::istringstream paths(setting != nullptr ? setting : "");
  for (std::string path; std::getline(paths, path, ':');) {
    // Deep binding keeps a library's calls to its own functions from going to OpenBLAS's.
    void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_DEEPBIND);
    if (handle == nullptr) throw std::runtime_error(std::string("WEFT_PEERS: ") + dlerror());
    libraries.push_back({handle});
  }
  select_vendor(0);
  const int threads = weft::DefaultExecutionSpace().concurrency();
  std::string all;
  for (Library& library : libraries) {
    library.start(threads);
    all += library.description + "; ";
  }
  return all + std::to_string(threads) + " threads";
}

std::vector<std::string> vendor_names() {
  std::vector<std::string> names;
  names.reserve(libraries.size());
  for (const Library& library : libraries)
    names.push_back(library.description.substr(0, library.description.find(',')));
  return names;
}

void select_vendor(std::size_t place) {
  const bool was_loose = chosen != nullptr && chosen->starts_own_threads;
  chosen = &libraries.at(place);
  if (chosen->starts_own_threads != was_loose) loosen_binding(!was_loose);
}

void* vendor_symbol(const char* name) { return dlsym(chosen->handle, name); }

template <class T>
void vendor_gemm(int m, int n, int k, VendorMatrix<T> a, VendorMatrix<T> b, T* c, int c_lead) {
  const T one = 1;
  const T zero = 0;
  if constexpr (std::is_same_v<T, Complex>) {
    chosen->zgemm(CblasColMajor, operation(a.transposed), operation(b.transposed), m, n, k, &one, a.data,
                  a.lead, b.data, b.lead, &zero, c, c_lead);
  } else {
    by_precision<T>(chosen->sgemm, chosen->dgemm)(CblasColMajor, operation(a.transposed),
                                                  operation(b.transposed), m, n, k, one, a.data, a.lead,
                                                  b.data, b.lead, zero, c, c_lead);
  }
}

template <class T>
void vendor_gemv(int m, int n, VendorMatrix<T> a, const T* x, T* y) {
  by_precision<T>(chosen->sgemv, chosen->dgemv)(a.transposed ? CblasRowMajor : CblasColMajor, CblasNoTrans, m,
                                                n, 1, a.data, a.lead, x, 1, 0, y, 1);
}

template <class T>
void vendor_axpy(int n, T alpha, const T* x, T* y) {
  by_precision<T>(chosen->saxpy, chosen->daxpy)(n, alpha, x, 1, y, 1);
}

double vendor_dot(int n, const double* x, const double* y) { return chosen->ddot(n, x, 1, y, 1); }

#endif

template void vendor_gemm(int, int, int, VendorMatrix<float>, VendorMatrix<float>, float*, int);
template void vendor_gemm(int, int, int, VendorMatrix<double>, VendorMatrix<double>, double*, int);
template void vendor_gemm(int, int, int, VendorMatrix<Complex>, VendorMatrix<Complex>, Complex*, int);
template void vendor_gemv(int, int, VendorMatrix<float>, const float*, float*);
template void vendor_gemv(int, int, VendorMatrix<double>, const double*, double*);
template void vendor_axpy(int, float, const float*, float*);
template void vendor_axpy(int, double, const double*, double*);

}  // namespace bench
