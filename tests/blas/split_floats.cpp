// Products of floats that are split into halves.
#include "blas/reference.hpp"
#include "weft/blas.hpp"
#include "weft/graph.hpp"

using test::Dense;
using test::Index;
using test::Placed;

namespace {

using Left = weft::View<float**, weft::LayoutLeft>;
using Right = weft::View<float**, weft::LayoutRight>;

constexpr bool is_real_gpu = test::on_gpu && !weft::detail::simulates_device;

// Splits on any back end and at any size, in blocks of this edge.
Dense<float> split_product(float alpha, const Dense<float>& a, const Dense<float>& b, float beta,
                           const Dense<float>& c, Index edge) {
  namespace detail = weft::detail;
  const Placed<float> left("a", a, {true, 1, 3, 1});
  const Placed<float> right("b", b, {true});
  const Placed<float> out("c", c, {true, 1, 1});
  detail::multiply_split(weft::DefaultExecutionSpace{}, "split", alpha,
                         detail::matrix_of<const float>(Left(left.strided())),
                         detail::matrix_of<const float>(Left(right.strided())), beta,
                         detail::matrix_of<float>(Left(out.strided())), edge);
  return out.read();
}

void scale_row(Dense<float>& matrix, Index i, int exponent) {
  for (Index p = 0; p < matrix.columns; ++p) matrix(i, p) = std::ldexp(matrix(i, p), exponent);
}

enum class Inputs { random_signs, positive, scaled };

Dense<float> drawn(Inputs inputs, Index rows, Index depth, std::mt19937& random) {
  auto matrix = test::random_matrix<float>(rows, depth, random);
  for (float& value : matrix.values) value = inputs == Inputs::positive ? std::abs(value) : value;
  for (Index i = 0; inputs == Inputs::scaled && i < rows; ++i)
    scale_row(matrix, i, static_cast<int>(random() % 81) - 40);
  return matrix;
}

}  // namespace

TEST_CASE("split floats are within 16 epsilon, in any number of blocks and at any scale") {
  std::mt19937 random(1);
  for (const Inputs inputs : {Inputs::random_signs, Inputs::positive, Inputs::scaled}) {
    for (const Index edge : {32, 128}) {
      const auto a = drawn(inputs, 70, 101, random);
      const auto b = test::transposed(drawn(inputs, 45, 101, random));
      const auto c = test::random_matrix<float>(70, 45, random);
      const float beta = inputs == Inputs::scaled ? 0 : 1.3F;
      CAPTURE(inputs, edge);
      CHECK(test::Reference(0.7F, a, b, beta, c).error_of(split_product(0.7F, a, b, beta, c, edge)) <= 16);
    }
  }
}

TEST_CASE("rows and columns that halves cannot hold come out as from plain multiply-adds") {
  std::mt19937 random(2);
  auto a = test::whole_matrix<float>(200, 21, random);
  auto columns = test::whole_matrix<float>(150, 21, random);
  const auto c = Dense<float>(200, 150, test::not_a_number<float>());
  scale_row(a, 0, -149);   // subnormal operands
  scale_row(a, 40, -100);  // with column 40, subnormal results
  scale_row(columns, 40, -45);
  scale_row(a, 41, 100);  // with column 41, results that overflow
  for (Index p = 0; p < 21; ++p) {
    a(41, p) = std::abs(a(41, p));
    columns(41, p) = 0x1p40F;
  }
  a(70, 3) = std::numeric_limits<float>::infinity();
  columns(149, 5) = test::not_a_number<float>();
  scale_row(a, 130, -60);  // one huge element, which meets only zeros
  a(130, 7) = 0x1p60F;
  for (Index j = 0; j < 150; ++j) columns(j, 7) = 0;
  const auto b = test::transposed(columns);
  const auto found = split_product(1, a, b, 0, c, 256);
  const auto expected = test::plain_product(1.0F, a, b);
  CHECK(test::kinds_of(found) == test::kinds_of(expected));
  CHECK(std::ranges::equal(found.values, expected.values,
                           [](float x, float y) { return x == y || std::isnan(y); }));
}

// The peer is a chain of fused multiply-adds in float, which is what a vendor's large product does.
TEST_CASE("gemm with split_floats is as accurate as a plain product of floats, also in a graph", "[large]") {
  std::mt19937 random(3);
  const Index m = is_real_gpu ? 2050 : 40;
  const Index n = is_real_gpu ? 1203 : 30;
  constexpr Index k = 9001;
  for (const Inputs inputs : {Inputs::random_signs, Inputs::positive, Inputs::scaled}) {
    auto a = drawn(inputs, m, k, random);
    const auto columns = drawn(inputs, n, k, random);
    a(m / 2, 5) = std::numeric_limits<float>::denorm_min();
    const Placed<float> left("a", a, {true});
    const Placed<float> right("b", columns, {false});
    const Placed<float> out("c", Dense<float>(m, n, test::not_a_number<float>()), {true});
    const weft::DefaultExecutionSpace space;
    weft::record(space, [&] {
      weft::blas::gemm(space, 1, Left(left.strided()), weft::transpose(Right(right.strided())), 0,
                       Left(out.strided()), weft::blas::split_floats);
    }).launch();
    const auto found = out.read();
    double own_errors = 0;
    double plain_errors = 0;
    for (Index e = 0; e < m * n; e += m * n / 1200) {
      const Index i = e % m;
      const Index j = e / m;
      double exact = 0;
      double size = 0;
      float plain = 0;
      for (Index p = 0; p < k; ++p) {
        const double term = static_cast<double>(a(i, p)) * columns(j, p);
        exact += term;
        size += std::abs(term);
        plain = std::fma(a(i, p), columns(j, p), plain);
      }
      own_errors += std::pow((found(i, j) - exact) / size, 2);
      plain_errors += std::pow((plain - exact) / size, 2);
    }
    CAPTURE(inputs);
    CHECK(own_errors <= plain_errors);
    CHECK(std::ranges::none_of(found.values, [](float x) { return std::isnan(x); }));
  }
}
