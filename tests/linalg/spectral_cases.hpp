// Judges eigh, svd and the fit of least norm by the ratios of LAPACK's tests, and by known spectra.
#pragma once

#include "linalg/kinds.hpp"

namespace test {

template <class T>
void check_values(const std::vector<RealOf<T>>& found, const std::vector<double>& expected, double norm) {
  REQUIRE(found.size() == expected.size());
  CHECK(std::ranges::equal(found, expected, [&](double a, double b) {
    return std::abs(a - b) <= allowed<T>(std::ssize(found), norm);
  }));
}

template <class T>
void check_orthonormal(const Dense<T>& q) {
  CHECK(distance(adjoint_times(q, q), identity<T>(q.columns)) <= allowed<T>(q.rows, 1));
}

template <class T>
std::vector<RealOf<T>> check_eigh(const Dense<T>& a, std::mt19937& random) {
  CAPTURE(a.rows);
  const Placed<T> placed("a", lower_triangle_only(a), random_placement(random));
  const auto [values, vectors] = weft::eigh(placed.strided());
  const auto q = dense_of(vectors);
  auto found = elements(values);
  REQUIRE((q.rows == a.rows && q.columns == a.rows && std::ssize(found) == a.rows));
  CHECK(std::ranges::is_sorted(found));
  CHECK(distance(times(a, q), with_columns_scaled(q, found)) <= allowed<T>(a.rows, norm_of(a)));
  check_orthonormal(q);
  CHECK(elements(weft::eigvalsh(placed.strided())) == found);
  CHECK(placed.read().same_bits(lower_triangle_only(a)));
  return found;
}

template <class T>
std::vector<RealOf<T>> check_svd(const Dense<T>& a, std::mt19937& random) {
  CAPTURE(a.rows, a.columns);
  const Placed<T> placed("a", a, random_placement(random));
  const auto [u, s, vh] = weft::svd(placed.strided());
  const auto left = dense_of(u);
  const auto right = dense_of(vh);
  auto found = elements(s);
  const Index k = std::min(a.rows, a.columns);
  REQUIRE((left.rows == a.rows && left.columns == k && right.rows == k && right.columns == a.columns));
  CHECK((std::ranges::is_sorted(found, std::greater{}) && (k == 0 || !std::signbit(found.back()))));
  CHECK(distance(a, times(with_columns_scaled(left, found), right)) <=
        allowed<T>(std::max(a.rows, a.columns), norm_of(a)));
  check_orthonormal(left);
  check_orthonormal(transposed(right));
  CHECK(elements(weft::svdvals(placed.strided())) == found);
  CHECK(placed.read().same_bits(a));
  return found;
}

// Its diagonal and the two beside it come from functions of the row.
template <class T, class Diagonal, class Beside>
Dense<T> tridiagonal(Index n, const Diagonal& diagonal, const Beside& beside) {
  Dense<T> a(n, n);
  for (Index i = 0; i < n; ++i) {
    a(i, i) = number<T>(diagonal(i), 0);
    if (i > 0) a(i, i - 1) = a(i - 1, i) = number<T>(beside(i), 0);
  }
  return a;
}

// Those on which divide and conquer deflates much, little, or only just.
template <class T>
std::vector<Dense<T>> structured_matrices() {
  const auto constant = [](double value) { return [=](Index /*i*/) { return value; }; };
  const auto wilkinson = [](Index i) { return std::abs(static_cast<double>(i % 21) - 10); };
  const auto glue = [](Index i) { return i % 21 == 0 ? std::sqrt(roundoff<T>) : 1; };
  const auto falling = [](Index i) { return std::pow(0.3, static_cast<double>(i)); };
  return {Dense<T>(9, 9),
          identity<T>(40),
          Dense<T>(50, 50, T{1}),
          tridiagonal<T>(75, constant(2), constant(-1)),
          tridiagonal<T>(65, constant(0), constant(1)),
          tridiagonal<T>(40, constant(1), constant(20 * roundoff<T>)),
          tridiagonal<T>(84, wilkinson, glue),
          tridiagonal<T>(60, falling, falling)};
}

template <class T>
void check_eigenvalues() {
  std::mt19937 random(5);
  const auto check_known = [&](std::vector<double> values) {
    for (double& value : values) value *= random() % 3 == 0 ? -1 : 1;
    const double norm = values.empty() ? 0 : std::abs(values[0]);
    std::ranges::sort(values);
    check_values<T>(check_eigh(with_eigenvalues<T>(values, random), random), values, norm);
  };
  for (const Index n : {0, 1, 2, 3, 32, 33, 34, 150}) check_known(spectrum(Spectrum::even, n, 0.01));
  for (const Spectrum kind : spectra) {
    for (const double norm : extreme_norms<T>()) {
      CAPTURE(kind, norm);
      check_known(spectrum(kind, 20 + static_cast<Index>(random() % 40), roundoff<T>, norm));
    }
  }
  for (const Dense<T>& a : structured_matrices<T>()) check_eigh(a, random);
}

template <class T>
void check_singular_values() {
  std::mt19937 random(6);
  const auto check_known = [&](Index m, Index n, Spectrum kind, double norm) {
    CAPTURE(kind, norm);
    const auto values = spectrum(kind, std::min(m, n), roundoff<T>, norm);
    check_values<T>(check_svd(with_singular_values<T>(m, n, values, random), random), values, norm);
  };
  for (const auto& [m, n] :
       {weft::pair(0, 0), {0, 3}, {4, 0}, {1, 1}, {1, 6}, {6, 1}, {2, 2}, {33, 32}, {150, 140}, {45, 300}})
    check_known(m, n, Spectrum::even, 1);
  for (const Spectrum kind : spectra) {
    for (const double norm : extreme_norms<T>()) {
      const auto m = 10 + static_cast<Index>(random() % 50);
      check_known(m, 10 + static_cast<Index>(random() % 50), kind, norm);
    }
  }
  for (Dense<T> a : structured_matrices<T>()) {
    check_svd(a, random);
    for (Index i = 1; i < a.rows; ++i) a(i, i - 1) = 0;
    check_svd(a, random);
  }
}

// With A = U S Vᴴ and b = A V w plus a part that U does not reach, the fit is V w.
template <class T>
void check_least_norm() {
  std::mt19937 random(7);
  for (const auto& [m, n, rank] :
       {std::array<Index, 3>{30, 50, 30}, {50, 30, 11}, {20, 45, 6}, {25, 25, 24}, {4, 3, 0}, {0, 3, 0}}) {
    for (const double norm : extreme_norms<T>()) {
      CAPTURE(m, n, rank, norm);
      const auto u = random_basis<T>(m, std::min(rank + 1, m), random);
      const auto v = random_basis<T>(n, u.columns, random);
      auto values = spectrum(Spectrum::even, rank, 0.5, norm);
      values.resize(static_cast<std::size_t>(u.columns));
      const auto a = times(with_columns_scaled(u, values), conjugated(transposed(v)));
      auto w = random_matrix<T>(u.columns, 3, random);
      if (rank < m) values.back() = norm;
      const auto b = times(with_columns_scaled(u, values), w);
      for (Index j = 0; j < 3 && rank < m; ++j) w(rank, j) = 0;
      const auto x =
          weft::least_squares(Placed<T>("a", a, random_placement(random)).strided(),
                              Placed<T>("b", b, random_placement(random)).strided(), weft::LeastNorm{});
      CHECK(distance(dense_of(x), times(v, w)) <= allowed<T>(n, norm_of(w)));
    }
  }
}

}  // namespace test
