// The vendor's BLAS on any shape. cuBLAS takes a matrix by rows as its transpose by columns.
#include "sweep/peers/blas.hpp"

#include "support/vendor_calls.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cublas_v2.h>
#else
#include <cblas.h>
#endif

namespace bench::sweep::peers {

#ifdef WEFT_BACKEND_CUDA
namespace {

template <class T>
T theirs(T argument) {
  return argument;
}
cuDoubleComplex* theirs(Complex* argument) { return reinterpret_cast<cuDoubleComplex*>(argument); }
const cuDoubleComplex* theirs(const Complex* argument) {
  return reinterpret_cast<const cuDoubleComplex*>(argument);
}

template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  require_zero(function(lasting<cublasHandle_t, cublasCreate>(), theirs(arguments)...));
}

auto fill(Triangle triangle) {
  return triangle.lower_by_columns() ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}
auto operation(Triangle triangle) { return triangle.by_columns ? CUBLAS_OP_N : CUBLAS_OP_T; }

template <class T>
constexpr T zero = 0;
template <class T>
constexpr T one = 1;

}  // namespace

#define REAL(name) by_type<T>(cublasS##name, cublasD##name)

template <class T>
void Level1<T>::axpy(int n, T alpha, const T* x, T* y, int step) {
  call(by_type<T>(cublasSaxpy, cublasDaxpy, cublasZaxpy), n, &alpha, x, step, y, step);
}

template <class T>
void Level1<T>::scal(int n, T alpha, T* x, int step) {
  call(by_type<T>(cublasSscal, cublasDscal, cublasZscal), n, &alpha, x, step);
}

template <class T>
T Level1<T>::dot(int n, const T* x, const T* y, int step) {
  alignas(16) T result{};
  call(by_type<T>(cublasSdot, cublasDdot, cublasZdotc), n, x, step, y, step, &result);
  return result;
}

template <class T>
double Level1<T>::nrm2(int n, const T* x, int step) {
  decltype(weft::real(T{})) result = 0;
  call(by_type<T>(cublasSnrm2, cublasDnrm2, cublasDznrm2), n, x, step, &result);
  return result;
}

template <class T>
double Level1<T>::asum(int n, const T* x, int step) {
  decltype(weft::real(T{})) result = 0;
  call(by_type<T>(cublasSasum, cublasDasum, cublasDzasum), n, x, step, &result);
  return result;
}

template <class T>
int Level1<T>::iamax(int n, const T* x, int step) {
  int result = 0;
  call(by_type<T>(cublasIsamax, cublasIdamax, cublasIzamax), n, x, step, &result);
  return result - 1;
}

template <class T>
void Matrices<T>::symv(Triangle triangle, const T* a, const T* x, T* y) {
  call(REAL(symv), fill(triangle), triangle.order, &one<T>, a, triangle.order, x, 1, &zero<T>, y, 1);
}

template <class T>
void Matrices<T>::trmv(Triangle triangle, const T* a, T* x) {
  call(REAL(trmv), fill(triangle), operation(triangle), CUBLAS_DIAG_NON_UNIT, triangle.order, a,
       triangle.order, x, 1);
}

template <class T>
void Matrices<T>::trsv(Triangle triangle, const T* a, T* x) {
  call(REAL(trsv), fill(triangle), operation(triangle), CUBLAS_DIAG_NON_UNIT, triangle.order, a,
       triangle.order, x, 1);
}

template <class T>
void Matrices<T>::ger(int m, int n, const T* x, const T* y, T* a) {
  call(REAL(ger), m, n, &one<T>, x, 1, y, 1, a, m);
}

template <class T>
void Matrices<T>::syrk(Triangle triangle, int k, const T* a, T* c) {
  const int n = triangle.order;
  call(REAL(syrk), fill(triangle), operation(triangle), n, k, &one<T>, a, triangle.by_columns ? n : k,
       &zero<T>, c, n);
}

template <class T>
void Matrices<T>::trsm(Triangle triangle, int k, const T* a, T* b) {
  const int n = triangle.order;
  const int rows = triangle.by_columns ? n : k;
  call(REAL(trsm), triangle.by_columns ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, fill(triangle), CUBLAS_OP_N,
       CUBLAS_DIAG_NON_UNIT, rows, triangle.by_columns ? k : n, &one<T>, a, n, b, rows);
}

#else
namespace {

auto order(Triangle triangle) { return triangle.by_columns ? CblasColMajor : CblasRowMajor; }
auto fill(Triangle triangle) { return triangle.lower ? CblasLower : CblasUpper; }

}  // namespace

// Each function is looked up once, as a look-up would weigh in a short call.
#define REAL(name) by_type<T>(SELECTED(cblas_s##name), SELECTED(cblas_d##name))
#define ANY(name, complex) \
  by_type<T>(SELECTED(cblas_s##name), SELECTED(cblas_d##name), SELECTED(cblas_##complex))

template <class T>
void Level1<T>::axpy(int n, T alpha, const T* x, T* y, int step) {
  static const auto function = ANY(axpy, zaxpy);
  function(n, by_type<T>(alpha, alpha, &alpha), x, step, y, step);
}

template <class T>
void Level1<T>::scal(int n, T alpha, T* x, int step) {
  static const auto function = ANY(scal, zscal);
  function(n, by_type<T>(alpha, alpha, &alpha), x, step);
}

template <class T>
T Level1<T>::dot(int n, const T* x, const T* y, int step) {
  static const auto function = ANY(dot, zdotc_sub);
  if constexpr (std::is_same_v<T, Complex>) {
    T result{};
    function(n, x, step, y, step, &result);
    return result;
  } else {
    return function(n, x, step, y, step);
  }
}

template <class T>
double Level1<T>::nrm2(int n, const T* x, int step) {
  static const auto function = ANY(nrm2, dznrm2);
  return function(n, x, step);
}

template <class T>
double Level1<T>::asum(int n, const T* x, int step) {
  static const auto function = ANY(asum, dzasum);
  return function(n, x, step);
}

template <class T>
int Level1<T>::iamax(int n, const T* x, int step) {
  static const auto function =
      by_type<T>(SELECTED(cblas_isamax), SELECTED(cblas_idamax), SELECTED(cblas_izamax));
  return static_cast<int>(function(n, x, step));
}

template <class T>
void Matrices<T>::symv(Triangle triangle, const T* a, const T* x, T* y) {
  static const auto function = REAL(symv);
  function(order(triangle), fill(triangle), triangle.order, 1, a, triangle.order, x, 1, 0, y, 1);
}

template <class T>
void Matrices<T>::trmv(Triangle triangle, const T* a, T* x) {
  static const auto function = REAL(trmv);
  function(order(triangle), fill(triangle), CblasNoTrans, CblasNonUnit, triangle.order, a, triangle.order, x,
           1);
}

template <class T>
void Matrices<T>::trsv(Triangle triangle, const T* a, T* x) {
  static const auto function = REAL(trsv);
  function(order(triangle), fill(triangle), CblasNoTrans, CblasNonUnit, triangle.order, a, triangle.order, x,
           1);
}

template <class T>
void Matrices<T>::ger(int m, int n, const T* x, const T* y, T* a) {
  static const auto function = REAL(ger);
  function(CblasColMajor, m, n, 1, x, 1, y, 1, a, m);
}

template <class T>
void Matrices<T>::syrk(Triangle triangle, int k, const T* a, T* c) {
  static const auto function = REAL(syrk);
  const int n = triangle.order;
  function(order(triangle), fill(triangle), CblasNoTrans, n, k, 1, a, triangle.by_columns ? n : k, 0, c, n);
}

template <class T>
void Matrices<T>::trsm(Triangle triangle, int k, const T* a, T* b) {
  static const auto function = REAL(trsm);
  const int n = triangle.order;
  function(order(triangle), CblasLeft, fill(triangle), CblasNoTrans, CblasNonUnit, n, k, 1, a, n, b,
           triangle.by_columns ? n : k);
}
#endif

template struct Level1<float>;
template struct Level1<double>;
template struct Level1<Complex>;
template struct Matrices<float>;
template struct Matrices<double>;

}  // namespace bench::sweep::peers
