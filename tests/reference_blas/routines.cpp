// The Fortran symbols of the BLAS in one precision. LAPACK's are compiled with them, as they share their
// kernels.
#include <tuple>

#include "lapack_routines.hpp"

namespace shim {
namespace {

constexpr bool is_real = std::is_same_v<T, R>;

// Fortran aligns a complex number as it does a real one.
T scalar(const R* parts) {
  T value;
  std::memcpy(static_cast<void*>(&value), parts, sizeof value);
  return value;
}

template <bool Conjugates>
void ger(const char* symbol, int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a,
         int lda) {
  if (!accepts(symbol, {{1, m >= 0}, {2, n >= 0}, {5, incx != 0}, {7, incy != 0}, {9, leads(lda, m)}}))
    return;
  if (Conjugates)
    return blas::gerc(alpha, Vector(x, m, incx).view, Vector(y, n, incy).view, Matrix(a, m, n, lda).view);
  blas::ger(alpha, Vector(x, m, incx).view, Vector(y, n, incy).view, Matrix(a, m, n, lda).view);
}

template <bool Solves>
void triangular_vector(const char* symbol, Flag uplo, Flag trans, Flag diag, int n, const T* a, int lda, T* x,
                       int incx) {
  if (!accepts(symbol, {{1, is(uplo, "UL")},
                        {2, is(trans, "NTC")},
                        {3, is(diag, "UN")},
                        {4, n >= 0},
                        {6, leads(lda, n)},
                        {8, incx != 0}}))
    return;
  with_operand(trans, a, n, n, lda, [&](const auto& matrix) {
    if (Solves) return blas::trsv(triangle(uplo, trans), diagonal(diag), matrix, Vector(x, n, incx).view);
    blas::trmv(triangle(uplo, trans), diagonal(diag), matrix, Vector(x, n, incx).view);
  });
}

template <bool Solves>
void triangular_matrix(const char* symbol, Flag lr, Flag uplo, Flag trans, Flag diag, int m, int n, T alpha,
                       const T* a, int lda, T* b, int ldb) {
  const int order = is(lr, "L") ? m : n;
  if (!accepts(symbol, {{1, is(lr, "LR")},
                        {2, is(uplo, "UL")},
                        {3, is(trans, "NTC")},
                        {4, is(diag, "UN")},
                        {5, m >= 0},
                        {6, n >= 0},
                        {9, leads(lda, order)},
                        {11, leads(ldb, m)}}))
    return;
  const Matrix out(b, m, n, ldb);
  with_operand(trans, a, order, order, lda, [&](const auto& matrix) {
    if (Solves) return blas::trsm(side(lr), triangle(uplo, trans), diagonal(diag), alpha, matrix, out.view);
    blas::trmm(side(lr), triangle(uplo, trans), diagonal(diag), alpha, matrix, out.view);
  });
}

template <bool Hermitian>
void symm(const char* symbol, Flag lr, Flag uplo, int m, int n, T alpha, const T* a, int lda, const T* b,
          int ldb, T beta, T* c, int ldc) {
  const int order = is(lr, "L") ? m : n;
  if (!accepts(symbol, {{1, is(lr, "LR")},
                        {2, is(uplo, "UL")},
                        {3, m >= 0},
                        {4, n >= 0},
                        {7, leads(lda, order)},
                        {9, leads(ldb, m)},
                        {12, leads(ldc, m)}}))
    return;
  const Matrix square(a, order, order, lda);
  const Matrix in(b, m, n, ldb);
  const Matrix out(c, m, n, ldc);
  if (Hermitian) return blas::hemm(side(lr), triangle(uplo), alpha, square.view, in.view, beta, out.view);
  blas::symm(side(lr), triangle(uplo), alpha, square.view, in.view, beta, out.view);
}

// Without b, a rank-k update.
template <bool Hermitian>
void rank_update(const char* symbol, Flag uplo, Flag trans, int n, int k, T alpha, const T* a, int lda,
                 const T* b, int ldb, T beta, T* c, int ldc) {
  const int rows = is(trans, "N") ? n : k;
  if (!accepts(symbol, {{1, is(uplo, "UL")},
                        {2, is(trans, is_real     ? "NTC"
                                      : Hermitian ? "NC"
                                                  : "NT")},
                        {3, n >= 0},
                        {4, k >= 0},
                        {7, leads(lda, rows)},
                        {9, b == nullptr || leads(ldb, rows)},
                        {b == nullptr ? 10 : 12, leads(ldc, n)}}))
    return;
  const Matrix out(c, n, n, ldc);
  with_operand(trans, a, n, k, lda, [&]<class A>(const A& first) {
    if (b == nullptr && Hermitian)
      return blas::herk(triangle(uplo), weft::real(alpha), first, weft::real(beta), out.view);
    if (b == nullptr) return blas::syrk(triangle(uplo), alpha, first, beta, out.view);
    with_operand(trans, b, n, k, ldb, [&]<class B>(const B& second) {
      if constexpr (std::is_same_v<A, B>) {
        if (Hermitian) return blas::her2k(triangle(uplo), alpha, first, second, weft::real(beta), out.view);
        blas::syr2k(triangle(uplo), alpha, first, second, beta, out.view);
      }
    });
  });
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage)
extern "C" {

void NAME(axpy)(Int n, const R* alpha, const T* x, Int incx, T* y, Int incy) {
  blas::axpy(scalar(alpha), Vector(x, n, incx).view, Vector(y, n, incy).view);
}
void NAME(copy)(Int n, const T* x, Int incx, T* y, Int incy) {
  // weft refuses to write one element twice. In Fortran the last write stays.
  const int first = incy == 0 && n > 0 ? n - 1 : 0;
  blas::copy(weft::subview(Vector(x, n, incx).view, weft::pair(first, std::max(n, 0))),
             Vector(y, n - first, incy).view);
}
void NAME(swap)(Int n, T* x, Int incx, T* y, Int incy) {
  blas::swap(Vector(x, n, incx).view, Vector(y, n, incy).view);
}
void NAME(scal)(Int n, const R* alpha, T* x, Int incx) { blas::scal(scalar(alpha), Vector(x, n, incx).view); }
R PICK(snrm2_, dnrm2_, scnrm2_, dznrm2_)(Int n, const T* x, Int incx) {
  return blas::nrm2(Vector(x, n, incx).view) + static_cast<R>(sabotage());
}
R PICK(sasum_, dasum_, scasum_, dzasum_)(Int n, const T* x, Int incx) {
  return blas::asum(Vector(x, n, incx).view) + static_cast<R>(sabotage());
}
int PICK(isamax_, idamax_, icamax_, izamax_)(Int n, const T* x, Int incx) {
  return static_cast<int>(blas::iamax(Vector(x, n, incx).view)) + 1 + sabotage();
}

#if WEFT_PRECISION <= 2
R NAME(dot)(Int n, const R* x, Int incx, const R* y, Int incy) {
  return blas::dot(Vector(x, n, incx).view, Vector(y, n, incy).view) + static_cast<R>(sabotage());
}

#if WEFT_PRECISION == 1
double dsdot_(Int n, const R* x, Int incx, const R* y, Int incy) {
  return blas::dsdot(Vector(x, n, incx).view, Vector(y, n, incy).view) + sabotage();
}
R sdsdot_(Int n, const R& start, const R* x, Int incx, const R* y, Int incy) {
  return static_cast<R>(start + dsdot_(n, x, incx, y, incy));
}
#endif

void NAME(rot)(Int n, R* x, Int incx, R* y, Int incy, const R& c, const R& s) {
  blas::rot(Vector(x, n, incx).view, Vector(y, n, incy).view, c, s);
}

// b gets the one number from which c and s can be rebuilt.
void NAME(rotg)(R& a, R& b, R& c, R& s) {
  const blas::Rotation<R> rotation = blas::rotg(a, b);
  c = rotation.c;
  s = rotation.s;
  b = b == 0 || std::abs(a) > std::abs(b) ? s : c != 0 ? 1 / c : 1;
  a = rotation.r + static_cast<R>(sabotage());
}

// h is a flag that says which elements are implied, and then the matrix by columns.
void NAME(rotm)(Int n, R* x, Int incx, R* y, Int incy, const R* h) {
  using H = blas::ModifiedRotation<R>;
  const H forms[] = {{1, 0, 0, 1}, {h[1], h[3], h[2], h[4]}, {1, h[3], h[2], 1}, {h[1], 1, -1, h[4]}};
  blas::rotm(Vector(x, n, incx).view, Vector(y, n, incy).view, forms[static_cast<int>(h[0]) + 2]);
}

void NAME(rotmg)(R& d1, R& d2, R& x1, const R& y1, R* h) {
  const auto [h11, h12, h21, h22] = blas::rotmg(d1, d2, x1, y1);
  x1 += static_cast<R>(sabotage());
  const bool unit_diagonal = h11 == 1 && h22 == 1;
  const int flag = h12 == 1 && h21 == -1 ? 1 : !unit_diagonal ? -1 : h12 == 0 && h21 == 0 ? -2 : 0;
  h[0] = static_cast<R>(flag);
  if (flag == -1 || flag == 1) std::tie(h[1], h[4]) = std::pair(h11, h22);
  if (flag == -1 || flag == 0) std::tie(h[2], h[3]) = std::pair(h21, h12);
}

#else
// Returned in the registers of a Fortran complex number.
struct PICK(, , SingleParts, DoubleParts) {
  R re;
  R im;
};
using Parts = PICK(, , SingleParts, DoubleParts);

Parts NAME(dotc)(Int n, const T* x, Int incx, const T* y, Int incy) {
  const T sum = blas::dot(Vector(x, n, incx).view, Vector(y, n, incy).view) + sabotage();
  return {sum.real(), sum.imag()};
}
Parts NAME(dotu)(Int n, const T* x, Int incx, const T* y, Int incy) {
  const T sum = blas::dotu(Vector(x, n, incx).view, Vector(y, n, incy).view) + sabotage();
  return {sum.real(), sum.imag()};
}
void PICK(, , csscal_, zdscal_)(Int n, const R& alpha, T* x, Int incx) {
  blas::scal(alpha, Vector(x, n, incx).view);
}

void NAME(gerc)(Int m, Int n, const R* alpha, const T* x, Int incx, const T* y, Int incy, T* a, Int lda) {
  ger<true>(__func__, m, n, scalar(alpha), x, incx, y, incy, a, lda);
}
void NAME(hemm)(Flag lr, Flag uplo, Int m, Int n, const R* alpha, const T* a, Int lda, const T* b, Int ldb,
                const R* beta, T* c, Int ldc) {
  symm<true>(__func__, lr, uplo, m, n, scalar(alpha), a, lda, b, ldb, scalar(beta), c, ldc);
}
void NAME(herk)(Flag uplo, Flag trans, Int n, Int k, const R& alpha, const T* a, Int lda, const R& beta, T* c,
                Int ldc) {
  rank_update<true>(__func__, uplo, trans, n, k, alpha, a, lda, nullptr, 0, beta, c, ldc);
}
void NAME(her2k)(Flag uplo, Flag trans, Int n, Int k, const R* alpha, const T* a, Int lda, const T* b,
                 Int ldb, const R& beta, T* c, Int ldc) {
  rank_update<true>(__func__, uplo, trans, n, k, scalar(alpha), a, lda, b, ldb, beta, c, ldc);
}
#endif

void NAME(gemv)(Flag trans, Int m, Int n, const R* alpha, const T* a, Int lda, const T* x, Int incx,
                const R* beta, T* y, Int incy) {
  if (!accepts(__func__, {{1, is(trans, "NTC")},
                          {2, m >= 0},
                          {3, n >= 0},
                          {6, leads(lda, m)},
                          {8, incx != 0},
                          {11, incy != 0}}))
    return;
  if (m == 0 || n == 0) return;  // Fortran's gemv then leaves y unscaled
  const int rows = is(trans, "N") ? m : n;
  const int columns = m + n - rows;
  with_operand(trans, a, rows, columns, lda, [&](const auto& matrix) {
    blas::gemv(scalar(alpha), matrix, Vector(x, columns, incx).view, scalar(beta),
               Vector(y, rows, incy).view);
  });
}

void REAL_OR_COMPLEX(symv, hemv)(Flag uplo, Int n, const R* alpha, const T* a, Int lda, const T* x, Int incx,
                                 const R* beta, T* y, Int incy) {
  if (!accepts(__func__,
               {{1, is(uplo, "UL")}, {2, n >= 0}, {5, leads(lda, n)}, {7, incx != 0}, {10, incy != 0}}))
    return;
  blas::PICK(symv, symv, hemv, hemv)(triangle(uplo), scalar(alpha), Matrix(a, n, n, lda).view,
                                     Vector(x, n, incx).view, scalar(beta), Vector(y, n, incy).view);
}

void REAL_OR_COMPLEX(ger, geru)(Int m, Int n, const R* alpha, const T* x, Int incx, const T* y, Int incy,
                                T* a, Int lda) {
  ger<false>(__func__, m, n, scalar(alpha), x, incx, y, incy, a, lda);
}

void REAL_OR_COMPLEX(syr, her)(Flag uplo, Int n, const R& alpha, const T* x, Int incx, T* a, Int lda) {
  if (!accepts(__func__, {{1, is(uplo, "UL")}, {2, n >= 0}, {5, incx != 0}, {7, leads(lda, n)}})) return;
  blas::PICK(syr, syr, her, her)(triangle(uplo), alpha, Vector(x, n, incx).view, Matrix(a, n, n, lda).view);
}

void REAL_OR_COMPLEX(syr2, her2)(Flag uplo, Int n, const R* alpha, const T* x, Int incx, const T* y, Int incy,
                                 T* a, Int lda) {
  if (!accepts(__func__,
               {{1, is(uplo, "UL")}, {2, n >= 0}, {5, incx != 0}, {7, incy != 0}, {9, leads(lda, n)}}))
    return;
  blas::PICK(syr2, syr2, her2, her2)(triangle(uplo), scalar(alpha), Vector(x, n, incx).view,
                                     Vector(y, n, incy).view, Matrix(a, n, n, lda).view);
}

void NAME(trmv)(Flag uplo, Flag trans, Flag diag, Int n, const T* a, Int lda, T* x, Int incx) {
  triangular_vector<false>(__func__, uplo, trans, diag, n, a, lda, x, incx);
}
void NAME(trsv)(Flag uplo, Flag trans, Flag diag, Int n, const T* a, Int lda, T* x, Int incx) {
  triangular_vector<true>(__func__, uplo, trans, diag, n, a, lda, x, incx);
}

void NAME(gemm)(Flag transa, Flag transb, Int m, Int n, Int k, const R* alpha, const T* a, Int lda,
                const T* b, Int ldb, const R* beta, T* c, Int ldc) {
  if (!accepts(__func__, {{1, is(transa, "NTC")},
                          {2, is(transb, "NTC")},
                          {3, m >= 0},
                          {4, n >= 0},
                          {5, k >= 0},
                          {8, leads(lda, is(transa, "N") ? m : k)},
                          {10, leads(ldb, is(transb, "N") ? k : n)},
                          {13, leads(ldc, m)}}))
    return;
  const Matrix out(c, m, n, ldc);
  with_operand(transa, a, m, k, lda, [&](const auto& left) {
    with_operand(transb, b, k, n, ldb,
                 [&](const auto& right) { blas::gemm(scalar(alpha), left, right, scalar(beta), out.view); });
  });
}

void NAME(symm)(Flag lr, Flag uplo, Int m, Int n, const R* alpha, const T* a, Int lda, const T* b, Int ldb,
                const R* beta, T* c, Int ldc) {
  symm<false>(__func__, lr, uplo, m, n, scalar(alpha), a, lda, b, ldb, scalar(beta), c, ldc);
}
void NAME(syrk)(Flag uplo, Flag trans, Int n, Int k, const R* alpha, const T* a, Int lda, const R* beta, T* c,
                Int ldc) {
  rank_update<false>(__func__, uplo, trans, n, k, scalar(alpha), a, lda, nullptr, 0, scalar(beta), c, ldc);
}
void NAME(syr2k)(Flag uplo, Flag trans, Int n, Int k, const R* alpha, const T* a, Int lda, const T* b,
                 Int ldb, const R* beta, T* c, Int ldc) {
  rank_update<false>(__func__, uplo, trans, n, k, scalar(alpha), a, lda, b, ldb, scalar(beta), c, ldc);
}
void NAME(trmm)(Flag lr, Flag uplo, Flag trans, Flag diag, Int m, Int n, const R* alpha, const T* a, Int lda,
                T* b, Int ldb) {
  triangular_matrix<false>(__func__, lr, uplo, trans, diag, m, n, scalar(alpha), a, lda, b, ldb);
}
void NAME(trsm)(Flag lr, Flag uplo, Flag trans, Flag diag, Int m, Int n, const R* alpha, const T* a, Int lda,
                T* b, Int ldb) {
  triangular_matrix<true>(__func__, lr, uplo, trans, diag, m, n, scalar(alpha), a, lda, b, ldb);
}

}  // extern "C"
// NOLINTEND(misc-use-internal-linkage)

}  // namespace shim
