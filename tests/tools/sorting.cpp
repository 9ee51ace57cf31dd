// Sorting and binning, against std::sort with ties broken by place.
#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/sort.hpp"

using weft::Index;
using weft::View;

namespace {

struct ByLastDigitFalling {
  WEFT_FUNCTION bool operator()(int a, int b) const { return a % 10 > b % 10; }
};

std::vector<int> random_keys(int count, unsigned range) {
  std::mt19937 random(static_cast<unsigned>(count));
  std::vector<int> keys(static_cast<std::size_t>(count));
  for (int& key : keys) key = static_cast<int>(random() % range);
  return keys;
}

std::vector<Index> stable_order(const std::vector<int>& keys) {
  std::vector<Index> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(keys.data()[i], i); });
  return order;
}

}  // namespace

TEST_CASE("sort is stable under a user's order at any size and thread count") {
  const auto keys = random_keys(GENERATE(0, 1, 100, 2049, 50'001), 1000);
  auto expected = keys;
  std::ranges::transform(keys, expected.begin(), [](int key) { return -(key % 10); });
  std::ranges::transform(stable_order(expected), expected.begin(), [&](Index i) { return keys.data()[i]; });
  const auto v = test::view_of(keys);
  weft::sort(v, ByLastDigitFalling{});
  CHECK((test::elements(v) == expected));
#ifdef WEFT_HAS_OPENMP
  for (const int threads : {3, 7}) {
    const auto on_host = test::view_of<int, weft::HostSpace>(keys);
    weft::sort(weft::OpenMP(threads), on_host, ByLastDigitFalling{});
    CHECK((test::elements(on_host) == expected));
  }
#endif
}

TEST_CASE("sort puts NaN last and leaves a strided view's gaps alone") {
  const auto v = test::view_of<double>({3, 9, -NAN, 9, -1, 9, NAN, 9, 2});
  weft::sort(View<double*, weft::LayoutStride>(v.data(), weft::LayoutStride(5, 2)));
  const auto found = test::elements(v);
  CHECK(std::vector(found.begin(), found.begin() + 6) == std::vector<double>{-1, 9, 2, 9, 3, 9});
  CHECK((std::isnan(found[6]) && std::isnan(found[8])));
}

TEST_CASE("sort_by_key keeps equal keys in order and refuses views that do not match") {
  auto keys = random_keys(30'000, 50);
  std::vector<Index> places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  const auto k = test::view_of(keys);
  const auto v = test::view_of(places);
  weft::sort_by_key(k, v);
  CHECK((test::elements(v) == stable_order(keys)));
  std::ranges::sort(keys);
  CHECK((test::elements(k) == keys));
  CHECK_THROWS_WITH(weft::sort_by_key(View<int*>("k", 3), View<Index*>("v", 4)),
                    R"(sort_by_key: keys "k" is 3 but values "v" is 4)");
  CHECK_THROWS_WITH(weft::sort_by_key(v, v), ContainsSubstring("overlaps"));
}

TEST_CASE("bin_by_key lists each bin's indices in rising order") {
  const auto keys = random_keys(GENERATE(0, 40, 20'000), 90);
  const weft::Bins bins = weft::bin_by_key(test::view_of(keys), 100);
  std::vector<Index> offsets(101);
  for (const int key : keys) ++offsets.data()[key + 1];
  std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());
  CHECK(test::elements(bins.offsets) == offsets);
  CHECK((test::elements(bins.permutation) == stable_order(keys)));
  CHECK_THROWS_WITH(weft::bin_by_key(test::view_of<int>({0, 2, -4, 3}), 3),
                    R"(bin_by_key: keys "values" has -4 at index 2, but the bins are [0, 3))");
}
