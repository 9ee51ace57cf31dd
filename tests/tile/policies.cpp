// Tile kernels with narrow operands, with split-K, and with the BLAS's own last step.
#include "support/child.hpp"
#include "support/instruction_sets.hpp"
#include "support/matrices.hpp"

using test::Index;

namespace {

template <class T>
using Strided = weft::View<T**, weft::LayoutStride>;

// c = a b + i - j
template <class Operand, class Result>
struct Shifted {
  Strided<Operand> a, b;
  Strided<Result> c;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    tile.add_product(a, b);
    tile.store(
        c, [](Index i, Index j, auto sum) { return sum + static_cast<test::RealOf<decltype(sum)>>(i - j); });
  }
};

// c = 2 (a b + a b) - c
struct Twice {
  Strided<double> a, b, c;
  int visits = 1;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    tile.add_product(a, b);
    tile.add_product(a, b);
    for (int visit = 0; visit < visits; ++visit) tile.store(c, 2, -1);
  }
};

template <class T>
Strided<T> filled(const char* label, Index rows, Index columns, bool left, const auto& value) {
  const Strided<T> matrix(label, weft::LayoutStride(rows, left ? 1 : columns, columns, left ? rows : 1));
  const auto host = weft::create_mirror_view(matrix);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) host(i, j) = value(i, j);
  }
  weft::deep_copy(matrix, host);
  return matrix;
}

// Sums of products of these are exact in the type of the sums, but overflow or round in the operands'.
template <class Operand>
Operand wide_number(Index i, Index j) {
  const auto whole = static_cast<double>((i * 37 + j * 101) % 201 - 100);
  if constexpr (std::is_integral_v<Operand>) return static_cast<Operand>(whole);
  return test::number<Operand>(whole * 4099, static_cast<double>(i % 5 - j % 3) * 4099);
}

template <class Sum, class Operand, class... Properties>
void check_shifted(Index m, Index n, Index k, bool left) {
  CAPTURE(m, n, k, left);
  const auto number = wide_number<Operand>;
  const Shifted<Operand, Sum> kernel{filled<Operand>("a", m, k, left, number),
                                     filled<Operand>("b", k, n, n % 2 == 0, number),
                                     filled<Sum>("c", m, n, left, [](Index, Index) { return Sum{}; })};
  weft::parallel_for(weft::TilePolicy<Sum, weft::Operands<Operand>, Properties...>(m, n, k), kernel);
  const auto c = test::to_host(kernel.c);
  Index wrong = 0;
  for (Index e = 0; e < m * n; ++e) {
    const Index shift = e / n - e % n;
    Sum expected = static_cast<test::RealOf<Sum>>(shift);
    for (Index p = 0; p < k; ++p)
      expected += static_cast<Sum>(number(e / n, p)) * static_cast<Sum>(number(p, e % n));
    wrong += c(e / n, e % n) == expected ? 0 : 1;
  }
  CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("narrow operands are summed in the wider type") {
  test::for_each_instruction_set([] {
    for (const bool left : {true, false}) {
      check_shifted<double, float>(70, 45 + int{left}, 300, left);
      check_shifted<int, std::int8_t>(33, 64 + int{left}, 48, left);
      check_shifted<weft::complex<double>, weft::complex<float>>(21, 10 + int{left}, 150, left);
    }
  });
}

TEST_CASE("split-K gives each element its whole sum, once") {
  check_shifted<double, float, weft::SplitK, weft::LayoutRight>(5, 18, 9001, false);
  check_shifted<double, float, weft::SplitK, weft::LayoutRight>(40, 3, 20, true);
}

TEST_CASE("store scales the sums and the result") {
  const auto [m, n, k] =
      GENERATE(table<Index, Index, Index>({{3, 2, 1}, {96, 70, 90}, {9, 11, 5000}, {130, 7, 0}}));
  const auto small = [](Index i, Index j) { return static_cast<double>((i + 2 * j) % 5 - 2); };
  const Twice kernel{filled<double>("a", m, k, true, small), filled<double>("b", k, n, true, small),
                     filled<double>("c", m, n, true, small)};
  weft::parallel_for(weft::TilePolicy<double, weft::SplitK, weft::LayoutLeft>(m, n, k), kernel);
  const auto c = test::to_host(kernel.c);
  Index wrong = 0;
  for (Index e = 0; e < m * n; ++e) {
    double expected = -small(e / n, e % n);
    for (Index p = 0; p < k; ++p) expected += 4 * small(e / n, p) * small(p, e % n);
    wrong += c(e / n, e % n) == expected ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("child: a second visit under split-K", "[.]") {
  const auto ones = filled<double>("ones", 4, 4, true, [](Index, Index) { return 1.0; });
  const auto c = filled<double>("c", 4, 4, true, [](Index, Index) { return 0.0; });
  weft::parallel_for(weft::TilePolicy<double, weft::SplitK, weft::LayoutLeft>(4, 4, 4),
                     Twice{ones, ones, c, 2});
  weft::fence();
}

TEST_CASE("a kernel that allows split-K aborts at a second visit", "[child]") {
  const test::Child child = test::run_child("child: a second visit under split-K");
  CHECK(child.aborted());
  CHECK_THAT(child.output, ContainsSubstring("may call for_each or store only once"));
}
