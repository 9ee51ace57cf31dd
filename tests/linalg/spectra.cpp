// Eigenvalues, singular values and fits of least norm, of real matrices.
#include <numbers>

#include "linalg/spectral_cases.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)

TEST_CASE("real eigh meets LAPACK's ratios") { check_eigenvalues<double>(); }
TEST_CASE("real svd meets LAPACK's ratios") { check_singular_values<double>(); }
TEST_CASE("a real fit of least norm is the known one") { check_least_norm<double>(); }

// Large enough for merges by products on a GPU, and for several blocks of reflectors.
TEST_CASE("a second difference has the eigenvalues of a string", "[large]") {
  std::mt19937 random(14);
  const Index n = 330;
  const auto a = tridiagonal<double>(n, [](Index) { return 2.0; }, [](Index) { return -1.0; });
  std::vector<double> expected;
  for (Index k = 1; k <= n; ++k)
    expected.push_back(2 - 2 * std::cos(std::numbers::pi * static_cast<double>(k) / (n + 1)));
  const auto q = random_basis<double>(n, n, random);
  auto rotated = adjoint_times(q, times(a, q));
  for (Index e = 0; e < n * n; ++e)
    rotated(std::min(e / n, e % n), std::max(e / n, e % n)) = rotated(e / n, e % n);
  check_values<double>(check_eigh(rotated, random), expected, 4);
  std::ranges::reverse(expected);
  check_values<double>(check_svd(rotated, random), expected, 4);
}

TEST_CASE("a diagonal matrix keeps its values, however far apart they are") {
  Dense<double> a(4, 4);
  a(0, 0) = 3;
  a(1, 1) = -1e-40;
  a(2, 2) = 1e60;
  const Placed<double> placed("a", a, {});
  CHECK(elements(weft::eigvalsh(placed.strided())) == std::vector<double>{-1e-40, 0, 3, 1e60});
  CHECK(elements(weft::svdvals(placed.strided())) == std::vector<double>{1e60, 3, 1e-40, 0});
}

TEST_CASE("rcond decides which singular values a fit of least norm uses") {
  Dense<double> a(2, 2);
  a(0, 0) = 2;
  a(1, 1) = 0x1p-20;
  const auto fit = [&](const weft::LeastNorm& options) {
    return elements(weft::least_squares(Placed<double>("a", a, {}).strided(),
                                        Placed<double>("b", Dense<double>(2, 1, 1), {}).vector(), options));
  };
  CHECK(fit({}) == std::vector<double>{0.5, 0x1p20});
  CHECK(fit({.rcond = 1e-4}) == std::vector<double>{0.5, 0});
  CHECK_THROWS_WITH(fit({.rcond = -1}), "least_squares: rcond must be finite and not negative");
}
