// Level 1 of the BLAS, where the reference test programs do not reach: long vectors, extremes and misuse.
#include "support/instruction_sets.hpp"
#include "support/matrices.hpp"
#include "weft/blas.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)
namespace blas = weft::blas;
using Complex = weft::complex<double>;

TEMPLATE_TEST_CASE("level 1 is exact on long vectors of whole numbers", "", float, Complex) {
  using T = TestType;
  std::mt19937 random(1);
  const Index n = 40'001;
  auto x = whole_matrix<T>(n, 1, random);
  auto y = whole_matrix<T>(n, 1, random);
  x(31'000, 0) = x(39'000, 0) = number<T>(-9, 1);
  const Placed<T> first("x", x, {true, 2, 0, 1});
  const Placed<T> second("y", y, {});
  T plain{};
  T conjugated{};
  double squares = 0;
  double sizes = 0;
  for (Index i = 0; i < n; ++i) {
    plain += x(i, 0) * y(i, 0);
    conjugated += weft::conj(x(i, 0)) * y(i, 0);
    squares += weft::real(weft::conj(x(i, 0)) * x(i, 0));
    sizes += std::abs(weft::real(x(i, 0))) + std::abs(weft::imag(x(i, 0)));
  }
  CHECK(blas::dot(first.vector(), second.vector()) == conjugated);
  CHECK(blas::dotu(first.vector(), second.vector()) == plain);
  CHECK(blas::nrm2(first.vector()) == static_cast<RealOf<T>>(std::sqrt(squares)));
  CHECK(blas::asum(first.vector()) == sizes);
  CHECK(blas::iamax(first.vector()) == 31'000);

  const T s = number<T>(3, -1);
  blas::scal(2, first.vector());
  blas::swap(first.vector(), second.vector());
  blas::rot(first.vector(), second.vector(), 5, s);
  blas::rotm(first.vector(), second.vector(), {1, 2, 0, -1});
  for (Index i = 0; i < n; ++i) {
    const T upper = T{5} * y(i, 0) + s * T{2} * x(i, 0);
    const T lower = T{10} * x(i, 0) - weft::conj(s) * y(i, 0);
    x(i, 0) = upper + T{2} * lower;
    y(i, 0) = -lower;
  }
  CHECK((first.read().values == x.values));
  CHECK((second.read().values == y.values));
  blas::copy(first.vector(), second.vector());
  CHECK((second.read().values == x.values));
}

TEST_CASE("nrm2 overflows and underflows only if its result does") {
  const auto norm = [](const std::vector<double>& values) { return blas::nrm2(view_of(values)); };
  CHECK_THAT(norm({3e200, 4e200}), WithinULP(5e200, 1));
  CHECK_THAT(norm({3e-200, 4e-200}), WithinULP(5e-200, 1));
  CHECK(norm({0x3p-1074, 0x4p-1074}) == 0x5p-1074);
  CHECK(norm({-INFINITY, 1}) == INFINITY);
  CHECK(std::isnan(norm({1e300, NAN})));
  CHECK(norm({}) == 0);
  CHECK(blas::nrm2(view_of<float>({0x3p100F, 0x4p100F})) == 0x5p100F);
}

TEST_CASE("iamax gives the first of the largest from 0") {
  CHECK(blas::iamax(view_of<double>({1, -7, 7})) == 1);
  CHECK(blas::iamax(view_of<double>({0, 0})) == 0);
  CHECK(blas::iamax(view_of<double>({INFINITY, NAN, NAN})) == 1);
  CHECK(blas::iamax(view_of<double>({})) == -1);
}

TEMPLATE_TEST_CASE("iamax finds the first of several equal peaks or NaNs anywhere", "", float, Complex) {
  using T = TestType;
  std::mt19937 random(5);
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<T> values(1 + random() % (trial % 10 == 0 ? 200'000 : 700));
    for (T& value : values) value = number<T>(static_cast<int>(random() % 7) - 3, 0);
    const T peak = trial % 3 == 0 ? not_a_number<T>() : trial % 3 == 1 ? T(-INFINITY) : number<T>(-4, 2);
    std::size_t first = values.size();
    for (int copies = 0; copies < 3; ++copies) {
      const std::size_t place = random() % values.size();
      values[place] = peak;
      first = std::min(first, place);
    }
    const auto x = view_of(values);
    CAPTURE(trial, values.size());
    for_each_instruction_set([&] { CHECK(blas::iamax(x) == static_cast<Index>(first)); });
  }
}

TEST_CASE("dsdot keeps what a sum of floats would lose") {
  CHECK(blas::dsdot(view_of<float>({0x1p20F, 1}), view_of<float>({0x1p20F, 1})) == 0x1p40 + 1);
}

TEST_CASE("rotations zero their second number at any scale") {
  for (const double scale : {1.0, 1e-300, 1e300}) {
    const Complex a = Complex(1, -2) * scale;
    const Complex b = Complex(-2, 4) * scale;
    const auto [c, s, r] = blas::rotg(a, b);
    CHECK_THAT(weft::abs(r), WithinRel(5 * scale, 1e-15));
    CHECK(weft::abs(c * a + s * b - r) < 1e-14 * scale);
    CHECK(weft::abs(c * b - weft::conj(s) * a) < 1e-14 * scale);
    CHECK_THAT(blas::rotg(3 * scale, -4 * scale).r, WithinRel(-5 * scale, 1e-15));

    double d1 = scale;
    double d2 = 4 * scale;
    double x1 = 3;
    const auto h = blas::rotmg(d1, d2, x1, 2.0);
    CHECK_THAT(h.h21 * 3, WithinRel(-h.h22 * 2, 1e-15));
    CHECK_THAT(h.h11 * 3 + h.h12 * 2, WithinRel(x1, 1e-15));
    CHECK_THAT(d1 * x1 * x1, WithinRel(25 * scale, 1e-15));
    CHECK((d1 > 0x1p-24 && d1 < 0x1p24));
  }
}

TEST_CASE("level 1 refuses unequal extents and overlapping outputs") {
  const weft::View<double*> x("x", 4);
  const weft::View<double*> y("y", 3);
  CHECK_THROWS_WITH(blas::dot(x, y), "dot: x \"x\" is 4 but y \"y\" is 3");
  CHECK_THROWS_WITH(blas::copy(x, y), "copy: x \"x\" is 4 but y \"y\" is 3");
  CHECK_THROWS_WITH(blas::rot(x, x, 1, 0), "rot: y \"x\" is written, but overlaps x \"x\"");
  CHECK_THROWS_WITH(blas::swap(weft::subview(x, weft::pair(0, 3)), weft::subview(x, weft::pair(1, 4))),
                    ContainsSubstring("overlaps"));
}
