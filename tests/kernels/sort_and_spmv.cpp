// Each back end's sort and sparse product, against their generic forms.
#include <bit>
#include <cstring>
#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/sort.hpp"
#include "weft/sparse.hpp"

namespace {

// Sorts the keys, and the places that they had.
template <class Manifest, class Space, class Key, class Less>
auto sorted_by(const Space& space, const std::vector<Key>& keys, const Less& less) {
  using Memory = typename Space::memory_space;
  std::vector<int> places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  const auto alone = test::view_of<Key, Memory>(keys);
  const auto paired = test::view_of<Key, Memory>(keys);
  const auto values = test::view_of<int, Memory>(places);
  Manifest::template Sort<Key, void>::launch(space, "sort", alone.data(), nullptr, std::ssize(keys), less);
  Manifest::template Sort<Key, int>::launch(space, "sort", paired.data(), values.data(), std::ssize(keys),
                                            less);
  space.fence();
  CHECK((test::elements(alone) == test::elements(paired)));
  return std::pair(test::elements(paired), test::elements(values));
}

struct ByRemainder {
  WEFT_FUNCTION bool operator()(int a, int b) const { return a % 7 < b % 7; }
};

template <class Key, class Space, class Less>
void compare_sorts(const Space& space, const Less& less) {
  std::mt19937 random(3);
  for (const std::size_t count : {0U, 1U, 9U, 2049U, 7001U}) {
    std::vector<Key> keys(count);
    for (Key& key : keys) key = static_cast<Key>(random() % 300);
    const auto expected = sorted_by<weft::detail::GenericKernels>(space, keys, less);
    CAPTURE(count);
    CHECK(std::is_sorted(expected.first.begin(), expected.first.end(), less));
    CHECK((sorted_by<weft::detail::Kernels<Space>>(space, keys, less) == expected));
  }
}

// Compares the bits of the sorted keys, and their first places, with those of the standard library's sort.
template <class Key, class Space>
void check_bits_of_sort(const Space& space, const std::vector<Key>& keys) {
  using Memory = typename Space::memory_space;
  std::vector<std::size_t> places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  const auto alone = test::view_of<Key, Memory>(keys);
  const auto paired = test::view_of<Key, Memory>(keys);
  const auto values = test::view_of<std::size_t, Memory>(places);
  weft::sort(space, alone);
  weft::sort_by_key(space, paired, values);
  space.fence();
  const auto before = [&](std::size_t i, std::size_t j) {
    return keys[i] < keys[j] || (std::isnan(keys[j]) && !std::isnan(keys[i]));
  };
  std::sort(places.begin(), places.end(),
            [&](std::size_t i, std::size_t j) { return i < j ? !before(j, i) : before(i, j); });
  CHECK((test::elements(values) == places));
  std::vector<Key> expected;
  expected.reserve(keys.size());
  for (const std::size_t place : places) expected.push_back(keys[place]);
  for (const auto& found : {test::elements(alone), test::elements(paired)})
    CHECK(std::memcmp(found.data(), expected.data(), keys.size() * sizeof(Key)) == 0);
}

template <class Key>
void check_spreads_of_keys() {
  std::mt19937_64 random(7);
  const auto any_bits = [&] {
    return std::bit_cast<Key>(static_cast<weft::detail::WordOf<sizeof(Key)>>(random()));
  };
  for (const std::size_t count : {40U, 3000U, 70'001U}) {
    for (int spread = 0; spread < 8; ++spread) {
      std::vector<Key> keys(count);
      for (std::size_t i = 0; i < count; ++i) {
        const auto small = static_cast<Key>(static_cast<int>(random() % 9) - 4);
        const auto odd = static_cast<Key>(std::is_integral_v<Key> ? std::numeric_limits<Key>::min()
                                                                  : std::numeric_limits<Key>::quiet_NaN());
        const Key choices[] = {any_bits(),
                               static_cast<Key>(i % 2 == 0 ? small : -small),
                               static_cast<Key>(i),
                               static_cast<Key>(count - i),
                               Key{5},
                               static_cast<Key>(static_cast<double>(random() % 1'000'000) / 7 - 30'000),
                               i % 500 == 7 ? any_bits() : static_cast<Key>(random() % 20'000),
                               i % 3 == 0                              ? any_bits()
                               : std::is_integral_v<Key> || i % 2 == 0 ? odd
                                                                       : static_cast<Key>(-odd)};
        keys[i] = choices[spread];
      }
      CAPTURE(count, spread, sizeof(Key));
      check_bits_of_sort(weft::DefaultExecutionSpace{}, keys);
#ifdef WEFT_HAS_OPENMP
      check_bits_of_sort(weft::OpenMP(5), keys);
#endif
    }
  }
}

struct alignas(512) Aligned {
  int key;
};

struct ByAlignedKey {
  WEFT_FUNCTION bool operator()(const Aligned& a, const Aligned& b) const {
    const auto misplaced =
        (reinterpret_cast<std::uintptr_t>(&a) | reinterpret_cast<std::uintptr_t>(&b)) % 512;
    return misplaced == 0 && a.key < b.key;
  }
};

// What spmv gives a kernel, with x all ones, and with y left to show any row that is skipped or done twice.
template <class Value>
struct SparseRowSums {
  using T = Value;

  const weft::Index* offsets;
  const int* columns;
  const double* values;
  weft::Index count;
  double* sums;

  WEFT_FUNCTION weft::Index rows() const { return count; }
  WEFT_FUNCTION weft::Index start_of(weft::Index row) const { return offsets[row]; }
  WEFT_FUNCTION double term(weft::Index entry) const { return values[entry]; }
  WEFT_FUNCTION void finish(weft::Index row, double sum) const { sums[row] += sum + 1; }
};

}  // namespace

TEST_CASE("each back end's sort leaves keys and values where the generic one does") {
  compare_sorts<int>(weft::DefaultExecutionSpace{}, weft::detail::Ascending{});
  compare_sorts<float>(weft::DefaultExecutionSpace{}, weft::detail::Ascending{});
  compare_sorts<int>(weft::DefaultExecutionSpace{}, std::greater<>{});
  compare_sorts<int>(weft::DefaultHostExecutionSpace{}, ByRemainder{});
#ifdef WEFT_HAS_OPENMP
  compare_sorts<int>(weft::OpenMP(3), ByRemainder{});
#endif
}

TEST_CASE("a sort of numbers is stable, and keeps the bits of zeros and of NaNs") {
  check_spreads_of_keys<double>();
  check_spreads_of_keys<float>();
  check_spreads_of_keys<int>();
}

TEST_CASE("a CPU's sort takes a comparison that only the host can call") {
  const auto keys = test::view_of<int, weft::HostSpace>({10, 9, 100});
  weft::sort(keys, [](int a, int b) { return std::to_string(a) < std::to_string(b); });
  CHECK(test::elements(keys) == std::vector{10, 100, 9});
}

TEST_CASE("a CPU's sort keeps elements aligned beyond its workspace") {
  const weft::View<Aligned*, weft::HostSpace> keys("keys", 100);
  for (int i = 0; i < 100; ++i) keys(i).key = i * 37 % 100;
  weft::sort(keys, ByAlignedKey{});
  for (int i = 0; i < 100; ++i) CHECK(keys(i).key == i);
}

TEST_CASE("a CPU's sparse product sums each row as the generic one does") {
  std::mt19937 random(4);
  std::vector<weft::Index> offsets{0};
  for (std::size_t row = 0; row < 900; ++row)
    offsets.push_back(offsets.back() + static_cast<weft::Index>(row % 100 == 7 ? 3 * row : random() % 11));
  const std::vector<int> columns(static_cast<std::size_t>(offsets.back()));
  std::vector<double> values(columns.size());
  for (double& value : values) value = static_cast<double>(random() % 100);  // whose sums are exact
  const auto sums_by = [&](auto kernel) {
    std::vector<double> sums(900);
    kernel.plan(weft::DefaultHostExecutionSpace{}, "rows",
                weft::detail::sparse::RowOffsets<weft::Index>{offsets.data(), 900, offsets.back()}, 3 * 807);
    kernel.launch(weft::DefaultHostExecutionSpace{}, offsets.back(),
                  SparseRowSums<double>{offsets.data(), columns.data(), values.data(), 900, sums.data()});
    return sums;
  };
  const std::vector<double> expected = sums_by(weft::detail::GenericKernels::Spmv<weft::HostSpace>{});
  CHECK(std::accumulate(expected.begin(), expected.end(), 0.0) ==
        std::accumulate(values.begin(), values.end(), 900.0));
  CHECK((sums_by(weft::detail::Kernels<weft::HostSpace>::Spmv<weft::HostSpace>{}) == expected));
}
