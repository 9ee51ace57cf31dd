// Vec and Mat: their arithmetic, their solvers, and their use in views and reductions.
#include <sstream>

#include "small/batches.hpp"
#include "weft/weft.hpp"

namespace {

using weft::Index;
using weft::Mat;
using weft::Vec;
using Complex = weft::complex<double>;

constexpr Mat<int, 2, 3> wide{{1, 2, 3}, {4, 5, 6}};
static_assert(wide == Mat<int, 2, 3>{1, 2, 3, 4, 5, 6} && wide == Mat<int, 2, 3>{{{1, 2, 3}, {4, 5, 6}}});
static_assert(wide == Mat{Vec{1, 2, 3}, Vec{4, 5, 6}} && wide == Mat{{1, 2, 3}, {4, 5, 6}});
static_assert(wide(1, 0) == 4 && wide[0][2] == 3 && wide.column(1) == Vec{2, 5} &&
              wide.row(1) == Vec{4, 5, 6});
static_assert(wide * Vec{1, 0, -1} == Vec{-2, -2} && Vec{1, -1} * wide == Vec{-3, -3, -3});
static_assert(wide * transpose(wide) == Mat<int, 2>{14, 32, 32, 77} &&
              trace(wide * weft::transpose(wide)) == 91);
static_assert(2 * wide - wide == +wide && -wide + wide == Mat<int, 2, 3>{} && wide * 4 / 2 != wide);
static_assert(weft::dot(Vec{1, 2, 3}, Vec{4, 5, 6}) == 32 &&
              weft::cross(Vec{1, 2, 3}, Vec{4, 5, 6}) == Vec{-3, 6, -3});
static_assert(outer(Vec{1, 2}, Vec{3, 4}) == Mat{{3, 4}, {6, 8}} &&
              diag(Vec{1, 1}) == Mat<int, 2>::identity());
static_assert(!std::constructible_from<Vec<double, 3>, double>, "it could mean one element, or all");
static_assert(Vec<int, 2>{{1, 2}} == Vec<int, 2>(1, 2));
static_assert(Vec<double, 3>{} == Vec{0.0, 0.0, 0.0} && Vec<int, 2>(Vec{1.5, 2.5}) == Vec{1, 2});
static_assert(Mat<double, 2, 3>(wide)(1, 2) == 6 && Mat<double, 1>{{2}} == Mat<double, 1>{2});
static_assert(dot(Vec{Complex(0, 1)}, Vec{Complex(0, 1)}) == Complex(1));
static_assert(weft::adjoint(Mat<Complex, 1, 2>{Complex(1, 2), 3}) == Mat<Complex, 2, 1>{Complex(1, -2), 3});
static_assert(std::is_trivially_copyable_v<Mat<float, 3>> && sizeof(Mat<float, 3>) == 36);
static_assert(!std::invocable<std::multiplies<>, Vec<int, 2>, double>, "a fraction would be lost");
static_assert(!std::invocable<std::multiplies<>, Mat<int, 2, 3>, Vec<int, 2>>);

template <class T, int M, int N>
test::Dense<T> dense(const Mat<T, M, N>& a) {
  test::Dense<T> copy(M, N);
  for (int e = 0; e < M * N; ++e) copy(e / N, e % N) = a(e / N, e % N);
  return copy;
}

template <class T, int N>
test::Dense<T> dense(const Vec<T, N>& x) {
  return dense(transpose(Mat<T, 1, N>(x)));
}

template <class T, int N>
Mat<T, N> fixed(const test::Dense<T>& a) {
  Mat<T, N> copy;
  for (int e = 0; e < N * N; ++e) copy(e / N, e % N) = a(e / N, e % N);
  return copy;
}

// All that the solvers give for one matrix, computed in a kernel.
template <class T, int N>
struct Results {
  Mat<T, N> a{}, inverse{}, l{};
  Vec<T, N> b{}, x{}, by_cholesky{};
  weft::SmallEigh<T, N> eigen{};
  T det{};
  int lu_status = 9;
  int cholesky_status = 9;
};

template <class T, int N>
struct Solvers {
  weft::View<Results<T, N>*> all;

  WEFT_FUNCTION void operator()(Index k) const {
    Results<T, N> r = all(k);
    const auto factors = weft::lu(r.a);
    r.x = factors.solve(r.b);
    r.det = weft::det(r.a);
    r.inverse = weft::inverse(r.a, r.lu_status);
    r.l = weft::cholesky(r.a, r.cholesky_status);
    r.by_cholesky = cholesky_solve(r.l, r.b);
    r.eigen = weft::eigh(r.a);
    all(k) = r;
  }
};

template <class T, int N>
std::vector<Results<T, N>> results_for(const std::vector<Mat<T, N>>& matrices) {
  std::vector<Results<T, N>> all(matrices.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    all[k].a = matrices[k];
    for (int i = 0; i < N; ++i) all[k].b(i) = test::number<T>(i + 1, 2 - i);
  }
  const Solvers<T, N> kernel{test::view_of(all)};
  weft::parallel_for(all.size(), kernel);
  return test::elements(kernel.all);
}

template <class T, int N>
void require_eigenpairs(const Results<T, N>& r) {
  const auto& [values, vectors] = r.eigen;
  const double tolerance = 10 * N * std::numeric_limits<test::RealOf<T>>::epsilon();
  const auto scale = std::max(-values(0), values(N - 1));
  CAPTURE(r.a, values);
  REQUIRE(std::ranges::is_sorted(values));
  REQUIRE(norm(adjoint(vectors) * vectors - Mat<T, N>::identity()) < tolerance);
  REQUIRE(norm(r.a / scale * vectors - vectors * diag(Vec<T, N>(values / scale))) < tolerance);
}

template <class T, int N>
void check_solvers() {
  using Limits = std::numeric_limits<test::RealOf<T>>;
  std::mt19937 random(N);
  std::vector<Mat<T, N>> general;
  std::vector<Mat<T, N>> definite;
  std::vector<Mat<T, N>> hermitian;
  for (int k = 0; k < 30; ++k) {
    const test::Dense<T> drawn = test::random_matrix<T>(N, N, random);
    general.push_back(fixed<T, N>(drawn));
    definite.push_back(fixed<T, N>(test::made_definite(drawn)));
    const Mat<T, N> h = general.back() + adjoint(general.back());
    hermitian.insert(hermitian.end(), {h, Mat<T, N>::identity() + h * Limits::epsilon() * k,
                                       h * (Limits::max() / (3 * N)), h * (Limits::min() * 1024)});
  }
  for (const auto& r : results_for(general)) {
    REQUIRE(r.lu_status == 0);
    REQUIRE(test::residual_ratio(dense(r.a), dense(r.x), dense(r.b)) < 10);
    REQUIRE(test::residual_ratio(dense(r.a), dense(r.inverse), dense(Mat<T, N>::identity())) < 10);
  }
  for (const auto& r : results_for(definite)) {
    REQUIRE(r.cholesky_status == 0);
    REQUIRE(test::residual_ratio(dense(r.l), dense(adjoint(r.l)), dense(r.a)) < 10);
    REQUIRE(test::residual_ratio(dense(r.a), dense(r.by_cholesky), dense(r.b)) < 10);
    T product = 1;
    for (const auto value : r.eigen.values) product *= value;
    REQUIRE(weft::abs(r.det - product) < 100 * Limits::epsilon() * weft::abs(product));
  }
  for (const auto& r : results_for(hermitian)) require_eigenpairs(r);
}

struct Moments {
  weft::View<Vec<double, 3>*> points, bins;

  WEFT_FUNCTION void operator()(Index i) const {
    const auto x = static_cast<double>(i);
    points(i) += {1, x, -x};
    weft::atomic_add(&bins(i % 2), points(i));
    weft::atomic_sub(&bins(2), points(i));
  }

  WEFT_FUNCTION void operator()(Index i, Vec<double, 3>& sum, Mat<double, 3>& second) const {
    sum += points(i);
    second += outer(points(i), points(i));
  }
};

}  // namespace

TEST_CASE("the solvers of Mat meet LAPACK's ratios") {
  check_solvers<double, 1>();
  check_solvers<double, 3>();
  check_solvers<float, 5>();
  check_solvers<Complex, 3>();
}

TEST_CASE("a kernel learns that its Mat is singular, indefinite or not finite") {
  const auto all = results_for<double, 3>({{{1, 49, 2}, {49, 3, 5}, {49, 3, 5}},
                                           {{0, 1, 0}, {1, 0, 0}, {0, 0, 2}},
                                           {{4, 0, 0}, {0, 1, 0}, {0, NAN, 1}},
                                           {{HUGE_VAL, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                           {},
                                           {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}},
                                           {{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {0.7, 0.8, 0.9}}});
  const std::vector lu_status{3, 0, -3, -1, 1, 3, 3};
  const std::vector cholesky_status{2, 1, -3, -1, 1, 2, 2};
  for (std::size_t k = 0; k < all.size(); ++k) {
    CAPTURE(k);
    REQUIRE(all[k].lu_status == lu_status[k]);
    REQUIRE(all[k].cholesky_status == cholesky_status[k]);
    REQUIRE(std::isnan(all[k].x(0)) == (k != 1));
    REQUIRE(std::isnan(all[k].by_cholesky(0)));
    REQUIRE(std::isnan(all[k].eigen.values(1)) == (k == 2 || k == 3));
  }
  REQUIRE(all[0].det == 0);
  REQUIRE(all[1].det == -2);
  REQUIRE(all[1].x == Vec{2.0, 1.0, 1.5});
  REQUIRE(all[4].eigen.vectors == Mat<double, 3>::identity());
}

TEST_CASE("Mat keeps its accuracy over the whole range") {
  // The graded matrix is Demmel and Veselić's. Its eigenvalues are its pivots, to 20 digits.
  const auto all = results_for<double, 3>({{{1e40, 1e29, 1e19}, {1e29, 1e20, 1e9}, {1e19, 1e9, 1}},
                                           diag(Vec{1e200, 1e200, 1e-300}),
                                           {{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}}});
  REQUIRE_THAT(all[0].eigen.values(0), WithinRel(0.972 / 0.99, 1e-14));
  REQUIRE_THAT(all[0].eigen.values(1), WithinRel(0.99e20, 1e-14));
  REQUIRE_THAT(all[1].det, WithinRel(1e100, 1e-14));
  REQUIRE(norm(all[2].eigen.values - Vec{2 - std::sqrt(2.0), 2.0, 2 + std::sqrt(2.0)}) < 4e-15);
  for (const double scale : {1.0, 0x1p1000, 0x1p-1070})
    REQUIRE(weft::norm(Vec{3.0, 4.0} * scale) == 5 * scale);
  REQUIRE(normalized(Vec{0x3p126F, 0x3p126F, 0x3p126F, 0x3p126F}) == Vec{0.5F, 0.5F, 0.5F, 0.5F});
  REQUIRE(normalized(Vec{0.0F, -2.0F}) == Vec{0.0F, -1.0F});
  REQUIRE(norm(Vec{HUGE_VAL, 1.0}) == HUGE_VAL);
}

TEST_CASE("Vec and Mat are elements of views, and values of atomics and reductions") {
  const Moments kernel{weft::View<Vec<double, 3>*>("points", 1000), weft::View<Vec<double, 3>*>("bins", 3)};
  weft::parallel_for(1000, kernel);
  REQUIRE(test::elements(kernel.bins) == std::vector<Vec<double, 3>>{{500, 249500, -249500},
                                                                     {500, 250000, -250000},
                                                                     {-1000, -499500, 499500}});
  Vec<double, 3> sum{7, 7, 7};
  Mat<double, 3> second;
  weft::parallel_reduce(1000, kernel, sum, second);
  REQUIRE(sum == Vec<double, 3>{1000, 499500, -499500});
  REQUIRE(second[1] == Vec<double, 3>{499500, 332833500, -332833500});
  weft::parallel_reduce(
      3, WEFT_LAMBDA(Index i, Vec<double, 3> & own) { own(i) += 1; }, weft::Sum<Vec<double, 3>>(sum));
  REQUIRE(sum == Vec<double, 3>{1, 1, 1});
  weft::deep_copy(kernel.bins, sum);
  REQUIRE(test::elements(kernel.bins)[2] == sum);
  REQUIRE(weft::transpose(weft::View<int**>("still for views", 2, 3)).extent(0) == 3);
}

TEST_CASE("Vec and Mat bind, update and print") {
  Mat<double, 2> a{{1, 2}, {3, 4}};
  auto& [top, bottom] = a;
  auto& [x, y] = bottom;
  y = x + top(1);
  a *= a;
  a -= Mat<double, 2>::identity();
  a /= 2;
  std::ostringstream text;
  text << a;
  REQUIRE(text.str() == "[[3, 6], [9, 15]]");
  const auto [first, second] = weft::solve(a, {9, 24});
  REQUIRE(norm(Vec{first - 1, second - 1}) < 1e-14);
}
