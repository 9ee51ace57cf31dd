// Lazy expressions: their values, shapes, types and lifetimes, and assignment.
#include "support/matrices.hpp"
#include "weft/array.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)
using weft::Axis;
using Doubles = std::vector<double>;

namespace {

struct Square {
  WEFT_FUNCTION Index operator()(Index i) const { return i * i; }
};

struct Blend {
  double weight;
  WEFT_FUNCTION double operator()(double a, double b, double c) const { return weight * a + b * c; }
};

template <class A>
auto values(const A& array) {
  return weft::to_vector(array);
}

template <class T, class A>
constexpr bool holds(const A& /*array*/) {
  return std::is_same_v<typename A::value_type, T>;
}

}  // namespace

TEST_CASE("a map is a whole program, and takes a lambda or a functor") {
  CHECK(weft::to_vector(weft::map(4, Square{})) == std::vector<Index>{0, 1, 4, 9});
  const auto halved = WEFT_LAMBDA(Index i) { return 0.5 * static_cast<double>(i); };
  CHECK(weft::to_vector(weft::map(3, halved) + 1) == Doubles{1, 1.5, 2});
  CHECK(weft::to_vector(weft::map(0, Square{})).empty());
  const auto a = view_of<double>({1, 2});
  CHECK(values(weft::map(Blend{10}, a, a + 1, 3)) == Doubles{16, 29});
  CHECK_THROWS_WITH(weft::map(-1, Square{}), ContainsSubstring("negative"));
}

TEST_CASE("operators and functions act on each element") {
  const auto a = view_of<double>({1, 4, -9});
  const auto b = view_of<double>({2, 4, NAN});
  const auto n = view_of<int>({7, -1, 2});
  CHECK(values(-a * 2 + 8 / a - weft::sqrt(weft::abs(a))) == Doubles{5, -8, 18 - 8.0 / 9 - 3});
  CHECK(values(weft::where(a < b || a == -9, weft::pow(a, 2), 0)) == Doubles{1, 0, 81});
  CHECK(values(weft::equal(a, b)) == std::vector{false, true, false});
  CHECK(values(weft::not_equal(a, b) & !weft::isnan(b) & (a >= 1) & (a <= 1)) ==
        std::vector{true, false, false});
  CHECK(values(weft::maximum(a, 0) + weft::minimum(2, a)) == Doubles{2, 6, -9});
  CHECK(std::isnan(values(weft::minimum(a, b))[2]));
  CHECK(values(n / 2 + n % 2) == Doubles{4.5, -1.5, 1});
  CHECK(values(n > 1U) == std::vector{true, false, true});
  CHECK(values(weft::imag(weft::conj(a * weft::complex<double>(0, 1)))) == Doubles{-1, -4, 9});
  CHECK(values(weft::astype<int>(a / 2)) == std::vector{0, 2, -4});
  CHECK((a == a && a != b));  // NOLINT(misc-redundant-expression): on two views these compare identity

  const weft::View<float*> f;
  CHECK((holds<float>(f * 0.5) && holds<float>(weft::where(f > 0, 1.0, f)) && holds<double>(n * 0.5)));
}

TEST_CASE("a fused assignment is right for any placements of its operands") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const auto m = static_cast<Index>(random() % 120);
    const auto n = static_cast<Index>(random() % 120);
    const auto place = [&] { return trial % 4 < 2 ? Placement{trial % 2 == 0} : random_placement(random); };
    const auto a = whole_matrix<double>(m, n, random);
    const auto b = whole_matrix<double>(trial % 5 == 0 ? 1 : m, trial % 7 == 0 ? 1 : n, random);
    Dense<double> expected(m, n);
    const Placed<double> out("out", expected, place());
    weft::assign(out.strided(), 1 + 2 * Placed<double>("a", a, place()).strided() *
                                        Placed<double>("b", b, place()).strided());
    for (Index e = 0; e < m * n; ++e)
      expected(e / n, e % n) = 1 + 2 * a(e / n, e % n) * b(e / n % b.rows, e % n % b.columns);
    CAPTURE(trial, m, n);
    REQUIRE((out.read().values == expected.values));
  }
}

TEST_CASE("shapes broadcast by NumPy's rules") {
  const auto column = weft::expand_dims(view_of<double>({1, 2}), Axis{1});
  const auto outer = weft::eval(column * view_of<double>({3, 4, 5}));
  CHECK(elements(weft::subview(outer, 1, weft::ALL)) == Doubles{6, 8, 10});
  const weft::View<double***> cube("cube", 4, 2, 3);
  weft::assign(cube, outer + weft::map(3, Square{}) + weft::ones());
  CHECK(elements(weft::subview(cube, 3, 0, weft::ALL)) == Doubles{4, 6, 10});
  CHECK(element(weft::eval(weft::ones() * 3)) == 3);
  CHECK((weft::zeros(0, 1) + weft::zeros(5)).size() == 0);
}

TEST_CASE("a mismatch of shapes names both") {
  const weft::View<double**> a("a", 3, 4);
  const weft::View<double*> b("b", 3);
  CHECK_THROWS_WITH(a + b, "operator+: the shapes do not broadcast: View \"a\" is 3×4 and View \"b\" is 3");
  CHECK_THROWS_WITH(weft::assign(a, b * 2), "assign: target \"a\" is 3×4 but an expression is 3");
  CHECK_THROWS_WITH(weft::assign(weft::subview(b, weft::pair(0, 1)), b),
                    "assign: target \"b\" is 1 but View \"b\" is 3");
  CHECK_THROWS_WITH(weft::expand_dims(b, Axis{2}), "expand_dims: there is no axis 2 at rank 2");
  CHECK_THROWS_WITH(weft::assign(b, weft::View<double>()), ContainsSubstring("refers to no memory"));
}

TEST_CASE("an assignment reads an overlapping source first") {
  const Index n = 20'000;
  const auto v = weft::linspace(0, n - 1, n);
  weft::subview(v, weft::pair(Index{1}, n)) += weft::subview(v, weft::pair(Index{0}, n - 1));
  Doubles expected(n);
  for (std::size_t i = 1; i < expected.size(); ++i) expected[i] = 2 * static_cast<double>(i) - 1;
  CHECK((elements(v) == expected));

  const auto all = view_of<double>({1, 2, 3, 4});
  const weft::View<double**, weft::LayoutRight> square(all.data(), 2, 2);
  square += weft::transpose(square);
  CHECK(elements(all) == Doubles{2, 5, 5, 8});
  all -= weft::subview(all, 0);
  all *= all;
  all /= 9;
  all += 1;
  CHECK(elements(all) == Doubles{1, 2, 2, 5});
}

TEST_CASE("a stored expression keeps its operands alive and reads them late") {
  auto a = view_of<double>({1, 2});
  const auto stored = a * view_of<double>({10, 100}) + 1;
  CHECK(a.use_count() == 2);
  a += 1;
  a = {};
  const auto reuses_freed_memory = view_of<double>({-1, -1});
  CHECK(values(stored + 0 * reuses_freed_memory) == Doubles{21, 301});
}

TEST_CASE("new arrays have the values that they are named for") {
  CHECK(elements(weft::zeros<int>(2)) == std::vector{0, 0});
  CHECK(elements(weft::ones<float, weft::HostSpace>(2)) == std::vector{1.0F, 1.0F});
  CHECK(elements(weft::linspace(-1, 1, 5)) == Doubles{-1, -0.5, 0, 0.5, 1});
  CHECK(elements(weft::linspace(0.1, 0.3, 50)).back() == 0.3);
  CHECK(elements(weft::linspace(2, 3, 1)) == Doubles{2});
  CHECK(to_host(weft::rand(weft::Seed{7}, 2, 3))(1, 1) == weft::Random(7, 4, -1).uniform());
}
