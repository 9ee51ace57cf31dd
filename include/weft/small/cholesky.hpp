// The Cholesky factor of a Mat, and solutions through it.
#pragma once

#include "weft/small/lu.hpp"

namespace WEFT_NAMESPACE::detail::fixed_size {

/// The lower triangular L with A = L Lᴴ. Only A's lower triangle is read. If A is not positive definite,
/// `status` is the first column that shows it, counted from 1, and L's triangle is NaN from that column on.
/// It is minus the column if that is not finite, and otherwise 0.
/// @{
template <SmallField T, int N>
WEFT_FORCE_INLINE Mat<T, N, N> cholesky(const Mat<T, N, N>& a, int& status) {
  Mat<T, N, N> l;
  status = 0;
  WEFT_DETAIL_UNROLL_SMALL
  for (int j = 0; j < N; ++j) {
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = j; i < N; ++i) {
      T rest = a(i, j);
      WEFT_DETAIL_UNROLL_SMALL
      for (int k = 0; k < j; ++k) rest -= l(i, k) * weft::conj(l(j, k));
      l(i, j) = i == j ? T{root_of_pivot(status, weft::real(rest), j)} : rest / weft::real(l(j, j));
    }
  }
  return l;
}
template <SmallField T, int N>
WEFT_FORCE_INLINE Mat<T, N, N> cholesky(const Mat<T, N, N>& a) {
  int status = 0;
  return fixed_size::cholesky(a, status);
}
/// @}

/// The x with L Lᴴ x = b, for a Vec or for each column of a Mat. `l` is what `cholesky` returned.
template <SmallField T, int N, SmallRightSide<T, N> B = Vec<T, N>>
WEFT_FORCE_INLINE B cholesky_solve(const Mat<T, N, N>& l, const B& b) {
  B x = b;
  WEFT_DETAIL_UNROLL_SMALL
  for (int k = 0; k < N; ++k) {
    x[k] /= weft::real(l(k, k));
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = k + 1; i < N; ++i) x[i] -= x[k] * l(i, k);
  }
  WEFT_DETAIL_UNROLL_SMALL
  for (int k = N - 1; k >= 0; --k) {
    x[k] /= weft::real(l(k, k));
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < k; ++i) x[i] -= x[k] * weft::conj(l(k, i));
  }
  return x;
}

}  // namespace WEFT_NAMESPACE::detail::fixed_size
