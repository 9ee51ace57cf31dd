// Judges QR and least squares by the ratios of LAPACK's tests.
#pragma once

#include <span>

#include "linalg/kinds.hpp"

namespace test {

template <class T>
void check_factors(const Dense<T>& a, std::mt19937& random) {
  CAPTURE(a.rows, a.columns);
  const Placed<T> placed("a", a, random_placement(random));
  const weft::QR qr(placed.strided());
  const auto q = dense_of(qr.q());
  const auto r = dense_of(qr.r());
  const double unit = static_cast<double>(std::max<Index>(a.rows, 1)) * roundoff<T>;
  REQUIRE((placed.read().same_bits(a) && q.rows == a.rows && r.columns == a.columns &&
           r.rows == std::min(a.rows, a.columns)));
  bool triangular = true;
  for (Index i = 0; i < r.rows; ++i) {
    for (Index j = 0; j <= i; ++j)
      triangular = triangular && (j == i ? weft::imag(r(i, j)) == 0 : r(i, j) == T{0});
  }
  CHECK(triangular);
  CHECK(distance(r, adjoint_times(q, a)) <= 30 * unit * norm_of(a));
  CHECK(distance(a, plain_product(T{1}, q, r)) <= 30 * unit * norm_of(a));
  CHECK(distance(identity<T>(r.rows), adjoint_times(q, q)) <= 30 * unit);

  qr.apply_adjoint_q(placed.strided());
  Dense<T> padded(a.rows, a.columns);
  std::copy(r.values.begin(), r.values.end(), padded.values.begin());
  CHECK(distance(padded, placed.read()) <= 30 * unit * norm_of(a));
  qr.apply_q(placed.strided());
  CHECK(distance(a, placed.read()) <= 30 * unit * norm_of(a));

  const Placed<T> overwritten("a", a, random_placement(random));
  const auto in_place = weft::qr_in_place(overwritten.strided());
  Dense<T> upper = overwritten.read();
  for (Index e = 0; e < a.rows * a.columns; ++e) {
    if (e / a.columns > e % a.columns) upper(e / a.columns, e % a.columns) = 0;
  }
  CHECK(distance(a, times(dense_of(in_place.q()), dense_of(in_place.r()))) <= 30 * unit * norm_of(a));
  CHECK(std::ranges::equal(dense_of(in_place.r()).values, std::span(upper.values).first(r.values.size())));
}

// The residual of a fit is orthogonal to A's columns.
template <class T>
void check_fit(Index m, Index n, std::mt19937& random) {
  CAPTURE(m, n);
  const auto a = random_matrix<T>(m, n, random);
  const auto b = random_matrix<T>(m, 5, random);
  const Placed<T> matrix("a", a, random_placement(random));
  const Placed<T> sides("b", b, random_placement(random));
  const auto copied = dense_of(weft::least_squares(matrix.strided(), sides.strided()));
  for (const auto& x : {copied, dense_of(weft::qr_in_place(matrix.strided()).solve(sides.strided()))}) {
    CHECK(distance(adjoint_times(a, times(a, x)), adjoint_times(a, b)) <=
          30 * static_cast<double>(m) * roundoff<T> * norm_of(a) * norm_of(b));
  }
}

// Small whole numbers stay exact under any power of two, so the fit is known.
template <class T>
void check_extreme_fit(int a_exponent, int b_exponent) {
  using R = RealOf<T>;
  CAPTURE(a_exponent, b_exponent);
  Dense<T> a(64, 2);
  Dense<T> b(64, 1);
  for (Index i = 0; i < 64; ++i) {
    const auto t = static_cast<R>(i % 7 - 3);
    a(i, 0) = std::ldexp(R{3}, a_exponent);
    a(i, 1) = std::ldexp(t, a_exponent);
    b(i, 0) = std::ldexp(3 + t / 4, b_exponent);
  }
  const auto x =
      dense_of(weft::least_squares(Placed<T>("a", a, {}).strided(), Placed<T>("b", b, {}).strided()));
  const R unit = std::ldexp(R{1}, b_exponent - a_exponent);
  CHECK(weft::abs(x(0, 0) / unit - R{1}) <= 30 * roundoff<T>);
  CHECK(weft::abs(x(1, 0) / unit - R{0.25}) <= 30 * roundoff<T>);
}

template <class T>
void check_qr() {
  using Limits = std::numeric_limits<RealOf<T>>;
  for (const int exponent : {Limits::max_exponent - 2, Limits::min_exponent - 15}) {
    check_extreme_fit<T>(exponent, exponent);
    check_extreme_fit<T>(exponent / 2, exponent);
    check_extreme_fit<T>(exponent, exponent / 2);
  }
  std::mt19937 random(1);
  for (const auto& shape :
       {weft::pair(0, 0), {0, 3}, {4, 0}, {1, 1}, {1, 5}, {9, 1}, {9, 9}, {20, 70}, {150, 133}, {2100, 10}}) {
    check_factors(random_matrix<T>(shape.first, shape.second, random), random);
    if (shape.first >= shape.second) check_fit<T>(shape.first, shape.second, random);
  }
  // Near overflow, near underflow, of rank 3, zero, and Hilbert's.
  const RealOf<T> huge = std::numeric_limits<RealOf<T>>::max() / 4096;
  for (const RealOf<T> scale : {huge, 1 / huge, RealOf<T>{1}, RealOf<T>{0}}) {
    const Index rank = scale == 1 ? 3 : 30;
    check_factors(
        plain_product(T{scale}, random_matrix<T>(40, rank, random), random_matrix<T>(rank, 30, random)),
        random);
  }
  Dense<T> hilbert(40, 40);
  for (int e = 0; e < 1600; ++e)
    hilbert(e / 40, e % 40) = number<T>(1.0 / (1 + e % 40 + std::floor(e / 40.0)), 0);
  check_factors(hilbert, random);
  check_factors(Dense<T>(60, 50, T{1}), random);
}

}  // namespace test
