// Batches of LU, Cholesky and tridiagonal systems.
#include "small/batches.hpp"

#include <numeric>

#include "weft/graph.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)

TEST_CASE("batches of real systems are solved in every layout") { check_batches<double>(); }

TEST_CASE("batches of complex systems are solved in every layout") { check_batches<weft::complex<float>>(); }

TEST_CASE("batches of larger systems, and of many, are solved", "[slow]") {
  std::mt19937 random(4);
  check_batch<double>(3, 101, 5, BatchOrder::by_rows, random);
  check_batch<double>(2, 181, 1, BatchOrder::interleaved, random);
  check_batch<double>(2, 250, 9, BatchOrder::by_columns, random);
  check_batch<double>(5, 64, 2, BatchOrder::interleaved, random);
  check_batch<double>(3101, 6, 1, BatchOrder::interleaved, random);

  // Enough for a GPU to give each one thread.
  const Matrices<double> a = random_matrices<double>(8200, 33, 33, random);
  const Matrices<double> b = random_matrices<double>(8200, 33, 1, random);
  const PlacedBatch<double> x(b, BatchOrder::interleaved);
  weft::solve_batched(PlacedBatch<double>(a, BatchOrder::interleaved).view(), x.view());
  require_solved(a, x.read(), b);
}

TEST_CASE("each matrix of a batch has its own status") {
  check_statuses<double>();
  check_statuses<weft::complex<float>>();
}

TEST_CASE("a matrix with two equal rows is singular, and one with rows of very different scales is not") {
  check_dependent_rows<double>();
  check_dependent_rows<weft::complex<float>>();
}

TEST_CASE("a pivot that is only rounding error counts as zero") {
  for (const int n : {3, 9, 40}) {
    Matrices<double> a(1, Dense<double>(n, n));
    for (int i = 0; i < n; ++i) a[0](i, i) = 1;
    for (int e = 0; e < 9; ++e) a[0](e / 3, e % 3) = 0.1 * (e + 1);
    REQUIRE_THROWS_WITH(
        weft::lu_batched(PlacedBatch(a, BatchOrder::by_rows).view(), weft::View<int**>("pivots", 1, n)),
        ContainsSubstring("singular at column 2"));
  }
}

TEST_CASE("batches are solved near overflow and underflow") {
  check_extreme_scales<double>();
  check_extreme_scales<weft::complex<float>>();
}

TEST_CASE("a batch's factors and pivots are those of SciPy's lu_factor") {
  Matrices<double> a{Dense<double>(4, 4)};
  a[0].values = {2, 5, 8, 7, 5, 2, 2, 8, 7, 5, 6, 6, 5, 4, 4, 8};
  const PlacedBatch<double> placed(a, BatchOrder::by_rows);
  const PlacedBatch<int> pivots = room_for_pivots(1, 4, BatchOrder::by_rows);
  weft::lu_batched(placed.view(), pivots.vectors());
  REQUIRE(pivots.read()[0].values == std::vector{2, 2, 3, 3});
  REQUIRE_THAT(placed.read()[0](2, 2), WithinRel(-1.04, 1e-14));
  REQUIRE_THAT(placed.read()[0](3, 2), WithinRel(-6.0 / 13, 1e-14));
}

TEST_CASE("of two pivots the larger wins by its last bit, and the first wins a tie") {
  for (const int n : {4, 7, 16, 29, 40}) {
    Matrices<double> a(2, Dense<double>(n, n));
    for (Index i = 0; i < n; ++i) {
      a[0](i, i) = a[1](i, i) = 0.25;
      a[0](i, 0) = a[1](i, 0) = i == 0 ? 0.5 : i % 2 == 0 ? 1 : -1;
    }
    a[1](n - 2, 0) = std::nextafter(1.0, 2.0);
    const PlacedBatch<int> pivots = room_for_pivots(2, n, BatchOrder::by_rows);
    weft::lu_batched(PlacedBatch<double>(a, BatchOrder::by_rows).view(), pivots.vectors());
    REQUIRE(pivots.read()[0](0, 0) == 1);
    REQUIRE(pivots.read()[1](0, 0) == n - 2);
  }
}

TEST_CASE("a tridiagonal matrix with no diagonal is solved, and one whose rows sum to zero is singular") {
  Matrices<double> bands(3, Dense<double>(4, 3));
  bands[0].values = {0, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 0};
  bands[1].values = {0, 49, -49, -49, 98, -49, -49, 98, -49, -49, 49, 0};
  bands[2] = bands[0];
  bands[2](2, 0) = HUGE_VAL;
  Matrices<double> b(3, Dense<double>(4, 1));
  b[0].values = {2, 4, 6, 3};
  const PlacedBatch<double> x(b, BatchOrder::gaps);
  const weft::View<int*> status("status", 3);
  weft::tridiagonal_solve_batched(PlacedBatch<double>(bands, BatchOrder::gaps).view(), x.vectors(), status);
  REQUIRE(elements(status) == std::vector{0, 4, -2});
  REQUIRE(x.read()[0].values == std::vector<double>{1, 2, 3, 4});
}

TEST_CASE("pivots that count from 1 give NaN, and touch nothing else") {
  std::mt19937 random(5);
  for (const auto& [n, sides] : {std::pair(3, 1), {9, 5}, {40, 1}}) {
    Matrices<int> exchanges(1, Dense<int>(n, 1));
    std::iota(exchanges[0].values.begin(), exchanges[0].values.end(), 1);
    const PlacedBatch<double> x(random_matrices<double>(1, n, sides, random), BatchOrder::gaps);
    weft::lu_solve_batched(PlacedBatch(random_matrices<double>(1, n, n, random), BatchOrder::gaps).view(),
                           PlacedBatch(exchanges, BatchOrder::gaps).vectors(), x.view());
    REQUIRE(std::ranges::all_of(x.read()[0].values, [](double value) { return std::isnan(value); }));
  }
}

TEST_CASE("a batch's errors name the view, the matrix and the column") {
  using Batch = weft::View<double***>;
  const Batch a("jacobians", 5, 3, 3);
  const auto host = weft::create_mirror(a);
  for (int e = 0; e < 15; ++e) host(e / 3, e % 3, e % 3) = e == 7 || e == 12 ? 0 : 1;
  const weft::View<int**> pivots("exchanges", 5, 3);
  const weft::View<double**> b("sides", 5, 3);
  weft::deep_copy(a, host);
  REQUIRE_THROWS_WITH(weft::solve_batched(a, b),
                      "solve_batched: matrix 2 of A \"jacobians\" is singular at column 1");
  REQUIRE_THROWS_WITH(weft::cholesky_batched(a),
                      "cholesky_batched: matrix 2 of A \"jacobians\" is not positive definite at column 1");
  host(1, 2, 2) = NAN;
  weft::deep_copy(a, host);
  REQUIRE_THROWS_WITH(weft::lu_batched(a, pivots),
                      ContainsSubstring("matrix 1 of A \"jacobians\" is not finite at column 2"));

  REQUIRE_THROWS_WITH(weft::lu_batched(Batch("wide", 5, 3, 4), pivots),
                      "lu_batched: A \"wide\" is 5×3×4, so its matrices are not square");
  REQUIRE_THROWS_WITH(weft::lu_batched(Batch("more", 6, 3, 3), pivots),
                      "lu_batched: A \"more\" is 6×3×3 but pivots \"exchanges\" is 5×3");
  REQUIRE_THROWS_WITH(weft::solve_batched(Batch("larger", 5, 4, 4), b),
                      ContainsSubstring("b \"sides\" is 5×3"));
  REQUIRE_THROWS_WITH(weft::tridiagonal_lu_batched(a, pivots), ContainsSubstring("last extent must be 4"));
  REQUIRE_THROWS_WITH(weft::lu_solve_batched(a, pivots, a), ContainsSubstring("overlaps"));
  REQUIRE_NOTHROW(weft::lu_batched(Batch("none", 0, 3, 3), weft::View<int**>("none", 0, 3)));
}

TEST_CASE("a graph repeats a batch's solve, if that has statuses") {
  const weft::View<double***> a("a", 3, 1, 1);
  const weft::View<double**> b("b", 3, 1);
  const weft::View<int*> status("status", 3);
  weft::deep_copy(a, 2);
  weft::deep_copy(b, 12);
  const weft::Graph graph = weft::record([&] { weft::solve_batched(a, b, status); });
  graph.launch();
  graph.launch();
  REQUIRE(to_host(b)(2, 0) == 3);
  REQUIRE_THROWS_WITH(weft::record([&] { weft::solve_batched(a, b); }), ContainsSubstring("statuses"));
}
