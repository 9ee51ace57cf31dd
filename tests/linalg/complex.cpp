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
