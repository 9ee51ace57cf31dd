// Whole kernels on mixed signs, and linspace at the ends of the range.
#include <limits>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/array.hpp"

using Longs = std::vector<std::int64_t>;

TEST_CASE("signed and unsigned operands are chosen by value") {
  const auto u = test::view_of<unsigned>({5, 4'000'000'000});
  const auto s = test::view_of<int>({-2, 7});
  CHECK(weft::to_vector(weft::maximum(u, -2)) == std::vector<unsigned>{5, 4'000'000'000});
  CHECK(weft::to_vector(weft::minimum(weft::maximum(u, s), -2)) == Longs{-2, -2});
  CHECK(weft::to_vector(weft::where(s < 0, s, u)) == Longs{-2, 4'000'000'000});
  CHECK_THROWS_WITH(weft::where(s < 0, -1, weft::astype<std::uint64_t>(u)),
                    ContainsSubstring("holds both -1"));
}

TEST_CASE("linspace is finite and rounded once, over any range") {
  const auto spaced = [](auto first, auto last, int count) {
    return test::elements(weft::linspace<decltype(first)>(first, last, count));
  };
  constexpr double most = std::numeric_limits<double>::max();
  constexpr double least = std::numeric_limits<double>::denorm_min();
  CHECK(spaced(-1e308, 1e308, 5) == std::vector{-1e308, -1e308 / 2, 0.0, 1e308 / 2, 1e308});
  CHECK(spaced(most, most, 4) == std::vector(4, most));
  CHECK(spaced(3e38F, -3e38F, 5) == std::vector{3e38F, 3e38F / 2, 0.0F, -3e38F / 2, -3e38F});
  CHECK(spaced(0.0, 2 * least, 6) == std::vector{0.0, 0.0, least, least, 2 * least, 2 * least});

  // With whole ends, one division of exact integers is the correctly rounded value.
  const std::vector<double> doubles = spaced(-7.0, 3.0, 1000);
  const std::vector<float> floats = spaced(-7.0F, 3.0F, 1000);
  int wrong = 0;
  for (std::size_t i = 0; i < 1000; ++i) {
    const int numerator = 10 * static_cast<int>(i) - 7 * 999;
    wrong += doubles[i] != numerator / 999.0 || floats[i] != static_cast<float>(numerator) / 999 ? 1 : 0;
  }
  CHECK(wrong == 0);
}
