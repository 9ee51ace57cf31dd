// The vendor's level 3 and batched products.
#include "support/vendor_dense.hpp"

#include "support/vendor_calls.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cublas_v2.h>
#else
#include <cblas.h>
#endif

namespace bench {
#ifdef WEFT_BACKEND_CUDA
template <class T>
void vendor_level3(Level3 routine, bool from_right, int n, const T* a_data, const T* b_data, T* c_data) {
  using Theirs = std::conditional_t<std::is_same_v<T, Complex>, cuDoubleComplex, T>;
  const auto* const a = reinterpret_cast<const Theirs*>(a_data);
  const auto* const b = reinterpret_cast<const Theirs*>(b_data);
  auto* const c = reinterpret_cast<Theirs*>(c_data);
  const T values[] = {0, 1};
  const auto* const zero = reinterpret_cast<const Theirs*>(values);
  const auto* const one = zero + 1;
  const decltype(weft::real(T{})) reals[] = {0, 1};
  auto* const handle = lasting<cublasHandle_t, cublasCreate>();
  const auto side = from_right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
  constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
  switch (routine) {
    case Level3::symm:
      return require_zero(by_type<T>(cublasSsymm, cublasDsymm, cublasZhemm)(handle, side, lower, n, n, one, a,
                                                                            n, b, n, zero, c, n));
    case Level3::syrk:
      return require_zero(by_type<T>(cublasSsyrk, cublasDsyrk, cublasZherk)(handle, lower, CUBLAS_OP_N, n, n,
                                                                            reals + 1, a, n, reals, c, n));
    case Level3::syr2k:
      return require_zero(by_type<T>(cublasSsyr2k, cublasDsyr2k, cublasZher2k)(
          handle, lower, CUBLAS_OP_N, n, n, one, a, n, b, n, reals, c, n));
    case Level3::trmm:
      return require_zero(by_type<T>(cublasStrmm, cublasDtrmm, cublasZtrmm)(
          handle, side, lower, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, n, one, a, n, c, n, c, n));
    case Level3::trsm:
      return require_zero(by_type<T>(cublasStrsm, cublasDtrsm, cublasZtrsm)(
          handle, side, lower, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, n, one, a, n, c, n));
  }
}

void vendor_gemm_batched(int count, int m, int n, int k, const double* a, const double* b, double* c) {
  const double one = 1;
  const double zero = 0;
  require_zero(cublasDgemmStridedBatched(lasting<cublasHandle_t, cublasCreate>(), CUBLAS_OP_N, CUBLAS_OP_N, m,
                                         n, k, &one, a, m, m * k, b, k, k * n, &zero, c, m, m * n, count));
}

#else
#define ROUTINE(real, complex) \
  by_type<T>(SELECTED(cblas_s##real), SELECTED(cblas_d##real), SELECTED(cblas_z##complex))

template <class T>
void vendor_level3(Level3 routine, bool from_right, int n, const T* a, const T* b, T* c) {
  const T values[] = {0, 1};
  const auto zero = by_type<T>(0.0F, 0.0, values);
  const auto one = by_type<T>(1.0F, 1.0, values + 1);
  const auto side = from_right ? CblasRight : CblasLeft;
  switch (routine) {
    case Level3::symm:
      return ROUTINE(symm, hemm)(CblasColMajor, side, CblasLower, n, n, one, a, n, b, n, zero, c, n);
    case Level3::syrk:
      return ROUTINE(syrk, herk)(CblasColMajor, CblasLower, CblasNoTrans, n, n, 1, a, n, 0, c, n);
    case Level3::syr2k:
      return ROUTINE(syr2k, her2k)(CblasColMajor, CblasLower, CblasNoTrans, n, n, one, a, n, b, n, 0, c, n);
    case Level3::trmm:
      return ROUTINE(trmm, trmm)(CblasColMajor, side, CblasLower, CblasNoTrans, CblasNonUnit, n, n, one, a, n,
                                 c, n);
    case Level3::trsm:
      return ROUTINE(trsm, trsm)(CblasColMajor, side, CblasLower, CblasNoTrans, CblasNonUnit, n, n, one, a, n,
                                 c, n);
  }
}

void vendor_gemm_batched(int count, int m, int n, int k, const double* a, const double* b, double* c) {
  using Strided = void(int, int, int, int, int, int, double, const double*, int, int, const double*, int, int,
                       double, double*, int, int, int);
  // OpenBLAS has this function too, but 0.3.34's refuses these valid arguments.
  auto* const batched = reinterpret_cast<Strided*>(vendor_symbol("cblas_dgemm_batch_strided"));
  if (batched != nullptr && vendor_symbol("openblas_get_config") == nullptr)
    return batched(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, m, m * k, b, k, k * n, 0, c, m,
                   m * n, count);
  // BLIS would start threads of its own inside this loop's.
  auto* const set_threads =
      reinterpret_cast<void (*)(std::int64_t)>(vendor_symbol("bli_thread_set_num_threads"));
  if (set_threads != nullptr) set_threads(1);
  weft::parallel_for("gemm", count, [=, gemm = SELECTED(cblas_dgemm)](weft::Index i) {
    gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a + i * m * k, m, b + i * k * n, k, 0,
         c + i * m * n, m);
  });
  if (set_threads != nullptr) set_threads(weft::DefaultExecutionSpace().concurrency());
}

#endif

template void vendor_level3(Level3, bool, int, const float*, const float*, float*);
template void vendor_level3(Level3, bool, int, const double*, const double*, double*);
template void vendor_level3(Level3, bool, int, const Complex*, const Complex*, Complex*);

}  // namespace bench
