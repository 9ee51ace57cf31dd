// Products of half and bfloat16, which are summed in float.
#include "blas/reference.hpp"
#include "support/instruction_sets.hpp"
#include "weft/blas.hpp"

using test::Dense;
using test::Index;
using test::Placed;
using test::Placement;

namespace {

template <class To, class From>
Dense<To> converted(const Dense<From>& matrix) {
  Dense<To> result(matrix.rows, matrix.columns);
  std::ranges::transform(matrix.values, result.values.begin(), [](From x) { return static_cast<To>(x); });
  return result;
}

// Each batch multiplies its own matrices twice, of which the second lie at odd addresses, and then its first
// again from fresh sums.
struct BatchedLayers {
  using Halves = weft::View<weft::half***, weft::LayoutRight>;

  Halves a, b;
  weft::View<float***, weft::LayoutRight> c;
  Halves d;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    const Index k = tile.batch();
    const weft::pair<Index, Index> all(0, a.extent_int(2));
    for (int turn = 0; turn < 3; ++turn) {
      const weft::pair<Index, Index> depth(turn == 1 ? 1 : 0, all.second);
      tile.add_product(weft::subview(a, k, weft::ALL, depth), weft::subview(b, k, depth, weft::ALL));
      if (turn == 1) tile.for_each([&](Index i, Index j, float sum) { c(k, i, j) = sum; });
    }
    tile.store(weft::subview(d, k, weft::ALL, weft::ALL), 0.25F, 0);
  }
};

}  // namespace

TEST_CASE("gemm of bfloat16 is within 16 epsilon of a float, and rounds a bfloat16 result once") {
  using Short = weft::bfloat16;
  using Left = weft::View<Short**, weft::LayoutLeft>;
  using Right = weft::View<Short**, weft::LayoutRight>;
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const auto size = [&](unsigned most) {
      return static_cast<Index>(random() % most) * (trial % 2 == 0 ? 1 : 8);
    };
    const Index m = size(trial % 2 == 0 ? 90 : 12);
    const Index n = size(trial % 2 == 0 ? 40 : 6);
    const Index k = size(trial % 5 == 0 ? 200 : 20);
    const auto a = converted<Short>(test::random_matrix<float>(m, k, random));
    const auto b = converted<Short>(test::random_matrix<float>(k, n, random));
    const auto c = converted<Short>(test::random_matrix<float>(m, n, random));
    const test::Reference reference(0.7F, converted<float>(a), converted<float>(b), 1.3F,
                                    converted<float>(c));
    const Placed<Short> left("a", a, {true, 1, trial % 4 == 0 ? 3 : 0, trial % 4 == 0 ? 1 : 0});
    const Placed<Short> right("b", b, {false});
    CAPTURE(m, n, k);
    test::for_each_instruction_set([&] {
      const Placed<float> wide("c", converted<float>(c), {true, 1, 1});
      const Placed<Short> narrow("c", c, {true, 1, 1});
      weft::blas::gemm(0.7F, Left(left.strided()), Right(right.strided()), 1.3F,
                       weft::View<float**, weft::LayoutLeft>(wide.strided()));
      weft::blas::gemm(0.7F, Left(left.strided()), Right(right.strided()), 1.3F, Left(narrow.strided()));
      CHECK(reference.error_of(wide.read()) <= 16);
      CHECK(narrow.read().same_bits(converted<Short>(wide.read())));
    });
  }
}

// The larger ones reach Hopper's warp groups, with the tensor copy engine and without it.
TEST_CASE("gemm of half is exact on whole numbers, in any placement", "[large]") {
  std::mt19937 random(2);
  std::vector<std::array<Index, 3>> shapes{
      {1, 1, 1}, {65, 9, 63}, {40, 24, 9000}, {264, 200, 136}, {530, 520, 130}};
  if (test::on_gpu && !weft::detail::simulates_device)
    shapes.insert(shapes.end(),
                  {{2056, 1800, 520}, {2001, 2047, 333}, {4200, 4100, 200}, {1024, 1024, 8200}});
  for (const auto& shape : shapes) {
    const auto a = test::whole_matrix<float>(shape[0], shape[2], random);
    const auto b = test::whole_matrix<float>(shape[2], shape[1], random);
    const auto c = test::whole_matrix<float>(shape[0], shape[1], random);
    for (int turn = 0; turn < 7; ++turn) {
      const auto placement = [&](bool left, Index rows, Index columns) {
        return turn < 4 ? Placement{left, 1, -(left ? rows : columns) & 7}
                        : Placement{left, turn / 5 + 1, 1, 1};
      };
      const Placed<weft::half> left("a", converted<weft::half>(a),
                                    placement(turn % 2 == 0, shape[0], shape[2]));
      const Placed<weft::half> right("b", converted<weft::half>(b),
                                     placement(turn / 2 % 2 == 0, shape[2], shape[1]));
      CAPTURE(shape, turn);
      test::for_each_instruction_set([&] {
        const Placed<float> out("c", c, {turn != 3 && turn != 5, 1, turn % 2});
        weft::blas::gemm(1, left.strided(), right.strided(), -1, out.strided());
        REQUIRE(test::is_product_minus(out.read(), a, b, c));
      });
    }
  }
}

TEST_CASE("a tile kernel on halves may have batches, several products and several visits", "[large]") {
  const Index count = test::on_gpu && !weft::detail::simulates_device ? 330 : 2;
  constexpr Index m = 250;
  constexpr Index n = 248;
  constexpr Index k = 200;
  using Halves = BatchedLayers::Halves;
  const BatchedLayers kernel{Halves("a", count, m, k), Halves("b", count, k, n),
                             decltype(kernel.c)("c", count, m, n), Halves("d", count, m, n)};
  std::mt19937 random(3);
  const auto fill = [&](const Halves& view) {
    const auto host = weft::create_mirror_view(view);
    for (std::size_t e = 0; e < host.size(); ++e) host.data()[e] = static_cast<int>(random() % 7) - 3;
    weft::deep_copy(view, host);
    return host;
  };
  const auto a = fill(kernel.a);
  const auto b = fill(kernel.b);
  weft::parallel_for(
      weft::TilePolicy<float, weft::Operands<weft::half>, weft::LayoutRight>(m, n, 3 * k).with_batches(count),
      kernel);
  const auto c = test::to_host(kernel.c);
  const auto d = test::to_host(kernel.d);
  Index wrong = 0;
  for (Index e = 0; e < count * m * n; e += count > 2 ? 101 : 1) {
    const Index batch = e / (m * n);
    const Index i = e / n % m;
    const Index j = e % n;
    const auto term = [&](Index p) {
      return static_cast<float>(a(batch, i, p)) * static_cast<float>(b(batch, p, j));
    };
    float sum = 0;
    for (Index p = 0; p < k; ++p) sum += term(p);
    wrong += c(batch, i, j) == 2 * sum - term(0) && d(batch, i, j) == sum / 4 ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("gemm of half keeps infinities and subnormals, and reads nothing that a zero multiplies") {
  std::mt19937 random(4);
  auto a = test::whole_matrix<float>(37, 21, random);
  const auto b = test::whole_matrix<float>(21, 19, random);
  for (Index p = 0; p < 21; ++p) a(2, p) *= 0x1p-24F;
  a(36, 20) = std::numeric_limits<float>::infinity();
  const Placed<weft::half> left("a", converted<weft::half>(a), {});
  const Placed<weft::half> right("b", converted<weft::half>(b), {});
  const Placed<float> out("c", Dense<float>(37, 19, test::not_a_number<float>()), {});
  weft::blas::gemm(1, left.strided(), right.strided(), 0, out.strided());
  const auto expected = test::plain_product(1.0F, a, b);
  const auto found = out.read();
  CHECK(test::kinds_of(found) == test::kinds_of(expected));
  CHECK(std::equal(found.values.begin(), found.values.end() - 19, expected.values.begin()));
  weft::blas::gemm(0, left.strided(), right.strided(), 0, out.strided());
  CHECK(out.read().values == Dense<float>(37, 19).values);
}
