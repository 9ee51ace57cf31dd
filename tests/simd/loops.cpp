// simd_transform and simd_row_sums on users' shapes and layouts, against plain loops.
#include "support/instruction_sets.hpp"
#include "support/matrices.hpp"
#include "weft/simd.hpp"

using test::Index;

namespace {

struct Blend {
  weft::View<double> weight;

  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V a, V b, V old) const {
    return a * weight() + b * old;
  }
};

struct SquaredDistance {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V sum, V a, V x) const {
    return sum + (a - x) * (a - x);
  }
};

struct CountAndAdd {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V sum, V a) const {
    return sum + a + 10;
  }
};

template <class T>
struct AddTo {
  weft::View<T*> out;

  WEFT_FUNCTION void operator()(Index i, T sum) const { out(i) += sum + T(1); }
};

Index random_extent(std::mt19937& random) {
  return static_cast<Index>(random() % (random() % 4 == 0 ? 5 : 200));
}

}  // namespace

TEST_CASE("simd_transform computes each element once, in any layout") {
  std::mt19937 random(1);
  const Blend blend{weft::View<double>("weight")};
  weft::deep_copy(blend.weight, 3);
  test::for_each_instruction_set([&] {
    for (int trial = 0; trial < 25; ++trial) {
      const Index m = random_extent(random);
      const Index n = random_extent(random);
      const test::Placement common = test::random_placement(random);
      const auto placement = [&] { return trial % 2 == 0 ? common : test::random_placement(random); };
      const auto a = test::whole_matrix<double>(m, n, random);
      const auto b = test::whole_matrix<double>(m, n, random);
      auto expected = test::whole_matrix<double>(m, n, random);
      const test::Placed<double> in_a("a", a, placement());
      const test::Placed<double> in_b("b", b, placement());
      const test::Placed<double> out("out", expected, common);
      weft::simd_transform("blend", blend, out.strided(), in_a.strided(), in_b.strided(), out.strided());
      for (std::size_t e = 0; e < a.values.size(); ++e)
        expected.values[e] = 3 * a.values[e] + b.values[e] * expected.values[e];
      CAPTURE(trial, m, n);
      CHECK((out.read().values == expected.values));
    }
  });
}

TEMPLATE_TEST_CASE("simd_row_sums has each term once, in any layout", "", float, weft::complex<double>) {
  using T = TestType;
  std::mt19937 random(2);
  test::for_each_instruction_set([&] {
    for (int trial = 0; trial < 20; ++trial) {
      const bool long_rows = trial % 5 == 0;  // which are cut into parts
      const Index m = long_rows ? 1 + trial / 2 : random_extent(random);
      const Index n = long_rows ? 30'000 + random_extent(random) : random_extent(random);
      const auto a = test::whole_matrix<T>(m, n, random);
      const auto x = test::whole_matrix<T>(n, 1, random);
      const test::Placed<T> matrix("a", a, test::random_placement(random));
      const test::Placed<T> vector("x", x, test::random_placement(random));
      const weft::View<T*> distances("distances", m);
      const weft::View<T*> totals("totals", m);
      weft::simd_row_sums("distances", SquaredDistance{}, AddTo<T>{distances}, matrix.strided(),
                          vector.vector());
      weft::simd_row_sums("totals", CountAndAdd{}, AddTo<T>{totals}, weft::conjugate(matrix.strided()));
      std::vector<T> expected_distances(static_cast<std::size_t>(m), T(1));
      std::vector<T> expected_totals = expected_distances;
      for (Index i = 0; i < m; ++i) {
        for (Index p = 0; p < n; ++p) {
          expected_distances[static_cast<std::size_t>(i)] += (a(i, p) - x(p, 0)) * (a(i, p) - x(p, 0));
          expected_totals[static_cast<std::size_t>(i)] += weft::conj(a(i, p)) + T(10);
        }
      }
      CAPTURE(trial, m, n);
      CHECK((test::elements(distances) == expected_distances));
      CHECK((test::elements(totals) == expected_totals));
    }
  });
}

TEST_CASE("the vector loops refuse operands that do not fit") {
  const weft::View<double*> all("all", 10);
  const weft::View<double*> other("other", 9);
  const weft::View<double**> matrix("matrix", 3, 4);
  const auto part = [&](Index first) { return weft::subview(all, weft::pair{first, first + 9}); };
  CHECK_THROWS_WITH(
      weft::simd_transform("blend", Blend{}, all, all, other, all),
      ContainsSubstring("simd_transform \"blend\": the input \"other\" is 9 but the output \"all\" is 10"));
  CHECK_THROWS_WITH(weft::simd_transform("blend", Blend{}, part(0), other, other, part(1)),
                    ContainsSubstring("overlaps"));
  CHECK_THROWS_WITH(weft::simd_row_sums("distances", SquaredDistance{}, AddTo<double>{all}, matrix, other),
                    ContainsSubstring("the matrix \"matrix\" is 3×4 but the vector \"other\" is 9"));
}
