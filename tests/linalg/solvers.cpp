// LU and Cholesky of real matrices, and the systems that must be refused.
#include <numeric>

#include "linalg/solver_cases.hpp"
#include "weft/graph.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)

namespace {

weft::View<double**, weft::LayoutStride> labelled(const Dense<double>& a, const char* label = "stiffness") {
  const weft::View<double**> view(label, a.rows, a.columns);
  weft::deep_copy(view, Placed<double>("a", a, {}).strided());
  return view;
}

}  // namespace

TEST_CASE("real LU and Cholesky meet LAPACK's ratios") { check_square_solvers<double>(); }

TEST_CASE("large real systems are solved in each layout", "[large]") { check_large_systems<double>(1100); }

#ifdef WEFT_BACKEND_OPENMP
TEST_CASE("the factors' bits do not depend on the number of threads", "[large]") {
  std::mt19937 random(9);
  const auto a = labelled(random_matrix<double>(777, 777, random));
  const auto definite = labelled(dominant<double>(777, random));
  const auto factors_on = [&](int threads) {
    const weft::OpenMP space(threads);
    return std::array{dense_of(weft::LU(space, a).factors()), dense_of(weft::cholesky(space, definite)),
                      dense_of(weft::QR(space, a).r())};
  };
  const auto alone = factors_on(1);
  for (const int threads : {2, 5}) {
    const auto shared = factors_on(threads);
    for (std::size_t k = 0; k < alone.size(); ++k) CHECK(shared[k].same_bits(alone[k]));
  }
}
#endif

TEST_CASE("a singular matrix is refused with its label and column") {
  std::mt19937 random(10);
  const auto spoil = [&](Index n, Index column, const auto& value) {
    auto a = random_matrix<double>(n, n, random);
    for (Index i = 0; i < n; ++i) a(i, column) = value(a, i);
    return labelled(a);
  };
  const auto zero = spoil(150, 140, [](auto&, Index) { return 0.0; });
  CHECK_THROWS_WITH(
      weft::LU(zero),
      "LU: A \"stiffness\" is singular: column 140 is zero or depends on the columns before it");
  CHECK_THROWS_WITH(weft::inverse(spoil(70, 41, [](auto& a, Index i) { return a(i, 3); })),
                    ContainsSubstring("singular: column 41 "));
  Dense<double> counting(3, 3);
  std::iota(counting.values.begin(), counting.values.end(), 1);
  CHECK_THROWS_WITH(weft::solve(labelled(counting), labelled(counting)),
                    ContainsSubstring("singular: column 2 "));
  CHECK(weft::LU(zero, {.check = false}).failed_column() == 140);
  CHECK(weft::LU(zero, {.check = false}).rcond() == 0);
  CHECK((weft::det(zero) == 0 && weft::slogdet(zero).sign == 0));
  CHECK_THROWS_WITH(weft::lu_in_place(zero), ContainsSubstring("singular: column 140 "));
}

TEST_CASE("a dependent column is found though rounding leaves its pivot above zero") {
  std::mt19937 random(15);
  for (int draw = 0; draw < 40; ++draw) {
    const auto n = 2 + static_cast<Index>(random() % 100);
    const Index rank = draw % 2 == 0 ? n - 1 : 1 + static_cast<Index>(random()) % (n - 1);
    CAPTURE(draw, n, rank);
    const auto left = random_matrix<double>(n, rank, random);
    CHECK(weft::LU(labelled(times(left, random_matrix<double>(rank, n, random))), {.check = false})
              .failed_column() == rank);
    CHECK(weft::Cholesky(labelled(times(left, transposed(left))), {.check = false}).failed_column() == rank);
  }
  // Springs in a row, with nothing to hold their ends.
  Dense<double> springs(300, 300);
  for (Index i = 1; i < 300; ++i) {
    const double stiffness = 1 + static_cast<double>(random() % 1000) / 7;
    springs(i, i - 1) = springs(i - 1, i) = -stiffness;
    springs(i - 1, i - 1) += stiffness;
    springs(i, i) += stiffness;
  }
  CHECK_THROWS_WITH(weft::LU(labelled(springs)), ContainsSubstring("singular: column 299 "));
  CHECK_THROWS_WITH(weft::Cholesky(labelled(springs)), ContainsSubstring("of column 299 "));
}

TEST_CASE("a dependent row or column is found among zeros, where its products are rounding error too") {
  std::mt19937 random(16);
  for (int draw = 0; draw < 300; ++draw) {
    const auto n = 3 + static_cast<Index>(random() % (draw % 10 == 0 ? 40 : 6));
    Dense<double> a(n, n);
    for (double& value : a.values) value = random() % 3 == 0 ? static_cast<double>(random() % 19) - 9 : 0;
    for (Index i = 0; i < n; ++i) a(i, i) = 1 + static_cast<double>(random() % 9);
    const Index column = static_cast<Index>(random()) % n;
    for (Index i = 0; i < n; ++i) a(i, column) = a(i, (column + 1) % n) + draw % 2 * a(i, (column + 2) % n);
    CAPTURE(draw, n);
    CHECK(weft::LU(labelled(draw % 4 < 2 ? a : transposed(a)), {.check = false}).failed_column());
  }
}

TEST_CASE("badly scaled rows and columns do not make a matrix singular") {
  std::mt19937 random(11);
  const auto scales = spectrum(Spectrum::graded, 40, 1e-100);
  const auto a =
      with_columns_scaled(transposed(with_columns_scaled(dominant<double>(40, random), scales)), scales);
  CHECK(!weft::LU(labelled(a)).failed_column());
  CHECK(!weft::Cholesky(labelled(a)).failed_column());
}

TEST_CASE("a matrix that is not positive definite is refused with its label and column") {
  std::mt19937 random(12);
  auto a = dominant<double>(150, random);
  a(133, 133) = -1;
  CHECK_THROWS_WITH(
      weft::Cholesky(labelled(a)),
      "Cholesky: A \"stiffness\" is not positive definite: the pivot of column 133 is negative, or "
      "zero to within rounding");
  CHECK(weft::Cholesky(labelled(a), {.check = false}).failed_column() == 133);
  CHECK_THROWS_WITH(weft::cholesky(labelled(Dense<double>(5, 5, 0.3))), ContainsSubstring("of column 1 "));
  CHECK_THROWS_WITH(weft::cholesky_in_place(labelled(Dense<double>(1, 1))),
                    ContainsSubstring("of column 0 "));
}

TEST_CASE("an infinity or a NaN is refused with its place, and nothing is overwritten") {
  std::mt19937 random(13);
  for (const double bad : {std::nan(""), -HUGE_VAL, HUGE_VAL}) {
    for (const auto& [i, j] : {weft::pair(0, 0), {69, 0}, {69, 69}, {50, 33}}) {
      auto spoilt = dominant<double>(70, random);
      spoilt(i, j) = bad;
      const auto a = labelled(spoilt);
      const auto message = ContainsSubstring(
          "column " + std::to_string(j) + " of A \"stiffness\" is not finite, in row " + std::to_string(i));
      CHECK_THROWS_WITH(weft::LU(a), message);
      CHECK_THROWS_WITH(weft::Cholesky(a), message);
      CHECK_THROWS_WITH(weft::det(a), message);
      CHECK_THROWS_WITH(weft::lu_in_place(a), message);
      CHECK_THROWS_WITH(weft::cholesky_in_place(a), message);
      CHECK_THROWS_WITH(weft::qr_in_place(a), message);
      CHECK_THROWS_WITH(weft::eigh(a), message);
      CHECK_THROWS_WITH(weft::svd(a), message);
      CHECK_THROWS_WITH(weft::least_squares(a, a, weft::LeastNorm{}), message);
      CHECK(dense_of(a).same_bits(spoilt));
      std::swap(spoilt(i, j), spoilt(j, i));
      CHECK_THROWS_WITH(weft::LU(labelled(spoilt)),
                        ContainsSubstring("is not finite, in row " + std::to_string(j)));
    }
  }
  CHECK_THROWS_WITH(weft::solve(labelled(identity<double>(2)), labelled(Dense<double>(2, 1, NAN), "load")),
                    "solve: column 0 of b \"load\" is not finite, in row 0");
  Dense<double> growing(2, 2, std::numeric_limits<double>::max());
  growing(1, 0) *= -1;
  CHECK_THROWS_WITH(weft::LU(labelled(growing)), ContainsSubstring("overflow in column 1"));
  CHECK_THROWS_WITH(weft::det(labelled(growing)),
                    ContainsSubstring("det: the factors of A \"stiffness\" overflow"));
}

TEST_CASE("wrong shapes are refused with the labels") {
  const auto wide = labelled(Dense<double>(2, 3));
  const auto square = labelled(identity<double>(3));
  const auto message = ContainsSubstring("A \"stiffness\" is 2×3, but must be square");
  CHECK_THROWS_WITH(weft::LU(wide), message);
  CHECK_THROWS_WITH(weft::Cholesky(wide), message);
  CHECK_THROWS_WITH(weft::det(wide), message);
  CHECK_THROWS_WITH(weft::eigh(wide), message);
  CHECK_THROWS_WITH(weft::solve(square, labelled(Dense<double>(2, 1), "load")),
                    ContainsSubstring("A \"stiffness\" is 3×3 but b \"load\" is 2×1"));
  CHECK_THROWS_WITH(weft::lu_in_place(square).solve_in_place(square), ContainsSubstring("overlap"));
}

TEST_CASE("a graph replays a solve after its factorisation has gone") {
  Dense<double> a(2, 2);
  a(0, 1) = 2;
  a(1, 0) = 4;
  const auto b = labelled(Dense<double>(2, 1, 8));
  const auto space = weft::DefaultExecutionSpace::create_instance();
  weft::fence();
  const weft::Graph graph =
      weft::record(space, [&, lu = weft::LU(space, labelled(a))] { lu.solve_in_place(b); });
  graph.launch();
  graph.launch();
  space.fence();
  CHECK(dense_of(b).values == std::vector<double>{1, 1});
}
