// The vendor's batches of linear systems.
#include "support/vendor_batches.hpp"

#include "support/vendor_calls.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>
#endif

namespace bench {

using weft::Index;

#ifdef WEFT_BACKEND_CUDA
namespace {

weft::View<char*> pointers_to(double* first, int count, Index step) {
  std::vector<double*> pointers;
  for (Index k = 0; k < count; ++k) pointers.push_back(first + k * step);
  const weft::View<char*> bytes("pointers", pointers.size() * sizeof(double*));
  weft::deep_copy(bytes, weft::View<const char*, weft::HostSpace>(
                             reinterpret_cast<const char*>(pointers.data()), bytes.size()));
  return bytes;
}

// This is cuSPARSE's one routine for systems that lie one after another, and it exchanges no rows.
std::function<void()> vendor_tridiagonal(const VendorBatch& v) {
  auto* const handle = lasting<cusparseHandle_t, cusparseCreate>();
  const Index all = Index{v.count} * v.n;
  std::size_t bytes = 0;
  require_zero(cusparseDgtsv2StridedBatch_bufferSizeExt(handle, v.n, v.a, v.a + all, v.a + 2 * all, v.b,
                                                        v.count, v.n, &bytes));
  return [=, room = weft::View<char*>("room", bytes)] {
    require_zero(cusparseDgtsv2StridedBatch(handle, v.n, v.a, v.a + all, v.a + 2 * all, v.b, v.count, v.n,
                                            room.data()));
  };
}

}  // namespace

std::function<void()> vendor_batch(BatchRoutine routine, const VendorBatch& v) {
  if (routine == BatchRoutine::gtsv) return vendor_tridiagonal(v);
  auto* const blas = lasting<cublasHandle_t, cublasCreate>();
  auto* const solver = lasting<cusolverDnHandle_t, cusolverDnCreate>();
  return [=, of_a = pointers_to(v.a, v.count, Index{v.n} * v.n),
          of_b = pointers_to(v.b, v.count, Index{v.n} * v.sides), info = weft::View<int*>("info", v.count)] {
    auto* const a = reinterpret_cast<double**>(of_a.data());
    auto* const b = reinterpret_cast<double**>(of_b.data());
    constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
    int host_info = 0;
    switch (routine) {
      case BatchRoutine::getrf:
        return require_zero(cublasDgetrfBatched(blas, v.n, a, v.n, v.pivots, info.data(), v.count));
      case BatchRoutine::getrs:
        return require_zero(cublasDgetrsBatched(blas, CUBLAS_OP_N, v.n, v.sides, a, v.n, v.pivots, b, v.n,
                                                &host_info, v.count));
      case BatchRoutine::potrf:
        return require_zero(cusolverDnDpotrfBatched(solver, lower, v.n, a, v.n, info.data(), v.count));
      default:
        return require_zero(
            cusolverDnDpotrsBatched(solver, lower, v.n, v.sides, a, v.n, b, v.n, info.data(), v.count));
    }
  };
}

#else
namespace {

// Fortran takes every argument by address, and then the length of each string.
template <class... Arguments>
void call_lapack(void* routine, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(routine)(arguments...);
}

}  // namespace

std::function<void()> vendor_batch(BatchRoutine routine, const VendorBatch& v) {
  return [=] {
    constexpr const char* names[] = {"dgetrf_", "dgetrs_", "dpotrf_", "dpotrs_", "dgtsv_"};
    void* const f = vendor_symbol(names[static_cast<int>(routine)]);
    if (f == nullptr) throw std::runtime_error("The vendor's library has no LAPACK");
    weft::parallel_for("lapack", v.count, [=](Index k) {
      const Index all = Index{v.count} * v.n;
      double* const a = v.a + k * v.n * (routine == BatchRoutine::gtsv ? 1 : v.n);
      double* const b = v.b + k * v.n * v.sides;
      const int* const n = &v.n;
      constexpr std::size_t letter = 1;
      int info = 0;
      switch (routine) {
        case BatchRoutine::getrf: return call_lapack(f, n, n, a, n, v.pivots + k * v.n, &info);
        case BatchRoutine::getrs:
          return call_lapack(f, "N", n, &v.sides, a, n, v.pivots + k * v.n, b, n, &info, letter);
        case BatchRoutine::potrf: return call_lapack(f, "L", n, a, n, &info, letter);
        case BatchRoutine::potrs: return call_lapack(f, "L", n, &v.sides, a, n, b, n, &info, letter);
        case BatchRoutine::gtsv: return call_lapack(f, n, &v.sides, a + 1, a + all, a + 2 * all, b, n, &info);
      }
    });
  };
}

#endif
}  // namespace bench
