// Independent checks of a matrix product.
#pragma once

#include <cstdint>

#include "support/matrices.hpp"

namespace test {

template <class T>
Dense<T> conjugated(Dense<T> matrix) {
  for (T& value : matrix.values) value = weft::conj(value);
  return matrix;
}

template <class T>
Dense<T> transposed(const Dense<T>& matrix) {
  Dense<T> result(matrix.columns, matrix.rows);
  for (Index e = 0; e < matrix.rows * matrix.columns; ++e)
    result(e % matrix.columns, e / matrix.columns) = matrix(e / matrix.columns, e % matrix.columns);
  return result;
}

/// alpha A B + beta C in long double, with the gauge by which the reference BLAS tests scale an error: the
/// same sum over absolute values.
template <class T>
class Reference {
 public:
  Reference(T alpha, const Dense<T>& a, const Dense<T>& b, T beta, const Dense<T>& c)
      : exact_(c.rows, c.columns), gauge_(c.rows, c.columns) {
    for (Index i = 0; i < c.rows; ++i) {
      for (Index j = 0; j < c.columns; ++j) {
        Wide sum = 0;
        double size = 0;
        for (Index p = 0; p < a.columns; ++p) {
          sum += widen(a(i, p)) * widen(b(p, j));
          size += size_of(a(i, p)) * size_of(b(p, j));
        }
        exact_(i, j) = widen(alpha) * sum + widen(beta) * widen(c(i, j));
        gauge_(i, j) = size_of(alpha) * size + size_of(beta) * size_of(c(i, j));
      }
    }
  }

  /// The largest error, in units of ε times the gauge. A NaN gives infinity.
  double error_of(const Dense<T>& result) const {
    double worst = 0;
    for (std::size_t e = 0; e < result.values.size(); ++e) {
      const auto error = static_cast<double>(std::abs(widen(result.values[e]) - exact_.values[e]));
      if (std::isnan(error)) return INFINITY;
      if (error > 0)
        worst = std::max(worst, error / gauge_.values[e] / std::numeric_limits<RealOf<T>>::epsilon());
    }
    return worst;
  }

 private:
  using Wide = std::conditional_t<is_complex<T>, std::complex<long double>, long double>;

  static Wide widen(T x) {
    if constexpr (is_complex<T>) {
      return {x.real(), x.imag()};
    } else {
      return x;
    }
  }

  static double size_of(T x) { return std::abs(weft::real(x)) + std::abs(weft::imag(x)); }

  Dense<Wide> exact_;
  Dense<double> gauge_;
};

/// Freivalds' check that result = A B - C, for large matrices of whole numbers: both sides times a random
/// vector with no zero in it. All of it is exact in double.
template <class T>
bool is_product_minus(const Dense<T>& result, const Dense<T>& a, const Dense<T>& b, const Dense<T>& c) {
  using Vector = std::vector<std::complex<double>>;
  const auto times = [](const Dense<T>& matrix, const Vector& x) {
    Vector y(static_cast<std::size_t>(matrix.rows));
    for (std::size_t i = 0; i < y.size(); ++i) {
      for (std::size_t j = 0; j < x.size(); ++j) {
        const T value = matrix.values[i * x.size() + j];
        y[i] += std::complex<double>(weft::real(value), weft::imag(value)) * x[j];
      }
    }
    return y;
  };
  std::mt19937 random(7);
  Vector x(static_cast<std::size_t>(c.columns));
  for (auto& value : x) value = static_cast<double>(1 + random() % 10'000);
  Vector expected = times(a, times(b, x));
  const Vector old = times(c, x);
  for (std::size_t i = 0; i < old.size(); ++i) expected[i] -= old[i];
  return times(result, x) == expected;
}

/// Which parts of each element are finite (0), +infinity (1), -infinity (2) or NaN (3).
template <class T>
std::vector<int> kinds_of(const Dense<T>& matrix) {
  std::vector<int> kinds;
  for (const T& value : matrix.values) {
    for (const auto part : {weft::real(value), weft::imag(value)}) {
      kinds.push_back(std::isfinite(part) ? 0 : std::isnan(part) ? 3 : part > 0 ? 1 : 2);
    }
  }
  return kinds;
}

/// alpha A B by the plain loop, in T.
template <class T>
Dense<T> plain_product(T alpha, const Dense<T>& a, const Dense<T>& b) {
  Dense<T> c(a.rows, b.columns);
  for (Index i = 0; i < c.rows; ++i) {
    for (Index j = 0; j < c.columns; ++j) {
      for (Index p = 0; p < a.columns; ++p) c(i, j) += a(i, p) * b(p, j);
      c(i, j) = alpha * c(i, j);
    }
  }
  return c;
}

/// Left, Right and strided, each as a block at an odd offset in a larger matrix.
inline constexpr Placement odd_placements[] = {{true, 1, 3, 1}, {false, 1, 2, 3}, {false, 2, 1, 1}};
inline constexpr Index awkward_sizes[] = {0, 1, 2, 3, 5, 9, 63, 65};

}  // namespace test
