// Boxes of every shape, and policy_like.
#include <algorithm>
#include <array>
#include <climits>
#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"

namespace {

using weft::Index;
using weft::View;

template <weft::Iterate Direction>
bool covers_once(weft::Array<int, 3> lower, weft::Array<int, 3> extent, weft::Array<int, 3> tile) {
  const View<int*> visits("visits", extent[0] * extent[1] * extent[2]);
  const weft::Array<int, 3> upper{lower[0] + extent[0], lower[1] + extent[1], lower[2] + extent[2]};
  weft::parallel_for(
      weft::MDRangePolicy<weft::Rank<3, Direction>>(lower, upper, tile), WEFT_LAMBDA(int i, int j, int k) {
        ++visits(((i - lower[0]) * extent[1] + (j - lower[1])) * extent[2] + (k - lower[2]));
      });
  return test::elements(visits) == std::vector<int>(visits.size(), 1);
}

// Whether one thread meets the view's elements at rising addresses, and all of them.
template <class V>
bool walks_in_memory_order(const V& view) {
  std::vector<const void*> met;
  weft::parallel_for(weft::policy_like(weft::Serial{}, view),
                     [&](Index i, Index j, Index k) { met.push_back(&view(i, j, k)); });
  return met.size() == view.size() &&
         std::ranges::adjacent_find(met, std::ranges::greater_equal{}) == met.end();
}

}  // namespace

TEST_CASE("boxes drawn at random are covered once, with short rows and at the ends of int") {
  std::mt19937 random(GENERATE(1U, 2U));
  const auto among = [&](std::initializer_list<int> choices) {
    return choices.begin()[random() % choices.size()];
  };
  for (int trial = 0; trial < 40; ++trial) {
    weft::Array<int, 3> lower{};
    weft::Array<int, 3> extent{};
    weft::Array<int, 3> tile{};
    for (int d = 0; d < 3; ++d) {
      extent[d] = among({1, 2, 3, 5, 7, 8, 19, 33});
      lower[d] = among({0, 0, 0, 0, 1, -4, INT_MIN, INT_MAX - extent[d]});
      tile[d] = trial % 4 == 0 ? among({1, 4, 50}) : 0;
    }
    CAPTURE(lower[0], lower[1], lower[2], extent[0], extent[1], extent[2], tile[0], tile[1], tile[2]);
    CHECK(covers_once<weft::Iterate::Left>(lower, extent, tile));
    CHECK(covers_once<weft::Iterate::Right>(lower, extent, tile));
  }
  for (int row = 1; row <= 9; ++row) {
    CHECK(covers_once<weft::Iterate::Left>({0, 2, -1}, {row, 37, 41}, {}));
    CHECK(covers_once<weft::Iterate::Right>({-1, 2, 0}, {41, 37, row}, {}));
  }
}

TEST_CASE("policy_like walks each layout in the order of its memory") {
  CHECK(walks_in_memory_order(View<int***, weft::LayoutLeft, weft::HostSpace>("left", 3, 4, 5)));
  CHECK(walks_in_memory_order(View<int** [5], weft::LayoutRight, weft::HostSpace>("right", 3, 4)));
  std::array order{0, 1, 2};
  do {
    const std::array extent{3, 4, 5};
    std::array<int, 3> stride{};
    int step = 2;
    for (const int d : order) {
      stride.data()[d] = step;
      step *= extent.data()[d];
    }
    CAPTURE(order);
    CHECK(walks_in_memory_order(View<int***, weft::LayoutStride, weft::HostSpace>(
        "strided", weft::LayoutStride(3, stride[0], 4, stride[1], 5, stride[2]))));
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("policy_like takes bounds, reductions, vectors and offset views") {
  const View<int***, weft::LayoutStride> cube("cube", weft::LayoutStride(4, 5, 5, 1, 6, 20));
  weft::parallel_for(
      weft::policy_like(cube, {1, 0, 2}, {3, 5, 6}),
      WEFT_LAMBDA(int i, int j, int k) { cube(i, j, k) += 100 * i + 10 * j + k; });
  const auto host = test::to_host(cube);
  CHECK(host(2, 4, 5) == 245);
  CHECK(host(1, 0, 2) == 102);
  int written = 0;
  weft::parallel_reduce(
      weft::policy_like(cube),
      WEFT_LAMBDA(int i, int j, int k, int& count) { count += cube(i, j, k) > 0 ? 1 : 0; }, written);
  CHECK(written == 2 * 5 * 4);

  const View<int*> line("line", 4);
  weft::parallel_for(weft::policy_like(line, {1}, {3}), WEFT_LAMBDA(int i) { line(i) += i; });
  weft::parallel_for(weft::policy_like(line), WEFT_LAMBDA(int i) { line(i) += 10; });
  CHECK(test::elements(line) == std::vector{10, 11, 12, 10});

  const weft::OffsetView<int**, weft::LayoutLeft> shifted(View<int**, weft::LayoutLeft>("shifted", 3, 2),
                                                          {-1, 5});
  int sum = 0;
  weft::parallel_reduce(
      weft::policy_like(shifted), WEFT_LAMBDA(int i, int j, int& s) { s += 100 * i + j; }, sum);
  CHECK(sum == 33);
}

TEST_CASE("unsigned indices reach the end of their type, and size_t ones a view's neighbours") {
  const View<Index[2]> sums("sums");
  constexpr Index end = Index{1} << 32;
  weft::parallel_for(
      weft::RangePolicy(end - 40, end), WEFT_LAMBDA(unsigned i) { weft::atomic_add(&sums(0), end - i); });
  weft::parallel_for(
      weft::MDRangePolicy({end - 2, end - 40}, {end, end}),
      WEFT_LAMBDA(unsigned i, unsigned j) { weft::atomic_add(&sums(1), (end - i) * (end - j)); });
  CHECK(test::elements(sums) == std::vector<Index>{820, 2460});

  const View<int**> table("table", 3, 50);
  weft::parallel_for(
      weft::MDRangePolicy({1, 0}, {3, 49}),
      WEFT_LAMBDA(std::size_t i, std::size_t j) { table(i - 1, j + 1) = static_cast<int>(100 * i + j); });
  CHECK(test::to_host(table)(1, 49) == 248);
}
