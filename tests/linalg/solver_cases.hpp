// Judges LU and Cholesky by the ratios of LAPACK's tests.
#pragma once

#include "linalg/kinds.hpp"

namespace test {

template <class T>
void check_solution(const Dense<T>& a, const Dense<T>& x, const Dense<T>& b) {
  CHECK(distance(times(a, x), b) <= allowed<T>(a.rows, norm_of(a) * norm_of(x)));
}

// The solves, the inverse and the estimate of the condition number.
template <class T, class Solver>
void check_solves(const Dense<T>& a, const Solver& solver, std::mt19937& random) {
  const Index n = a.rows;
  for (const Index sides : {0, 1, 7}) {
    const auto b = times(a, random_matrix<T>(n, sides, random));
    const Placed<T> placed("b", b, random_placement(random));
    check_solution(a, dense_of(solver.solve(placed.strided())), b);
    REQUIRE(placed.read().same_bits(b));
    if (sides == 1) {
      solver.solve_in_place(placed.vector());
    } else {
      solver.solve_in_place(placed.strided());
    }
    check_solution(a, placed.read(), b);
  }
  const auto inverse = dense_of(solver.inverse());
  check_solution(a, inverse, identity<T>(n));
  const double estimate = n == 0 ? solver.rcond() : solver.rcond() * (norm_of(a) * norm_of(inverse));
  CHECK((estimate > 0.5 && estimate < 30));
}

template <class T>
void check_lu(const Dense<T>& a, std::mt19937& random) {
  CAPTURE(a.rows);
  const Placed<T> placed("a", a, random_placement(random));
  const weft::LU copied(placed.strided());
  REQUIRE(placed.read().same_bits(a));
  for (const auto& lu : {copied, weft::lu_in_place(placed.strided())}) {
    Dense<T> permuted = a;
    for (Index k = 0; const Index pivot : elements(lu.pivots())) {
      REQUIRE((pivot >= k && pivot < a.rows));
      for (Index j = 0; j < a.rows; ++j) std::swap(permuted(k, j), permuted(pivot, j));
      ++k;
    }
    const auto l = dense_of(lu.l());
    CHECK(distance(permuted, times(l, dense_of(lu.u()))) <= allowed<T>(a.rows, norm_of(a)));
    CHECK(std::ranges::all_of(l.values, [](T x) { return weft::abs(x) <= (is_complex<T> ? 1.415 : 1); }));
    check_solves(a, lu, random);
    const auto b = adjoint_times(a, random_matrix<T>(a.rows, 3, random));
    check_solution(conjugated(transposed(a)), dense_of(lu.solve_adjoint(Placed<T>("b", b, {}).strided())), b);
    if (lu.factors().data() == placed.strided().data())
      CHECK(placed.read().same_bits(dense_of(lu.factors())));
  }
}

template <class T>
void check_cholesky(const Dense<T>& a, std::mt19937& random) {
  CAPTURE(a.rows);
  const Placed<T> placed("a", lower_triangle_only(a), random_placement(random));
  const weft::Cholesky copied(placed.strided());
  REQUIRE(placed.read().same_bits(lower_triangle_only(a)));
  for (const auto& cholesky : {copied, weft::cholesky_in_place(placed.strided())}) {
    const auto l = dense_of(cholesky.l());
    CHECK(distance(a, times(l, conjugated(transposed(l)))) <= allowed<T>(a.rows, norm_of(a)));
    check_solves(a, cholesky, random);
  }
  const auto left = placed.read();
  CHECK(std::ranges::count_if(left.values, [](T x) { return std::isnan(weft::real(x)); }) ==
        a.rows * (a.rows - 1) / 2);
}

// The determinant's size is the product of the singular values.
template <class T>
void check_determinants(std::mt19937& random) {
  for (const double norm : extreme_norms<T>()) {
    const auto values = spectrum(Spectrum::graded, 40, 0.01, norm);
    const double expected = 40 * std::log(norm) + 20 * std::log(0.01);
    const Placed<T> general("a", with_singular_values<T>(40, 40, values, random), {});
    const Placed<T> definite("a", with_eigenvalues<T>(values, random), {false});
    const auto positive = weft::Cholesky(definite.strided()).slogdet();
    const double tolerance = allowed<T>(100, 1) + 4 * roundoff<T> * std::abs(expected);
    CHECK(std::abs(weft::slogdet(general.strided()).logabsdet - expected) <= tolerance);
    CHECK((std::abs(positive.logabsdet - expected) <= tolerance && positive.sign == T{1}));
  }
  // A cycle of three rows, whose product would overflow on the way, and then one more interchange.
  const RealOf<T> huge = std::ldexp(RealOf<T>{1}, std::numeric_limits<RealOf<T>>::max_exponent - 8);
  Dense<T> a(3, 3);
  a(1, 0) = huge;
  a(2, 1) = number<T>(3, 4) * RealOf<T>{1024};
  a(0, 2) = 1 / huge;
  CHECK(weft::det(Placed<T>("a", a, {}).strided()) == a(2, 1));
  std::swap(a(1, 0), a(0, 0));
  std::swap(a(0, 2), a(1, 2));
  CHECK(weft::det(Placed<T>("a", a, {}).strided()) == -a(2, 1));
}

template <class T>
Dense<T> dominant(Index n, std::mt19937& random) {
  Dense<T> a = random_matrix<T>(n, n, random);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j <= i; ++j)
      a(j, i) = i == j ? number<T>(static_cast<double>(n), 0) : weft::conj(a(i, j));
  }
  return a;
}

// Enough rows for several panels and for look-ahead, for a GPU's leaf to need several blocks, and for a tall
// one not to fit in its registers.
template <class T>
void check_large_systems(Index n) {
  std::mt19937 random(8);
  const auto check = [&](const Dense<T>& a, const auto& factor) {
    const auto b = times(a, random_matrix<T>(a.columns, 3, random));
    for (const bool left : {true, false}) {
      const Placed<T> placed("a", a, {left});
      const auto x = dense_of(factor(placed.strided()).solve(Placed<T>("b", b, {}).strided()));
      CHECK(distance(times(a, x), b) <= allowed<T>(a.columns, norm_of(a) * norm_of(x)));
    }
  };
  check(random_matrix<T>(n, n, random), [](const auto& a) { return weft::lu_in_place(a); });
  check(dominant<T>(n, random), [](const auto& a) { return weft::cholesky_in_place(a); });
  check(random_matrix<T>(n, n, random), [](const auto& a) { return weft::qr_in_place(a); });
  check(random_matrix<T>(40'000, 19, random), [](const auto& a) { return weft::qr_in_place(a); });
}

template <class T>
void check_square_solvers() {
  std::mt19937 random(4);
  for (const Index n : {0, 1, 2, 3, 17, 33, 70, 141}) {
    check_lu(random_matrix<T>(n, n, random), random);
    check_cholesky(with_eigenvalues<T>(spectrum(Spectrum::even, n, 0.1), random), random);
  }
  for (const Spectrum kind : {Spectrum::graded, Spectrum::one_large, Spectrum::one_small}) {
    CAPTURE(kind);
    const auto values = spectrum(kind, 37, 1000 * roundoff<T>);
    check_lu(with_singular_values<T>(37, 37, values, random), random);
    check_cholesky(with_eigenvalues<T>(values, random), random);
  }
  for (const double norm : extreme_norms<T>()) {
    CAPTURE(norm);
    const auto values = spectrum(Spectrum::graded, 37, 0.1, norm);
    check_lu(with_singular_values<T>(37, 37, values, random), random);
    check_cholesky(with_eigenvalues<T>(values, random), random);
  }
  check_determinants<T>(random);
}

}  // namespace test
