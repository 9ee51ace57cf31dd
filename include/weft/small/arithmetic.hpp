// Sums, products and norms of Vec and Mat.
#pragma once

#include "weft/base/maths.hpp"
#include "weft/base/pivot.hpp"
#include "weft/small/types.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// The greatest of the elements' real and imaginary parts, in size. It ignores NaN.
template <VecOrMat A>
WEFT_FUNCTION Real<typename A::value_type> largest_part(const A& a) {
  Real<typename A::value_type> largest = 0;
  visit_elements(
      [&](const auto& x) {
        largest = std::fmax(largest, std::fmax(std::fabs(weft::real(x)), std::fabs(weft::imag(x))));
      },
      a);
  return largest;
}

template <VecOrMat A>
WEFT_FUNCTION constexpr A filled_with_nan() {
  return map_elements([](const auto& /*zero*/) { return nan_of<typename A::value_type>(); }, A{});
}

// A power of two that brings very large or very small numbers, and their squares, well into range.
template <class R>
inline constexpr R range_scale = [] {
  R power = 1;
  for (int e = 0; e < std::numeric_limits<R>::max_exponent * 3 / 4; ++e) power *= 2;
  return power;
}();

namespace fixed_size {

/// Element by element.
/// @{
template <VecOrMat A>
WEFT_FUNCTION constexpr A operator+(const A& a) {
  return a;
}
template <VecOrMat A>
WEFT_FUNCTION constexpr A operator-(const A& a) {
  return map_elements([](const auto& x) { return -x; }, a);
}
template <VecOrMat A>
WEFT_FUNCTION constexpr A operator+(const A& a, const A& b) {
  return map_elements([](const auto& x, const auto& y) { return x + y; }, a, b);
}
template <VecOrMat A>
WEFT_FUNCTION constexpr A operator-(const A& a, const A& b) {
  return map_elements([](const auto& x, const auto& y) { return x - y; }, a, b);
}
template <VecOrMat A>
WEFT_FUNCTION constexpr A& operator+=(A& a, const std::type_identity_t<A>& b) {
  return a = a + b;
}
template <VecOrMat A>
WEFT_FUNCTION constexpr A& operator-=(A& a, const std::type_identity_t<A>& b) {
  return a = a - b;
}
/// @}

/// Each element with a number, which is first rounded to the elements' precision.
/// @{
template <VecOrMat A, FitsScalar<typename A::value_type> U>
WEFT_FUNCTION constexpr A operator*(const A& a, const U& number) {
  const auto factor = to_precision_of<typename A::value_type>(number);
  return map_elements([&](const auto& x) { return x * factor; }, a);
}
template <VecOrMat A, FitsScalar<typename A::value_type> U>
WEFT_FUNCTION constexpr A operator*(const U& number, const A& a) {
  return a * number;
}
template <VecOrMat A, FitsScalar<typename A::value_type> U>
WEFT_FUNCTION constexpr A operator/(const A& a, const U& number) {
  const auto divisor = to_precision_of<typename A::value_type>(number);
  return map_elements([&](const auto& x) { return x / divisor; }, a);
}
template <VecOrMat A, FitsScalar<typename A::value_type> U>
WEFT_FUNCTION constexpr A& operator*=(A& a, const U& number) {
  return a = a * number;
}
template <VecOrMat A, FitsScalar<typename A::value_type> U>
WEFT_FUNCTION constexpr A& operator/=(A& a, const U& number) {
  return a = a / number;
}
/// @}

/// Matrix products. A Vec is a column on the right, and a row on the left.
/// @{
template <class T, int M, int N>
WEFT_FUNCTION constexpr Vec<T, M> operator*(const Mat<T, M, N>& a, const Vec<T, N>& x) {
  Vec<T, M> product = a.column(0) * x(0);
  WEFT_DETAIL_UNROLL_SMALL
  for (int j = 1; j < N; ++j) product += a.column(j) * x(j);
  return product;
}
template <class T, int M, int N>
WEFT_FUNCTION constexpr Vec<T, N> operator*(const Vec<T, M>& x, const Mat<T, M, N>& a) {
  Vec<T, N> product = a[0] * x(0);
  WEFT_DETAIL_UNROLL_SMALL
  for (int i = 1; i < M; ++i) product += a[i] * x(i);
  return product;
}
template <class T, int M, int K, int N>
WEFT_FUNCTION constexpr Mat<T, M, N> operator*(const Mat<T, M, K>& a, const Mat<T, K, N>& b) {
  Mat<T, M, N> product;
  WEFT_DETAIL_UNROLL_SMALL
  for (int i = 0; i < M; ++i) product[i] = a[i] * b;
  return product;
}
template <class T, int M, int N>
WEFT_FUNCTION constexpr Mat<T, M, N>& operator*=(Mat<T, M, N>& a, const Mat<T, N, N>& b) {
  return a = a * b;
}
/// @}

/// Each element's complex conjugate.
template <VecOrMat A>
WEFT_FUNCTION constexpr A conjugate(const A& a) {
  return map_elements([](const auto& x) { return weft::conj(x); }, a);
}

/// A copy with rows and columns exchanged.
template <class T, int M, int N>
WEFT_FUNCTION constexpr Mat<T, N, M> transpose(const Mat<T, M, N>& a) {
  Mat<T, N, M> result;
  WEFT_DETAIL_UNROLL_SMALL
  for (int j = 0; j < N; ++j) result[j] = a.column(j);
  return result;
}

/// The conjugate transpose.
template <class T, int M, int N>
WEFT_FUNCTION constexpr Mat<T, N, M> adjoint(const Mat<T, M, N>& a) {
  return fixed_size::conjugate(fixed_size::transpose(a));
}

/// The diagonal of a square matrix, or the square matrix with this diagonal.
/// @{
template <class T, int N>
WEFT_FUNCTION constexpr Vec<T, N> diag(const Mat<T, N, N>& a) {
  Vec<T, N> diagonal;
  WEFT_DETAIL_UNROLL_SMALL
  for (int i = 0; i < N; ++i) diagonal(i) = a(i, i);
  return diagonal;
}
template <class T, int N>
WEFT_FUNCTION constexpr Mat<T, N, N> diag(const Vec<T, N>& diagonal) {
  Mat<T, N, N> a;
  WEFT_DETAIL_UNROLL_SMALL
  for (int i = 0; i < N; ++i) a(i, i) = diagonal(i);
  return a;
}
/// @}

/// The sum of the diagonal.
template <class T, int N>
WEFT_FUNCTION constexpr T trace(const Mat<T, N, N>& a) {
  T sum = a(0, 0);
  WEFT_DETAIL_UNROLL_SMALL
  for (int i = 1; i < N; ++i) sum = static_cast<T>(sum + a(i, i));
  return sum;
}

/// The sum of conj(x(i)) y(i).
template <class T, int N>
WEFT_FUNCTION constexpr T dot(const Vec<T, N>& x, const Vec<T, N>& y) {
  auto sum = weft::conj(x(0)) * y(0);
  WEFT_DETAIL_UNROLL_SMALL
  for (int i = 1; i < N; ++i) sum += weft::conj(x(i)) * y(i);
  return static_cast<T>(sum);
}

/// The cross product. Nothing is conjugated.
template <class T>
WEFT_FUNCTION constexpr Vec<T, 3> cross(const Vec<T, 3>& x, const Vec<T, 3>& y) {
  return {static_cast<T>(x(1) * y(2) - x(2) * y(1)), static_cast<T>(x(2) * y(0) - x(0) * y(2)),
          static_cast<T>(x(0) * y(1) - x(1) * y(0))};
}

/// The matrix of x(i) y(j). Nothing is conjugated.
template <class T, int M, int N>
WEFT_FUNCTION constexpr Mat<T, M, N> outer(const Vec<T, M>& x, const Vec<T, N>& y) {
  Mat<T, M, N> product;
  WEFT_DETAIL_UNROLL_SMALL
  for (int i = 0; i < M; ++i) product[i] = y * x(i);
  return product;
}

/// The Euclidean norm of a Vec, or the Frobenius norm of a Mat. Its squares neither overflow nor underflow.
template <VecOrMat A>
  requires SmallField<typename A::value_type>
WEFT_FUNCTION inline Real<typename A::value_type> norm(const A& a) {
  using R = Real<typename A::value_type>;
  using Limits = std::numeric_limits<R>;
  const auto sum_of_squares = [](const A& terms) {
    R sum = 0;
    visit_elements([&](const auto& x) { sum += weft::real(weft::conj(x) * x); }, terms);
    return sum;
  };
  const R sum = sum_of_squares(a);
  if (sum >= Limits::min() / Limits::epsilon() && sum <= Limits::max()) [[likely]]
    return std::sqrt(sum);
  const R scale = sum < 1 ? R{range_scale<R>} : 1 / range_scale<R>;
  return std::sqrt(sum_of_squares(a * scale)) / scale;
}

/// x / norm(x). That of a zero vector is NaN.
template <SmallField T, int N>
WEFT_FUNCTION inline Vec<T, N> normalized(const Vec<T, N>& x) {
  const Real<T> length = fixed_size::norm(x);
  if (length <= std::numeric_limits<Real<T>>::max()) [[likely]]
    return x / length;
  const Vec<T, N> smaller = x * (1 / range_scale<Real<T>>);
  return smaller / fixed_size::norm(smaller);
}

}  // namespace fixed_size
}  // namespace detail

using detail::fixed_size::norm;  // NOLINT(misc-unused-using-decls): that of a complex number would hide it

}  // namespace WEFT_NAMESPACE
