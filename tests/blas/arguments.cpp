// What the BLAS routines refuse and accept, and their order on an instance.
#include "blas/reference.hpp"
#include "weft/blas.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)
using weft::ALL;
using weft::pair;
using weft::subview;
using Matrix = weft::View<double**, weft::LayoutLeft>;
using Vector = weft::View<double*>;

namespace {

void fill_in_order(const weft::DefaultExecutionSpace& space, const Matrix& a) {
  weft::parallel_for(
      weft::MDRangePolicy(space, {0, 0}, {a.extent(0), a.extent(1)}),
      WEFT_LAMBDA(Index i, Index j) { a(i, j) = static_cast<double>((i + 2 * j) % 5); });
}

}  // namespace

TEST_CASE("mismatched extents are refused with both labels and shapes") {
  const Matrix a("a", 3, 4);
  const Matrix c("c", 3, 2);
  CHECK_THROWS_WITH(weft::blas::gemm(1, a, Matrix("b", 5, 2), 0, c),
                    R"(gemm: A "a" is 3×4 but B "b" is 5×2)");
  CHECK_THROWS_WITH(weft::blas::gemm(1, a, Matrix("b", 4, 3), 0, c),
                    R"(gemm: B "b" is 4×3 but C "c" is 3×2)");
  CHECK_THROWS_WITH(weft::blas::gemm(1, weft::transpose(a), Matrix("b", 3, 2), 0, c),
                    R"(gemm: A "a" is 4×3 but C "c" is 3×2)");
  CHECK_THROWS_WITH(weft::blas::gemv(1, a, Vector("x", 3), 0, Vector("y", 3)),
                    R"(gemv: A "a" is 3×4 but x "x" is 3)");
  CHECK_THROWS_WITH(weft::blas::gemv(1, a, Vector("x", 4), 0, Vector("y", 4)),
                    R"(gemv: A "a" is 3×4 but y "y" is 4)");
  CHECK_THROWS_WITH(weft::blas::axpy(1, a, c), R"(axpy: x "a" is 3×4 but y "c" is 3×2)");
}

TEST_CASE("an output that overlaps an input is refused before anything is written") {
  const Matrix a("a", 6, 6);
  const Vector x("x", 6);
  weft::deep_copy(a, 1.0);
  weft::deep_copy(x, 1.0);
  CHECK_THROWS_WITH(weft::blas::gemv(1, a, x, 0, x), R"(gemv: y "x" is written, but overlaps x "x")");
  CHECK_THROWS_WITH(weft::blas::gemv(1, a, x, 0, subview(a, 2, ALL)),
                    R"(gemv: y "a" is written, but overlaps A "a")");
  const auto corner = subview(a, pair(0, 3), pair(0, 3));
  const auto middle = subview(a, pair(2, 5), pair(2, 5));
  const Matrix b("b", 3, 3);
  CHECK_THROWS_WITH(weft::blas::gemm(1, corner, b, 0, middle),
                    R"(gemm: C "a" is written, but overlaps A "a")");
  CHECK_THROWS_WITH(weft::blas::gemm(1, b, corner, 0, middle),
                    R"(gemm: C "a" is written, but overlaps B "a")");
  CHECK_THROWS_WITH(weft::blas::axpy(1, subview(x, pair(0, 5)), subview(x, pair(1, 6))),
                    ContainsSubstring("overlaps"));
  const weft::View<double*, weft::LayoutStride> repeated(x.data(), weft::LayoutStride(6, 0));
  CHECK_THROWS_WITH(weft::blas::axpy(1, Vector("z", 6), repeated),
                    ContainsSubstring("two indices one element"));
  const weft::View<double**, weft::LayoutStride> folded(a.data(), weft::LayoutStride(3, 1, 3, 2));
  CHECK_THROWS_WITH(weft::blas::gemm(1, b, b, 0, folded), ContainsSubstring("two indices one element"));
  CHECK_THROWS_WITH(weft::blas::gemm(1, Matrix(static_cast<double*>(nullptr), 3, 3), corner, 0, b),
                    ContainsSubstring("refers to no memory"));
  CHECK(elements(x) == std::vector<double>(6, 1));
  CHECK(elements(subview(a, 2, ALL)) == std::vector<double>(6, 1));
}

TEST_CASE("gemm updates one block of a matrix from two others as LU does") {
  const Index n = 45;
  const Index k = 8;
  const Matrix a("a", n, n);
  fill_in_order({}, a);
  const auto before = weft::create_mirror(a);
  weft::deep_copy(before, a);
  weft::blas::gemm(-1, subview(a, pair(k, n), pair(Index{0}, k)), subview(a, pair(Index{0}, k), pair(k, n)),
                   1, subview(a, pair(k, n), pair(k, n)));
  const auto after = to_host(a);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) {
      double expected = before(i, j);
      for (Index p = 0; p < k && i >= k && j >= k; ++p) expected -= before(i, p) * before(p, j);
      REQUIRE(after(i, j) == expected);
    }
  }
}

TEST_CASE("kernels and BLAS calls on one instance run in order with no fence") {
  const auto space = weft::DefaultExecutionSpace::create_instance();
  const Index n = 300;  // a multiple of 5, so each row and each column adds up to 2n
  const Matrix a("a", n, n);
  const Matrix c("c", n, n);
  const Vector x("x", n);
  const Vector y("y", n);
  weft::deep_copy(space, x, 1.0);
  fill_in_order(space, a);
  weft::blas::gemm(space, 1, Matrix::const_type(a), a, 0, c);
  weft::blas::gemv(space, 1, c, Vector::const_type(x), 0, y);
  weft::blas::axpy(space, -1, x, y);
  CHECK(elements(y) == std::vector<double>(n, 4.0 * n * n - 1));
}

TEST_CASE("an input may repeat one element with a stride of zero") {
  const auto two = view_of<double>({2});
  const weft::View<const double**, weft::LayoutStride> twos(two.data(), weft::LayoutStride(5, 0, 5, 0));
  const Matrix c("c", 5, 5);
  const Vector y("y", 5);
  weft::blas::gemm(1, twos, twos, 0, c);
  weft::blas::gemv(1, twos, subview(c, ALL, 4), 0, y);
  CHECK(elements(y) == std::vector<double>(5, 200));
}

#ifdef WEFT_HAS_OPENMP
TEST_CASE("gemm and gemv give the same bits for any number of threads", "[large]") {
  using Host = weft::View<double**, weft::HostSpace>;
  std::mt19937 random(6);
  const auto [m, n, k] =
      GENERATE(table<Index, Index, Index>({{601, 530, 900}, {70, 90, 100}, {90, 70, 80}, {21, 19, 30'000}}));
  auto a = random_matrix<double>(m, k, random);
  auto b = random_matrix<double>(k, n, random);
  const auto product = [&a, &b](const auto& space) {
    Dense<double> c(a.rows + 2, b.columns + a.rows, 1.0);
    const Host out(c.values.data(), c.rows, c.columns);
    const Host left(a.values.data(), a.rows, a.columns);
    const Host right(b.values.data(), b.rows, b.columns);
    const pair<Index, Index> rows(0, a.rows);
    const pair<Index, Index> columns(0, b.columns);
    weft::blas::gemm(space, 0.3, left, right, 0.7, subview(out, rows, columns));
    weft::blas::gemv(space, 0.3, left, subview(right, ALL, 0), 0.7, subview(out, a.rows, rows));
    weft::blas::gemv(space, 0.3, weft::transpose(right), subview(left, 0, ALL), 0.7,
                     subview(out, a.rows + 1, columns));
    return c;
  };
  const Dense<double> serial = product(weft::Serial{});
  for (const int threads : {2, 3, 7}) {
    CAPTURE(a.rows, threads);
    CHECK(product(weft::OpenMP(threads)).same_bits(serial));
  }
}
#endif
