// The dense solvers on complex matrices, in single precision.
#include "linalg/qr_cases.hpp"
#include "linalg/solver_cases.hpp"
#include "linalg/spectral_cases.hpp"

TEST_CASE("complex QR and least squares meet LAPACK's ratios") { test::check_qr<weft::complex<float>>(); }
TEST_CASE("complex LU and Cholesky meet LAPACK's ratios") {
  test::check_square_solvers<weft::complex<float>>();
}
TEST_CASE("large complex systems are solved in each layout", "[large]") {
  test::check_large_systems<weft::complex<float>>(600);
}
TEST_CASE("complex eigh meets LAPACK's ratios") { test::check_eigenvalues<weft::complex<float>>(); }
TEST_CASE("complex svd meets LAPACK's ratios") { test::check_singular_values<weft::complex<float>>(); }
TEST_CASE("a complex fit of least norm is the known one") { test::check_least_norm<weft::complex<float>>(); }

TEST_CASE("a complex matrix whose parts add up to an overflow is not singular") {
  using Complex = weft::complex<float>;
  const float part = 0.26F * std::numeric_limits<float>::max();
  test::Dense<Complex> a(2, 2, Complex(part, part));
  a(1, 1) = -a(1, 1);
  const test::Placed<Complex> placed("a", a, {});
  CHECK(test::distance(test::dense_of(weft::solve(placed.strided(), placed.strided())),
                       test::identity<Complex>(2)) < 1e-5);
}

TEST_CASE("Cholesky finds a dependent column behind a small pivot") {
  test::Dense<weft::complex<float>> gram(3, 3);
  gram.values = {61, -50, 1, -50, 41, -1, 1, -1, 2};
  CHECK_THROWS_WITH(weft::Cholesky(test::Placed("a", gram, {}).strided()), ContainsSubstring("of column 2 "));
}
