// Graphs of array expressions and BLAS calls, and the BLAS's scalars in views.
#include <cmath>
#include <sstream>

#include "graph/graphs.hpp"
#include "weft/array.hpp"
#include "weft/blas.hpp"
#include "weft/sparse.hpp"

namespace graph_test {
namespace {

namespace blas = weft::blas;

Number number(double value) {
  const Number view("number");
  weft::deep_copy(view, value);
  return view;
}

Values flat(const Matrix& a) { return test::elements(Vector(a.data(), a.size())); }

weft::CsrMatrix<double> second_differences(Index n) {
  std::vector<weft::Triplet<double>> entries;
  for (Index i = 0; i < n; ++i) {
    entries.push_back({i, i, 2});
    if (i > 0) entries.insert(entries.end(), {{i, i - 1, -1}, {i - 1, i, -1}});
  }
  return {"differences", n, n, entries};
}

TEST_CASE("zeros made while recording are zeros again at each launch") {
  Vector made;
  const weft::Graph graph = weft::record([&] {
    made = weft::zeros(3);
    made += 2;
  });
  graph.launch();
  graph.launch();
  CHECK(test::elements(made) == Values(3, 2));
}

TEST_CASE("recorded routines give the bits of plain calls") {
  const Space space = Space::create_instance();
  for (const Index n : {7, 130}) {
    const auto sparse = second_differences(n);
    const auto calls = [&](const Matrix& c, const Vector& y) {
      const Matrix a(weft::view_alloc("a", space), n, n);
      const Vector x(weft::view_alloc("x", space), n);
      const auto lower = blas::Triangle::Lower;
      weft::fill_uniform(space, a, 1);
      weft::fill_normal(space, x, 2);
      weft::assign(space, y, y + weft::cumsum(space, x) * weft::sum(space, a, weft::Axis{1}));
      blas::axpy(space, 0.3, x, y);
      blas::scal(space, 0.7, y);
      blas::gemv(space, 0.1, a, x, 0.9, y);
      blas::symv(space, lower, 0.1, a, x, 0.9, y);
      blas::trmv(space, lower, blas::Diagonal::Unit, a, y);
      weft::spmv(space, 0.2, sparse, x, 1, y);
      blas::ger(space, 0.5, x, y, c);
      blas::syr(space, lower, 0.5, x, c);
      blas::gemm(space, 0.1, a, a, 0.5, c);
      blas::syrk(space, lower, 0.1, a, 0.5, c);
    };
    const Matrix plain_c("c", n, n);
    const Vector plain_y("y", n);
    const Matrix c("c", n, n);
    const Vector y("y", n);
    const weft::Graph graph = weft::record(space, [&] { calls(c, y); });
    CHECK(flat(c) == flat(plain_c));
    CHECK(test::elements(y) == test::elements(plain_y));
    for (int round = 0; round < 2; ++round) {
      calls(plain_c, plain_y);
      graph.launch();
      CHECK(flat(c) == flat(plain_c));
      CHECK(test::elements(y) == test::elements(plain_y));
    }
    CHECK(flat(c).back() != 0);
  }
}

struct Square {
  Matrix a;
  Matrix c;

  template <weft::AnyTile Tile>
  WEFT_FUNCTION void operator()(Tile& tile) const {
    tile.add_product(a, a);
    tile.store(c, 1, 1);
  }
};

struct Twice {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V x) const {
    return x + x;
  }
};

TEST_CASE("a graph replays users' tile kernels and vector loops") {
  const Matrix c("c", 3, 3);
  const weft::Graph graph = weft::record([&] {
    weft::parallel_for(weft::TilePolicy<double>(3, 3, 3), Square{weft::ones(3, 3), c});
    weft::simd_transform("twice", Twice{}, c, c);
  });
  CHECK(flat(c) == Values(9, 0));
  graph.launch();
  graph.launch();
  CHECK(flat(c) == Values(9, 18));
}

TEST_CASE("a graph of one step of conjugate gradients solves a system") {
  const Index n = 20;
  const auto a = second_differences(n);
  const Vector x("x", n);
  const Vector r = weft::ones(n);
  const Vector p = weft::ones(n);
  const Vector q("q", n);
  const Number squared = number(n);
  const Number next("next");
  const Number alpha("alpha");
  const weft::Graph step = weft::record([&] {
    weft::spmv(1, a, p, 0, q);
    blas::dot(alpha, p, q);
    weft::assign(alpha, squared / alpha);
    x += alpha * p;
    r -= alpha * q;
    blas::dot(next, r, r);
    weft::assign(p, r + next / squared * p);
    weft::assign(squared, next);
  });
  for (Index k = 0; k < n / 2; ++k) step.launch();
  const Values found = test::elements(x);
  for (std::size_t i = 0; i < found.size(); ++i)
    CHECK(std::abs(found[i] - 0.5 * static_cast<double>((i + 1) * (found.size() - i))) < 1e-9);
}

TEST_CASE("routines that wait are refused by name") {
  const Space space;
  const Vector x("x", 4);
  std::ostringstream out;
  const auto npos = std::string::npos;
  CHECK(refusal(space, [&] { blas::dot(x, x); }).find("\"dot\"") != npos);
  CHECK(refusal(space, [&] { blas::nrm2(x); }).find("\"nrm2\"") != npos);
  CHECK(refusal(space, [&] { blas::iamax(x); }).find("\"iamax\"") != npos);
  CHECK(refusal(space, [&] { weft::sum(x); }).find("\"sum\"") != npos);
  CHECK(refusal(space, [&] { weft::to_vector(x); }).find("to_vector") != npos);
  CHECK(refusal(space, [&] { out << x; }).find("print") != npos);
}

TEST_CASE("a dot or a norm in a view is the one that is returned") {
  const Number result("result");
  for (const Index n : {0, 1, 1000, 30'000}) {
    for (const double scale : {1.0, 1e200, 1e-200, 1e153, 1e-310}) {
      const Vector x("x", n);
      weft::fill_normal(x, 3);
      blas::dot(result, x, x);
      CHECK(test::element(result) == blas::dot(x, x));
      blas::scal(scale, x);
      blas::nrm2(result, x);
      CHECK(test::element(result) == blas::nrm2(x));
      blas::asum(result, x);
      CHECK(test::element(result) == blas::asum(x));
    }
  }
  blas::nrm2(result, test::view_of<double>({0x3p900, 1, 0x4p900}));
  CHECK(test::element(result) == 0x5p900);
  blas::nrm2(result, test::view_of<double>({1, HUGE_VAL}));
  CHECK(test::element(result) == HUGE_VAL);
  CHECK_THROWS_AS(blas::nrm2(Number(), Vector()), weft::Error);

  using Complex = weft::complex<float>;
  const auto z = test::view_of<Complex>({{0, 0x3p100F}, {0x4p100F, 0}});
  const weft::View<float> norm("norm");
  const weft::View<Complex> product("product");
  blas::nrm2(norm, z);
  CHECK(test::element(norm) == 0x5p100F);
  weft::deep_copy(norm, 0x1p-100F);
  blas::scal(norm, z);
  blas::dot(product, z, z);
  CHECK(test::element(product) == Complex(25));
  blas::dotu(product, z, z);
  CHECK(test::element(product) == Complex(7));
}

TEST_CASE("scalars in views act as the numbers that they hold at each launch") {
  const Number alpha("alpha");
  const Number beta("beta");
  for (const auto& [n, depth] : {std::pair<Index, Index>{5, 0}, {5, 9}, {110, 120}, {3, 5000}}) {
    const auto sparse = second_differences(n);
    const Matrix a("a", n, depth);
    const Matrix b("b", depth, n);
    const Vector x("x", depth);
    const Vector u("u", n);
    const Matrix c("c", n, n);
    const Vector y("y", n);
    const Vector z("z", n);
    const auto calls = [&](const auto& first, const auto& second) {
      blas::gemm(first, a, b, second, c);
      blas::gemv(first, a, x, second, y);
      weft::spmv(first, sparse, u, second, z);
      blas::axpy(first, u, z);
      blas::gemv(first, a, x, 1, y);
      blas::scal(second, z);
    };
    const weft::Graph graph = weft::record([&] { calls(alpha, beta); });
    for (const auto& [first, second] : {std::pair{0.5, -2.0}, {0, 3}, {3, 0}, {0, 0}}) {
      // What a zero multiplies must not matter.
      const auto outcome = [&, in = first == 0 ? std::nan("") : 1.5,
                            out = second == 0 ? std::nan("") : 4](const std::function<void()>& run) {
        for (const Matrix& input : {a, b}) weft::deep_copy(input, in);
        for (const Vector& input : {x, u}) weft::deep_copy(input, in);
        for (const Vector& output : {y, z}) weft::deep_copy(output, out);
        weft::deep_copy(c, out);
        run();
        return std::vector{flat(c), test::elements(y), test::elements(z)};
      };
      const double numbers[] = {first, second};
      weft::deep_copy(alpha, first);
      weft::deep_copy(beta, second);
      CHECK(outcome([&] { graph.launch(); }) == outcome([&] { calls(numbers[0], numbers[1]); }));
    }
  }
  const Vector y("y", 3);
  CHECK_THROWS_AS(blas::axpy(weft::subview(y, 1), y, y), weft::Error);
  CHECK_THROWS_AS(blas::scal(Number(), y), weft::Error);
}

}  // namespace
}  // namespace graph_test
