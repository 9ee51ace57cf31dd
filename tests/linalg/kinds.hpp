// The kinds of matrices of LAPACK's tests, and the measures of its ratios, whose threshold is 30.
#pragma once

#include "blas/reference.hpp"
#include "weft/linalg.hpp"

namespace test {

template <class V>
Dense<typename V::non_const_value_type> dense_of(const V& view) {
  const auto host = to_host(view);
  Dense<typename V::non_const_value_type> matrix(host.extent_int(0), host.extent_int(1));
  for (Index e = 0; e < matrix.rows * matrix.columns; ++e)
    matrix(e / matrix.columns, e % matrix.columns) = host(e / matrix.columns, e % matrix.columns);
  return matrix;
}

/// The largest column sum of |a - b|, which is NaN if any element is.
template <class T>
double distance(const Dense<T>& a, const Dense<T>& b) {
  double most = 0;
  for (Index j = 0; j < a.columns; ++j) {
    double sum = 0;
    for (Index i = 0; i < a.rows; ++i) sum += weft::abs(a(i, j) - b(i, j));
    most = sum > most || std::isnan(sum) ? sum : most;
  }
  return most;
}

template <class T>
double norm_of(const Dense<T>& a) {
  return distance(a, Dense<T>(a.rows, a.columns));
}

template <class T>
Dense<T> adjoint_times(const Dense<T>& a, const Dense<T>& b) {
  return plain_product(T{1}, conjugated(transposed(a)), b);
}

/// LAPACK's ε is the unit roundoff.
template <class T>
inline constexpr double roundoff = std::numeric_limits<RealOf<T>>::epsilon() / 2;

/// What an error in a matrix of this size and norm may be.
template <class T>
double allowed(Index size, double norm) {
  return 30 * static_cast<double>(std::max<Index>(size, 1)) * roundoff<T> * norm;
}

template <class T>
Dense<T> identity(Index n) {
  Dense<T> matrix(n, n);
  for (Index i = 0; i < n; ++i) matrix(i, i) = 1;
  return matrix;
}

template <class T>
Dense<T> times(const Dense<T>& a, const Dense<T>& b) {
  return plain_product(T{1}, a, b);
}

template <class T, class Factors>
Dense<T> with_columns_scaled(Dense<T> a, const Factors& factors) {
  for (Index e = 0; e < a.rows * a.columns; ++e)
    a(e / a.columns, e % a.columns) *=
        static_cast<RealOf<T>>(factors[static_cast<std::size_t>(e % a.columns)]);
  return a;
}

/// Orthonormal columns, by Gram and Schmidt's method twice over.
template <class T>
Dense<T> random_basis(Index rows, Index columns, std::mt19937& random) {
  Dense<T> q = random_matrix<T>(columns, rows, random);
  const auto dot = [&](Index j, Index k) {
    T sum{};
    for (Index i = 0; i < rows; ++i) sum += weft::conj(q(j, i)) * q(k, i);
    return sum;
  };
  for (Index k = 0; k < columns; ++k) {
    for (Index pass = 0; pass < 2 * k; ++pass) {
      const T weight = dot(pass % k, k);
      for (Index i = 0; i < rows; ++i) q(k, i) -= weight * q(pass % k, i);
    }
    const RealOf<T> length = std::sqrt(weft::real(dot(k, k)));
    for (Index i = 0; i < rows; ++i) q(k, i) /= length;
  }
  return transposed(q);
}

enum class Spectrum { even, graded, one_large, one_small, clusters, half_zero };
inline constexpr Spectrum spectra[] = {Spectrum::even,      Spectrum::graded,   Spectrum::one_large,
                                       Spectrum::one_small, Spectrum::clusters, Spectrum::half_zero};

/// Values that fall from `largest` to about `least` times that.
inline std::vector<double> spectrum(Spectrum kind, Index n, double least, double largest = 1) {
  std::vector<double> values;
  for (Index i = 0; i < n; ++i) {
    const double t = n > 1 ? static_cast<double>(i) / static_cast<double>(n - 1) : 0;
    const double of_kind[] = {1 - t * (1 - least),
                              std::pow(least, t),
                              i == 0 ? 1 : least,
                              t < 1 ? 1 : least,
                              (1 - std::floor(3 * t) / 4) * (1 - 8 * t * least),
                              t <= 0.5 ? 1 - t : 0};
    values.push_back(largest * of_kind[static_cast<int>(kind)]);
  }
  return values;
}

template <class T>
Dense<T> with_singular_values(Index m, Index n, const std::vector<double>& values, std::mt19937& random) {
  const Dense<T> left = with_columns_scaled(random_basis<T>(m, std::min(m, n), random), values);
  return times(left, transposed(random_basis<T>(n, std::min(m, n), random)));
}

template <class T>
Dense<T> with_eigenvalues(const std::vector<double>& values, std::mt19937& random) {
  const Index n = std::ssize(values);
  const Dense<T> q = random_basis<T>(n, n, random);
  Dense<T> a = times(with_columns_scaled(q, values), conjugated(transposed(q)));
  for (Index i = 0; i < n; ++i) {
    for (Index j = i; j < n; ++j) a(i, j) = i == j ? T{weft::real(a(i, i))} : weft::conj(a(j, i));
  }
  return a;
}

/// With NaN wherever a routine for Hermitian matrices must not look.
template <class T>
Dense<T> lower_triangle_only(Dense<T> a) {
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = i + 1; j < a.rows; ++j) a(i, j) = not_a_number<T>();
    a(i, i) = number<T>(weft::real(a(i, i)), std::nan(""));
  }
  return a;
}

/// Norms near underflow, of 1, and near overflow.
template <class T>
std::array<double, 3> extreme_norms() {
  const double tiny = std::numeric_limits<RealOf<T>>::min() / roundoff<T> * 4;
  return {tiny, 1, 1 / tiny};
}

}  // namespace test
