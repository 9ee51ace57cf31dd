// QR of real matrices, and the fits that must be refused.
#include "linalg/qr_cases.hpp"
#include "weft/array.hpp"
#include "weft/blas.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)

namespace {

std::vector<double> fit(const Dense<double>& a, const Dense<double>& b) {
  const weft::View<double**, weft::LayoutLeft> matrix("design", a.rows, a.columns);
  weft::deep_copy(matrix, Placed<double>("a", a, {}).strided());
  return elements(weft::least_squares(matrix, Placed<double>("b", b, {}).vector()));
}

}  // namespace

TEST_CASE("real QR and least squares meet LAPACK's ratios") { check_qr<double>(); }

TEST_CASE("QR meets the ratios over several blocks", "[slow]") {
  std::mt19937 random(2);
  check_factors(random_matrix<double>(530, 400, random), random);
  check_fit<double>(700, 600, random);
}

TEST_CASE("a fit recovers its coefficients whatever the scales of the columns") {
  Dense<double> a(50, 3);
  Dense<double> b(50, 1);
  for (Index i = 0; i < 50; ++i) {
    const auto t = static_cast<double>(i);
    a(i, 0) = 1e-200;
    a(i, 1) = t;
    a(i, 2) = 1e200 * t * t;
    b(i, 0) = 5 + 3 * t - t * t;
  }
  const auto x = fit(a, b);
  CHECK_THAT(x[0], WithinRel(5e200, 1e-11));
  CHECK_THAT(x[1], WithinRel(3.0, 1e-11));
  CHECK_THAT(x[2], WithinRel(-1e-200, 1e-11));
}

TEST_CASE("a rank-deficient fit throws and names the column") {
  std::mt19937 random(3);
  const Dense<double> b(300, 1, 1);
  const auto spoil = [&](Index n, Index column, const auto& value) {
    auto a = random_matrix<double>(300, n, random);
    for (Index i = 0; i < 300; ++i) a(i, column) = value(a, i);
    return a;
  };
  CHECK_THROWS_WITH(fit(spoil(6, 3, [](auto& a, Index i) { return 0.3 * a(i, 0) - a(i, 2); }), b),
                    "least_squares: column 3 of A \"design\" depends on the columns before it, so the fit is "
                    "rank-deficient");
  CHECK_THROWS_WITH(fit(spoil(280, 270, [](auto& a, Index i) { return a(i, 7); }), b),
                    ContainsSubstring("column 270 of"));
  CHECK_THROWS_WITH(fit(spoil(6, 2, [](auto&, Index) { return 0.0; }), b),
                    ContainsSubstring("column 2 of A \"design\" is zero"));
  CHECK_THROWS_WITH(fit(spoil(6, 4, [](auto&, Index i) { return i == 9 ? NAN : 1.0; }), b),
                    ContainsSubstring("column 4 of A \"design\" is not finite"));
  // A constant, a time stamp and the time since the start: R's diagonal is far above rounding here.
  const auto times = [](auto& a, Index i) {
    a(i, 0) = 1;
    a(i, 1) = 1.7e9 + static_cast<double>(i);
    return static_cast<double>(i);
  };
  CHECK_THROWS_WITH(fit(spoil(3, 2, times), b), ContainsSubstring("column 2 of"));
  CHECK(fit(spoil(6, 3, [&](auto& a, Index i) { return a(i, 0) + 1e-10 * a(i, 3); }), b).size() == 6);
  CHECK_THROWS_WITH(fit(Dense<double>(2, 3), Dense<double>(2, 1)),
                    ContainsSubstring("is 2×3, so column 2 depends"));
  CHECK_THROWS_WITH(fit(Dense<double>(4, 3), b), ContainsSubstring("A \"design\" is 4×3 but b \"\" is 300"));
}

TEST_CASE("expressions, a fit and the BLAS stay in order on one instance with no fence") {
  const auto space = weft::DefaultExecutionSpace::create_instance();
  const weft::View<double**, weft::LayoutLeft> a("a", 3000, 20);
  weft::fence();
  weft::fill_normal(space, a, 1);
  const auto x = weft::least_squares(space, a, weft::sum(space, 2 * a, weft::Axis{1}));
  weft::assign(space, x, x - 2);
  CHECK(weft::blas::nrm2(space, x) < 1e-13);
}
