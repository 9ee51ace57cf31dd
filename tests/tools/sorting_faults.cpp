// Sorts whose comparison is no order, or that have no memory, lose nothing.
#include <algorithm>
#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/sort.hpp"

namespace {

enum class Rule { greater, at_most, always, arbitrary };

struct Comparison {
  Rule rule;

  WEFT_FUNCTION bool operator()(double a, double b) const {
    if (rule == Rule::arbitrary) return static_cast<long>(a * 31 + b * 17) % 3 == 0;
    return rule == Rule::always || (rule == Rule::greater ? a > b : a <= b);
  }
};

}  // namespace

TEST_CASE("a sort keeps every element, with its value, whatever the comparison answers") {
  const Rule rule = GENERATE(Rule::greater, Rule::at_most, Rule::always, Rule::arbitrary);
  const std::size_t count = GENERATE(1U, 9U, 20'001U);
  CAPTURE(rule, count);
  std::mt19937 random(1);
  std::vector<double> keys(count);
  for (double& key : keys)
    key = rule == Rule::greater && random() % 7 == 0 ? std::nan("") : static_cast<double>(random() % 500);
  std::vector<unsigned> places(count);
  std::iota(places.begin(), places.end(), 0);
  const auto key_view = test::view_of(keys);
  const auto place_view = test::view_of(places);
  weft::sort_by_key(key_view, place_view, Comparison{rule});
  const std::vector<double> moved = test::elements(key_view);
  std::vector<unsigned> origins = test::elements(place_view);
  const auto is_its_key = [&](double key, unsigned origin) {
    return origin < count && (key == keys[origin] || (std::isnan(key) && std::isnan(keys[origin])));
  };
  CHECK(std::equal(moved.begin(), moved.end(), origins.begin(), is_its_key));
  if (rule == Rule::at_most) CHECK(std::is_sorted(moved.begin(), moved.end()));
  std::sort(origins.begin(), origins.end());
  CHECK((origins == places));
}

TEST_CASE("a comparison of the user's sorts stably at every length") {
  std::mt19937 random(2);
  for (const std::size_t count : {0U, 2U, 8U, 15U, 16U, 17U, 100U, 4097U, 10'000U}) {
    std::vector<double> keys(count);
    for (double& key : keys) key = static_cast<double>(random() % 40);
    std::vector<unsigned> places(count);
    std::iota(places.begin(), places.end(), 0);
    const auto place_view = test::view_of(places);
    weft::sort_by_key(test::view_of(keys), place_view, Comparison{Rule::greater});
    std::sort(places.begin(), places.end(),
              [&](unsigned a, unsigned b) { return keys[a] > keys[b] || (keys[a] == keys[b] && a < b); });
    CAPTURE(count);
    CHECK((test::elements(place_view) == places));
  }
}

TEST_CASE("a sort with no room for its workspace throws before it touches the elements") {
  // No machine has the memory for a copy of this many, so only the first few need exist.
  std::vector<double> keys{3, 2, 1};
  const weft::View<double*, weft::HostSpace> huge(keys.data(), weft::Index{1} << 50);
  CHECK_THROWS_WITH(weft::sort(huge), ContainsSubstring("no room"));
  CHECK(keys == std::vector<double>{3, 2, 1});
}

#ifdef WEFT_BACKEND_CUDA
TEST_CASE("a sort is not stopped by an error that the user has handled") {
  const auto keys = test::view_of<int>({3, 1, 2});
  void* huge = nullptr;
  REQUIRE(cudaMalloc(&huge, std::size_t{1} << 50) != cudaSuccess);
  weft::sort(keys);
  CHECK(test::elements(keys) == std::vector{1, 2, 3});
}
#endif
