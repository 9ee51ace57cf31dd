// Reductions give the documented order's bits on every back end and thread count.
#include <numeric>

#include "same_bits/model.hpp"

using weft::Index;

namespace {

template <class T, class Space>
T dot_on(const Space& space, const std::vector<T>& left, const std::vector<T>& right) {
  const auto x = test::view_of<T, Space>(left);
  const auto y = test::view_of<T, Space>(right);
  T sum = 0;
  weft::parallel_reduce(
      weft::RangePolicy(space, -3, x.extent_int(0) - 3),
      WEFT_LAMBDA(Index i, T & s) { s += x(i + 3) * y(i + 3); }, sum);
  return sum;
}

template <class Terms>
struct LastBin {
  using value_type = double[];
  int value_count;
  Terms terms;

  WEFT_FUNCTION void operator()(Index i, double* bins) const { bins[value_count - 1] += terms(i); }
};

using Shape = weft::Array<Index, 3>;

template <weft::Iterate Direction, class Space>
double box_sum_on(const Space& space, const std::vector<double>& terms, Shape n, Index from = 0) {
  const auto x = test::view_of<double, Space>(terms);
  double sum = 0;
  weft::parallel_reduce(
      weft::MDRangePolicy<Space, weft::Rank<3, Direction>>(space, {from, from, from},
                                                           {from + n[0], from + n[1], from + n[2]}),
      WEFT_LAMBDA(Index i, Index j, Index k, double& s) {
        s += x(((i - from) * n[1] + j - from) * n[2] + k - from);
      },
      sum);
  return sum;
}

// Integers add exactly in any order, so this tells whether each point counts once.
template <weft::Iterate Direction, class Space>
Index sum_of_squared_positions(const Space& space, weft::Array<Index, 4> n) {
  Index sum = 0;
  weft::parallel_reduce(
      weft::MDRangePolicy<Space, weft::Rank<4, Direction>>(space, {0, 0, 0, 0}, n),
      WEFT_LAMBDA(int i, int j, int k, int l, Index& s) {
        const Index position = ((i * n[1] + j) * n[2] + k) * n[3] + l + 1;
        s += position * position;
      },
      sum);
  return sum;
}

template <class Space>
Index sum_of_squares_to(const Space& space, Index n) {
  Index sum = 0;
  weft::parallel_reduce(
      weft::MDRangePolicy<Space, weft::Rank<1>>(space, {1}, {n + 1}),
      WEFT_LAMBDA(Index i, Index & s) { s += i * i; }, sum);
  return sum;
}

double model_box_sum(const std::vector<double>& terms, Shape n) {
  Index wanted = std::clamp<Index>(n[0] * n[1] * n[2] / 32, 1024, 1 << 17);
  if (n[1] >= 32 && n[0] * n[2] <= 1 << 20) wanted = std::max(wanted, n[0] * n[2]);
  const auto up = [](Index a, Index b) { return (a + b - 1) / b; };
  const auto wrapped = [&](Index extent, Index room) {
    const Index turns = room >= extent ? 1 : up(extent, std::max<Index>(32, room / 32 * 32));
    return std::min(extent, 32 * up(up(extent, turns), 32));
  };
  const Index run = up(n[1], std::clamp<Index>(wanted / (n[0] * n[2]), 1, n[1]));
  Shape cells{n[0], up(n[1], run), n[2]};
  cells[2] = wrapped(n[2], wanted / (cells[0] * cells[1]));
  cells[0] = wrapped(n[0], wanted / (cells[1] * cells[2]));
  std::vector<double> sums(static_cast<std::size_t>(cells[0] * cells[1] * cells[2]));
  for (Index e = 0; e < n[0] * n[1] * n[2]; ++e) {
    const Shape cell{e / n[2] / n[1] % cells[0], e / n[2] % n[1] / run, e % n[2] % cells[2]};
    sums.data()[(cell[0] * cells[1] + cell[1]) * cells[2] + cell[2]] += terms.data()[e];
  }
  return test::model_sum(sums);
}

}  // namespace

TEMPLATE_TEST_CASE("a dot product over a range has the model's bits", "", float, double) {
  const Index n = GENERATE(1, 17, 256, 1000, 70'001, 262'145, 2'500'000);
  const auto x = test::ill_conditioned<TestType>(n, 1);
  const auto y = test::ill_conditioned<TestType>(n, 2);
  std::vector<TestType> products(x.size());
  std::ranges::transform(x, y, products.begin(), std::multiplies<>());
  const TestType expected = test::model_sum(products);
  CAPTURE(n);
  if (n > 1000) CHECK(expected != std::accumulate(products.begin(), products.end(), TestType{0}));
  test::for_each_space([&](const auto& space) { CHECK(dot_on(space, x, y) == expected); });
}

TEST_CASE("a sum of large values has the model's bits") {
  const auto [n, bins, leaf] =
      GENERATE(table<Index, int, Index>({{50, 9, 1}, {70'001, 9, 32}, {70'001, 1000, 2048}}));
  const auto terms = test::ill_conditioned<double>(n, 3);
  const double expected = test::model_sum(terms, 1, leaf);
  std::vector<double> result(static_cast<std::size_t>(bins));
  test::for_each_space([&]<class Space>(const Space& space) {
    const auto x = test::view_of<double, Space>(terms);
    weft::parallel_reduce(weft::RangePolicy(space, 0, x.size()),
                          LastBin<decltype(x)>{static_cast<int>(result.size()), x}, result.data());
    CHECK(result.back() == expected);
  });
}

TEST_CASE("a sum over a box has the model's bits in either direction") {
  const Shape n =
      GENERATE(Shape{5, 4, 3}, Shape{70, 65, 90}, Shape{100'000, 1, 3}, Shape{3, 1, 100'000},
               Shape{2, 50'000, 2}, Shape{700, 2, 500}, Shape{370, 32, 380}, Shape{4100, 1, 1030});
  const auto terms = test::ill_conditioned<double>(n[0] * n[1] * n[2], 4);
  const double expected = model_box_sum(terms, n);
  CAPTURE(n[0], n[1], n[2]);
  test::for_each_space([&](const auto& space) {
    CHECK(box_sum_on<weft::Iterate::Left>(space, terms, n) == expected);
    CHECK(box_sum_on<weft::Iterate::Right>(space, terms, n) == expected);
  });
}

TEST_CASE("a sum over a thin or ragged box has the model's bits, wherever it starts") {
  const int seed = GENERATE(range(0, 60));
  std::mt19937 random(static_cast<unsigned>(seed));
  const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random()) % most; };
  Shape n{up_to(70), up_to(5), up_to(1500)};
  std::rotate(n.begin(), n.begin() + seed % 3, n.end());
  if (seed % 2 == 1) std::swap(n[0], n[2]);
  const Index from = up_to(200) - 100;
  const auto terms = test::ill_conditioned<double>(n[0] * n[1] * n[2], 5);
  const double expected = model_box_sum(terms, n);
  CAPTURE(n[0], n[1], n[2], from);
  test::for_each_space([&](const auto& space) {
    CHECK(box_sum_on<weft::Iterate::Left>(space, terms, n, from) == expected);
    CHECK(box_sum_on<weft::Iterate::Right>(space, terms, n, from) == expected);
  });
}

TEST_CASE("a sum over a box of rank 1 or 4 takes each point once") {
  using Four = weft::Array<Index, 4>;
  const Four n = GENERATE(Four{1, 2, 3, 1}, Four{3, 7, 5, 2001}, Four{2001, 5, 7, 3}, Four{9, 33, 41, 11},
                          Four{37, 2, 3, 1003}, Four{300, 1, 2, 401});
  const Index count = n[0] * n[1] * n[2] * n[3];
  const Index expected = count * (count + 1) * (2 * count + 1) / 6;
  CAPTURE(n[0], n[1], n[2], n[3]);
  test::for_each_space([&](const auto& space) {
    CHECK(sum_of_squared_positions<weft::Iterate::Left>(space, n) == expected);
    CHECK(sum_of_squared_positions<weft::Iterate::Right>(space, n) == expected);
    CHECK(sum_of_squares_to(space, count) == expected);
  });
}

#ifdef WEFT_HAS_OPENMP
TEST_CASE("a reduction takes each term once on more threads than it has terms or groups") {
  const weft::OpenMP threads(GENERATE(3, 7, 16));
  int wrong = 0;
  for (int round = 0; round < 20; ++round) {
    for (const int count : {2, 3, 5, 15, 255, 257, 700, 1790, 4095, 4200, 22'500}) {
      int sum = 0;
      weft::parallel_reduce(weft::RangePolicy(threads, 0, count), [](int i, int& own) { own += i + 1; }, sum);
      wrong += sum == count * (count + 1) / 2 ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}
#endif
