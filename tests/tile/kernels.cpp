// Users' own kernels on the tile interface.
#include "support/child.hpp"
#include "support/instruction_sets.hpp"
#include "support/matrices.hpp"

using test::Index;

namespace {

template <class T>
using Matrix = weft::View<T**>;

template <class T>
Matrix<T> matrix_of(const char* label, Index rows, Index columns, int seed) {
  const Matrix<T> matrix(label, rows, columns);
  const auto host = weft::create_mirror_view(matrix);
  std::mt19937 random(static_cast<unsigned>(seed));
  const auto values = test::whole_matrix<T>(rows, columns, random);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) host(i, j) = values(i, j);
  }
  weft::deep_copy(matrix, host);
  return matrix;
}

template <class A, class B>
auto dot(const A& a, const B& b, Index i, Index j) {
  typename A::value_type sum{};
  for (std::size_t p = 0; p < a.extent(1); ++p) sum += a(i, p) * b(p, j);
  return sum;
}

template <class C, class Expected>
Index count_wrong(const C& c, const Expected& expected) {
  const auto host = test::to_host(c);
  Index wrong = 0;
  for (Index i = 0; i < host.extent_int(0); ++i) {
    for (Index j = 0; j < host.extent_int(1); ++j) wrong += host(i, j) == expected(i, j) ? 0 : 1;
  }
  return wrong;
}

// c = a b + 100 i + j
template <class T>
struct Product {
  Matrix<T> a, b, c;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    tile.add_product(a, b);
    tile.store(c, [](Index i, Index j, T sum) { return static_cast<T>(sum + static_cast<T>(100 * i + j)); });
  }
};

// c += a b + a2 b2; then, from fresh sums, d += a2 b2; then each element counts a visit with no product.
struct SeveralProducts {
  Matrix<double> a, b, a2, b2, c, d;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    for (int turn = 0; turn < 3; ++turn) {
      for (int term = turn; term < 2; ++term) tile.add_product(term == 0 ? a : a2, term == 0 ? b : b2);
      tile.for_each(
          [&](Index i, Index j, double sum) { (turn == 0 ? c : d)(i, j) += turn == 2 ? sum + 1 : sum; });
    }
  }
};

struct Batched {
  weft::View<int***> a, b, c;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    const auto slice = [&](const weft::View<int***>& all) {
      return weft::subview(all, tile.batch(), weft::ALL, weft::ALL);
    };
    tile.add_product(slice(a), slice(b));
    tile.for_each([&](Index i, Index j, int sum) {
      const bool inside = i >= tile.rows().first && i < tile.rows().second && j >= tile.columns().first &&
                          j < tile.columns().second;
      c(tile.batch(), i, j) += inside ? sum : 1000;
    });
  }
};

struct Throwing {
  weft::View<double**, weft::HostSpace> a;

  void operator()(weft::AnyTile auto& tile) const {
    tile.add_product(a, a);
    tile.for_each([](Index i, Index j, double /*sum*/) {
      if (i == 300 && j == 17) throw std::domain_error("from the visitor");
    });
  }
};

}  // namespace

TEMPLATE_TEST_CASE("a tile kernel sees each element's indices and sum", "", double, int, short) {
  using T = TestType;
  const Index m = 77;
  const Index n = 131;
  const Product<T> kernel{matrix_of<T>("a", m, 40, 1), matrix_of<T>("b", 40, n, 2), Matrix<T>("c", m, n)};
  const auto a = test::to_host(kernel.a);
  const auto b = test::to_host(kernel.b);
  const auto expected = [&](Index i, Index j) { return dot(a, b, i, j) + static_cast<T>(100 * i + j); };
  test::for_each_instruction_set([&] {
    weft::parallel_for("left", weft::TilePolicy<T, weft::LayoutLeft>(m, n, 40), kernel);
    CHECK(count_wrong(kernel.c, expected) == 0);
    weft::deep_copy(kernel.c, T{0});
    weft::parallel_for(weft::TilePolicy<T, weft::LayoutRight>(m, n, 0), kernel);
    CHECK(count_wrong(kernel.c, expected) == 0);
  });
}

TEST_CASE("products add up until a visit and start from zero after it") {
  const auto [m, n, k] = GENERATE(table<Index, Index, Index>({{33, 50, 900}, {520, 530, 3}}));
  const SeveralProducts kernel{matrix_of<double>("a", m, k, 1),  matrix_of<double>("b", k, n, 2),
                               matrix_of<double>("a2", m, 5, 3), matrix_of<double>("b2", 5, n, 4),
                               Matrix<double>("c", m, n),        Matrix<double>("d", m, n)};
  weft::parallel_for(weft::TilePolicy<double>(m, n, 1000), kernel);
  const auto a = test::to_host(kernel.a);
  const auto b = test::to_host(kernel.b);
  const auto a2 = test::to_host(kernel.a2);
  const auto b2 = test::to_host(kernel.b2);
  CHECK(count_wrong(kernel.c, [&](Index i, Index j) { return dot(a, b, i, j) + dot(a2, b2, i, j); }) == 0);
  CHECK(count_wrong(kernel.d, [&](Index i, Index j) { return dot(a2, b2, i, j) + 1; }) == 0);
}

TEST_CASE("each batch has its own tiles") {
  const Batched kernel{weft::View<int***>("a", 9, 40, 6), weft::View<int***>("b", 9, 6, 70),
                       weft::View<int***>("c", 9, 40, 70)};
  for (int batch = 0; batch < 9; ++batch)
    weft::deep_copy(weft::subview(kernel.a, batch, weft::ALL, weft::ALL), batch);
  weft::deep_copy(kernel.b, 2);
  weft::parallel_for(weft::TilePolicy<int>(40, 70, 6).with_batches(9), kernel);
  weft::parallel_for(weft::TilePolicy<int>(40, 70, 6).with_batches(0), kernel);
  for (int batch = 0; batch < 9; ++batch) {
    CHECK(count_wrong(weft::subview(kernel.c, batch, weft::ALL, weft::ALL),
                      [&](Index, Index) { return 12 * batch; }) == 0);
  }
}

TEST_CASE("a TilePolicy refuses impossible sizes") {
  CHECK_THROWS_WITH(weft::TilePolicy<float>(3, -1, 2),
                    "TilePolicy: 1 of 3×-1 at depth 2 has a negative size");
  CHECK_THROWS_WITH(weft::TilePolicy<float>(Index{1} << 31, Index{1} << 31, 2).with_batches(2),
                    ContainsSubstring("more than 2^63 elements"));
}

TEST_CASE("an exception from a visitor on the host reaches the caller", "[large]") {
  const Throwing kernel{weft::View<double**, weft::HostSpace>("a", 800, 800)};
  CHECK_THROWS_AS(
      weft::parallel_for(weft::TilePolicy<double, weft::DefaultHostExecutionSpace>(800, 800, 800), kernel),
      std::domain_error);
}

TEST_CASE("child: operands of the wrong shape", "[.]") {
  weft::parallel_for(weft::TilePolicy<int, weft::LayoutLeft>(3, 2, 4),
                     Product<int>{Matrix<int>("a", 3, 4), Matrix<int>("b", 5, 2), Matrix<int>("c", 3, 2)});
  weft::fence();
}

TEST_CASE("child: a result of the wrong shape", "[.]") {
  weft::parallel_for(weft::TilePolicy<int, weft::LayoutLeft>(3, 2, 4),
                     Product<int>{Matrix<int>("a", 3, 4), Matrix<int>("b", 4, 2), Matrix<int>("c", 2, 2)});
  weft::fence();
}

// A GPU has the labels only under WEFT_BOUNDS_CHECK.
TEST_CASE("a tile aborts on a matrix of the wrong shape and names it", "[child]") {
  const test::Child operands = test::run_child("child: operands of the wrong shape");
  CHECK(operands.aborted());
  CHECK_THAT(operands.output, ContainsSubstring("is 3×4 and B") &&
                                  ContainsSubstring("is 5×2, but the policy's result is 3×2"));
  const test::Child result = test::run_child("child: a result of the wrong shape");
  CHECK(result.aborted());
  CHECK_THAT(result.output, ContainsSubstring("is 2×2, but the policy's result is 3×2"));
  if (!test::on_gpu)
    CHECK_THAT(operands.output + result.output,
               ContainsSubstring("B \"b\"") && ContainsSubstring("store: \"c\""));
}
