// gemv and axpy on every element type.
#include <array>

#include "blas/reference.hpp"
#include "support/instruction_sets.hpp"
#include "weft/blas.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)

namespace {

template <class T>
Dense<T> run_gemv(T alpha, const Placed<T>& a, const Placed<T>& x, T beta, const Placed<T>& y) {
  a.visit([&](const auto& matrix) { weft::blas::gemv(alpha, matrix, x.vector(), beta, y.vector()); });
  return y.read();
}

}  // namespace

TEMPLATE_TEST_CASE("gemv is within 16 epsilon at awkward sizes in every layout", "", float, double,
                   weft::complex<float>, weft::complex<double>) {
  using T = TestType;
  std::mt19937 random(1);
  const T alpha = number<T>(0.7, -0.9);
  const T beta = number<T>(1.3, -1.1);
  for (int pair = 0; pair < 64; ++pair) {
    const Index m = awkward_sizes[pair % 8];
    const Index k = awkward_sizes[pair / 8];
    const auto a = random_matrix<T>(m, k, random);
    const auto x = random_matrix<T>(k, 1, random);
    const auto y = random_matrix<T>(m, 1, random);
    const Reference reference(alpha, a, x, beta, y);
    for (int layouts = 0; layouts < 12; ++layouts) {
      CAPTURE(m, k, layouts);
      const Placed<T> matrix("a", a, odd_placements[layouts % 3]);
      const Placed<T> vector("x", x, odd_placements[layouts / 3 % 2]);
      for_each_instruction_set([&] {
        REQUIRE(reference.error_of(
                    run_gemv(alpha, matrix, vector, beta, {"y", y, odd_placements[layouts / 6]})) <= 16);
      });
    }
  }
}

TEMPLATE_TEST_CASE("gemv matches a reference on random shapes and placements of a conjugate", "", float,
                   double, weft::complex<float>, weft::complex<double>) {
  using T = TestType;
  std::mt19937 random(2);
  for (int trial = 0; trial < 60; ++trial) {
    const Index unit = trial % 2 == 0 ? 1 : 4;
    const Index m = static_cast<Index>(1 + random() % 40) * unit;
    const Index k = static_cast<Index>(1 + random() % 60) * unit;
    const auto a = random_matrix<T>(m, k, random);
    const auto x = random_matrix<T>(k, 1, random);
    const auto y = random_matrix<T>(m, 1, random);
    const Reference reference(T{2}, a, x, T{-1}, y);
    const Placed<T> matrix("a", conjugated(a), random_placement(random));
    const Placed<T> vector("x", x, random_placement(random));
    CAPTURE(trial, m, k);
    for_each_instruction_set([&] {
      const Placed<T> out("y", y, {});
      weft::blas::gemv(T{2}, weft::conjugate(matrix.strided()), vector.vector(), T{-1}, out.vector());
      REQUIRE(reference.error_of(out.read()) <= 16);
    });
  }
}

TEMPLATE_TEST_CASE("gemv is exact on square and thin matrices of whole numbers", "[large]", float, double,
                   weft::complex<float>, weft::complex<double>) {
  using T = TestType;
  std::mt19937 random(3);
  constexpr std::array<Index, 2> shapes[] = {{1100, 1304}, {70'000, 16}, {16, 70'000},
                                             {3, 100'003}, {1, 40'000},  {5001, 2}};
  for (const auto& shape : shapes) {
    const auto a = whole_matrix<T>(shape[0], shape[1], random);
    const auto x = whole_matrix<T>(shape[1], 1, random);
    const auto y = whole_matrix<T>(shape[0], 1, random);
    for (const Placement placement :
         {Placement{true}, Placement{false}, odd_placements[0], odd_placements[2]}) {
      CAPTURE(shape, placement.left, placement.step, placement.offset);
      const Placed<T> matrix("a", a, placement);
      for_each_instruction_set([&] {
        REQUIRE(is_product_minus(run_gemv<T>(1, matrix, {"x", x, {}}, -1, {"y", y, {}}), a, x, y));
      });
    }
  }
}

TEMPLATE_TEST_CASE("gemv reads nothing that a zero factor multiplies and keeps infinities", "", float, double,
                   weft::complex<float>, weft::complex<double>) {
  using T = TestType;
  std::mt19937 random(4);
  auto a = whole_matrix<T>(21, 37, random);
  const auto x = whole_matrix<T>(37, 1, random);
  const Dense<T> bad(21, 1, not_a_number<T>());
  const Placed<T> vector("x", x, {});
  const bool left = GENERATE(true, false);
  CHECK(run_gemv<T>(2, {"a", a, {left}}, vector, 0, {"y", bad, {}}).values ==
        plain_product(T{2}, a, x).values);
  const Placed<T> bad_a("a", Dense<T>(21, 37, not_a_number<T>()), {left});
  CHECK(run_gemv<T>(0, bad_a, vector, 3, {"y", Dense<T>(21, 1, T{2}), {}}).values ==
        Dense<T>(21, 1, T{6}).values);
  for (Index i = 0; i < 21; i += 2) a(i, 36 - i) = std::numeric_limits<RealOf<T>>::infinity();
  for_each_instruction_set([&] {
    CHECK(kinds_of(run_gemv<T>(1, {"a", a, {left}}, vector, 0, {"y", bad, {}})) ==
          kinds_of(plain_product(T{1}, a, x)));
  });
}

TEMPLATE_TEST_CASE("axpy adds vectors and matrices in any two placements", "", float, double,
                   weft::complex<float>, weft::complex<double>) {
  using T = TestType;
  std::mt19937 random(5);
  const T alpha = number<T>(3, -2);
  for (int trial = 0; trial < 120; ++trial) {
    const bool vectors = trial % 2 == 0;
    const Index m =
        trial < 16 ? awkward_sizes[trial / 2] : static_cast<Index>(random() % (vectors ? 40'000 : 200));
    const Index n = vectors ? 1 : static_cast<Index>(random() % 150);
    const auto x = whole_matrix<T>(m, n, random);
    auto y = whole_matrix<T>(m, n, random);
    const Placed<T> from("x", x, trial % 3 == 0 ? Placement{} : random_placement(random));
    const Placed<T> to("y", y, trial % 3 == 0 ? Placement{} : random_placement(random));
    CAPTURE(trial, m, n);
    for_each_instruction_set([&] {
      if (vectors) {
        weft::blas::axpy(alpha, from.vector(), to.vector());
      } else {
        from.visit(
            [&](const auto& in) { to.visit([&](const auto& out) { weft::blas::axpy(alpha, in, out); }); });
      }
      for (std::size_t e = 0; e < y.values.size(); ++e) y.values[e] += alpha * x.values[e];
      REQUIRE((to.read().values == y.values));
    });
  }
}

TEST_CASE("axpy may add a vector to itself and does not read x when alpha is zero") {
  const auto y = view_of<double>({1, 2, 3});
  weft::blas::axpy(2, y, y);
  weft::blas::axpy(0, view_of<double>({NAN, NAN, NAN}), y);
  CHECK(elements(y) == std::vector<double>{3, 6, 9});
}
