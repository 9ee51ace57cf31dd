// HashMap against std::unordered_map, and its keys of several types.
#include "weft/containers/hash_map.hpp"

#include <cstring>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>

#include "support/catch.hpp"
#include "support/views.hpp"

namespace {

using weft::Index;

// Neighbouring keys collide, so that searches pass over erased slots.
struct CoarseHash {
  WEFT_FUNCTION std::uint64_t operator()(int key) const { return static_cast<std::uint64_t>(key / 8); }
};

using Map = weft::HashMap<int, int, weft::DefaultExecutionSpace, CoarseHash>;

enum Operation { insert, erase, find };

// Sums the insertions, the erasures, or the values that are found. A failed insertion spoils the sum.
struct Apply {
  Map map;
  weft::View<const int*> keys;
  Operation operation;
  int value;

  WEFT_FUNCTION void operator()(Index i, Index& sum) const {
    if (operation == insert) {
      const weft::InsertResult result = map.insert(keys(i), value);
      sum += result.failed() ? 1'000'000 : result.success() ? 1 : 0;
    } else if (operation == erase) {
      sum += map.erase(keys(i)) ? 1 : 0;
    } else if (const unsigned slot = map.find(keys(i)); slot != Map::invalid_index) {
      sum += map.value_at(slot);
    }
  }
};

Index run(const Map& map, Operation operation, const std::vector<int>& keys, int value = 0) {
  Index sum = 0;
  weft::parallel_reduce(keys.size(), Apply{map, test::view_of(keys), operation, value}, sum);
  return sum;
}

// The hash of the key that `arguments` make, in memory that held other bytes.
template <class Key, class... Arguments>
std::uint64_t hash_over(int fill, const Arguments&... arguments) {
  alignas(Key) unsigned char memory[sizeof(Key)];
  for (volatile unsigned char& byte : memory) byte = static_cast<unsigned char>(fill);
  const Key* const key = new (memory) Key{arguments...};
  const std::uint64_t hash = weft::HashBytes<Key>{}(*key);
  key->~Key();
  return hash;
}

template <class Key, class First>
void check_hashed_by_value(const First& first) {
  STATIC_REQUIRE(weft::detail::hashes_by_value<weft::HashBytes<Key>>);
  CHECK(hash_over<Key>(0, first, 0.0) == hash_over<Key>(255, first, -0.0));
  CHECK(hash_over<Key>(0, first, 0.0) != hash_over<Key>(0, first, 1.0));
  CHECK(hash_over<Key>(0, first, 0.0) != hash_over<Key>(0, First{}, 0.0));
}

struct Padded {
  char kind;
  int number;
};

}  // namespace

TEST_CASE("a HashMap agrees with std::unordered_map over random kernels") {
  std::mt19937 random(GENERATE(1U, 2U));
  Map map(300);
  std::unordered_map<int, int> model;
  for (int round = 1; round <= 300; ++round) {
    const auto operation = static_cast<Operation>(random() % 3);
    std::vector<int> keys(random() % 400);
    for (int& key : keys) key = round + static_cast<int>(random() % 200);  // the window moves on to new keys
    for (const auto& entry : model) {
      if (operation == erase && entry.first < round) keys.push_back(entry.first);
    }
    Index expected = 0;
    for (const int key : keys) {
      if (operation == insert) expected += model.emplace(key, round).second ? 1 : 0;
      if (operation == erase) expected += static_cast<Index>(model.erase(key));
      if (operation == find && model.contains(key)) expected += model.at(key);
    }
    CAPTURE(round, operation);
    REQUIRE(run(map, operation, keys, round) == expected);
    REQUIRE(map.size() == model.size());
    if (round == 100) map.rehash(300);
  }
}

TEST_CASE("a HashMap reuses erased slots, even after it has been full") {
  const Map map(1000);
  const auto slots = static_cast<int>(map.capacity());
  const auto keys_from = [](int first, int count) {
    std::vector<int> keys;
    keys.reserve(static_cast<std::size_t>(count));
    for (int k = first; k < first + count; ++k) keys.push_back(8 * k);
    return keys;
  };
  REQUIRE(run(map, insert, keys_from(0, slots)) == slots);
  CHECK(run(map, insert, {-8}) == 1'000'000);
  for (int first = 0; first < 400; first += 50) {
    REQUIRE(run(map, erase, keys_from(first, 50)) == 50);
    REQUIRE(run(map, insert, keys_from(slots + first - 10, 60)) == 50);  // ten are there already
  }
  CHECK(map.size() == map.capacity());
}

TEST_CASE("equal keys have one entry, whatever their bytes") {
  const weft::HashMap<std::pair<char, double>> pairs(1000);
  weft::parallel_for(100, WEFT_LAMBDA(int i) { pairs.insert({'a', i % 2 == 0 ? 0.0 : -0.0}); });
  CHECK(pairs.size() == 1);

  CHECK(hash_over<float>(0, 0.0F) == hash_over<float>(0, -0.0F));
  check_hashed_by_value<std::pair<int, double>>(1);
  check_hashed_by_value<std::tuple<char, double>>('a');
  check_hashed_by_value<weft::complex<double>>(1.0);
  check_hashed_by_value<std::array<double, 2>>(1.0);
  check_hashed_by_value<weft::Array<double, 2>>(1.0);
  STATIC_REQUIRE(!weft::detail::hashes_by_value<weft::HashBytes<std::pair<int, Padded>>>);
#ifndef __CUDACC__  // nvcc would warn of the calls to host code
  check_hashed_by_value<std::vector<double>>(1.0);
  check_hashed_by_value<std::pair<std::string, std::optional<double>>>(std::string(40, 'a'));
  const weft::HashMap<std::string, void, weft::HostSpace> words(1000);
  for (int k = 0; k < 100; ++k) words.insert(std::string(k % 2 == 0 ? 3 : 40, 'a'));
  CHECK(words.size() == 2);
#endif
}
