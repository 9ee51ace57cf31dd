// The orders that the manual states for the BLAS, as plain loops.
#pragma once

#include "support/matrices.hpp"

namespace model {

using test::Dense;
using test::Index;

template <class T>
T updated(T alpha, T sum, T beta, T old) {
  return beta == T{0} ? alpha * sum : alpha * sum + beta * old;
}

template <class T>
T product_sum(const Dense<T>& a, const Dense<T>& b, Index i, Index j) {
  T total{};
  for (Index first = 0; first < a.columns; first += 2048) {
    const auto chain = [&](const auto& of_a, const auto& of_b) {
      test::RealOf<T> sum = 0;
      for (Index p = first; p < std::min(first + 2048, a.columns); ++p)
        sum = std::fma(of_a(a(i, p)), of_b(b(p, j)), sum);
      return sum;
    };
    const auto re = [](T x) { return weft::real(x); };
    if constexpr (test::is_complex<T>) {
      const auto im = [](T x) { return x.imag(); };
      total += T(chain(re, re) - chain(im, im), chain(re, im) + chain(im, re));
    } else {
      total += chain(re, re);
    }
  }
  return total;
}

template <class T>
Dense<T> gemm(T alpha, const Dense<T>& a, const Dense<T>& b, T beta, Dense<T> c) {
  for (Index i = 0; i < c.rows; ++i) {
    for (Index j = 0; j < c.columns; ++j) c(i, j) = updated(alpha, product_sum(a, b, i, j), beta, c(i, j));
  }
  return c;
}

template <class T>
T row_sum(const std::vector<T>& terms) {
  constexpr std::size_t width = 128 / sizeof(T);
  std::vector<T> totals;
  for (std::size_t first = 0; first < terms.size(); first += 64 * width) {
    std::array<T, width> sums{};
    for (std::size_t p = first; p < std::min(first + 64 * width, terms.size()); ++p)
      sums[p % width] += terms[p];
    for (std::size_t half = width / 2; half > 0; half /= 2) {
      for (std::size_t w = 0; w < half; ++w) sums[w] += sums[w + half];
    }
    totals.push_back(sums[0]);
  }
  return totals.size() == 1 ? totals[0] : row_sum(totals);
}

/// Over the columns from `begin` up to `end`. The others count as zero.
template <class T>
T row_sum(const Dense<T>& a, const Dense<T>& x, Index i, Index begin, Index end) {
  std::vector<T> terms(static_cast<std::size_t>(a.columns));
  for (Index p = begin; p < end; ++p) terms[static_cast<std::size_t>(p)] = a(i, p) * x(p, 0);
  return row_sum(terms);
}

template <class T>
Dense<T> gemv(T alpha, const Dense<T>& a, const Dense<T>& x, T beta, Dense<T> y) {
  for (Index i = 0; i < a.rows; ++i) y(i, 0) = updated(alpha, row_sum(a, x, i, 0, a.columns), beta, y(i, 0));
  return y;
}

/// symv and trmv, for the whole matrix that they describe.
template <class T>
Dense<T> structured_gemv(T alpha, const Dense<T>& a, const Dense<T>& x, T beta, Dense<T> y) {
  for (Index i = 0; i < a.rows; ++i) {
    const T sides = row_sum(a, x, i, 0, i) + row_sum(a, x, i, i + 1, a.columns);
    y(i, 0) = updated(alpha, sides + a(i, i) * x(i, 0), beta, y(i, 0));
  }
  return y;
}

template <class T>
Dense<T> trsv(const Dense<T>& a, bool lower, Dense<T> x) {
  const auto row_at = [&](Index step) { return lower ? step : a.rows - 1 - step; };
  for (Index step = 0; step < a.rows; ++step) {
    const Index i = row_at(step);
    test::RealOf<T> re = 0;
    test::RealOf<T> im = 0;
    for (Index known = 0; known < step; ++known) {
      const T factor = a(i, row_at(known));
      const T unknown = x(row_at(known), 0);
      re = std::fma(-weft::imag(factor), weft::imag(unknown),
                    std::fma(weft::real(factor), weft::real(unknown), re));
      im = std::fma(weft::real(factor), weft::imag(unknown),
                    std::fma(weft::imag(factor), weft::real(unknown), im));
    }
    x(i, 0) = T{1} / a(i, i) * (x(i, 0) - test::number<T>(re, im));
  }
  return x;
}

}  // namespace model
