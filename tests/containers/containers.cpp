// DualView, ScatterView and HashMap.
#include "weft/containers.hpp"

#include <map>
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"

using test::elements;
using weft::Index;
using weft::View;

namespace {

std::size_t insert_all(const weft::HashMap<long, int>& map, const View<const long*>& keys) {
  std::size_t added = 0;
  weft::parallel_reduce(
      keys.size(), WEFT_LAMBDA(Index i, std::size_t& sum) { sum += map.insert(keys(i)).success() ? 1 : 0; },
      added);
  return added;
}

}  // namespace

TEST_CASE("a DualView copies towards the side that is behind, and only then") {
  weft::DualView<int*> dual("dual", 3);
  const auto on_device = dual.view_device();
  const weft::DualView<const int*> reader = dual;
  dual.view_host()(1) = 5;
  dual.modify_host();
  CHECK(reader.need_sync_device() == test::on_gpu);
  if (test::on_gpu)
    CHECK_THROWS_WITH(dual.modify_device(), ContainsSubstring(R"("dual" has been modified on both sides)"));
  reader.sync<weft::DefaultExecutionSpace>();
  weft::parallel_for(3, WEFT_LAMBDA(int i) { on_device(i) += i; });
  dual.sync_host();
  CHECK(dual.view_host()(1) == (test::on_gpu ? 5 : 6));
  dual.modify_device();
  dual.sync_host();
  CHECK(elements(dual.view<weft::HostSpace>()) == std::vector{0, 6, 2});

  dual.view_host()(0) = 9;
  dual.modify_host();
  dual.resize(4);
  CHECK(elements(dual.view_host()) == std::vector{9, 6, 2, 0});
  CHECK(elements(dual.view_device()) == std::vector{9, 6, 2, 0});
  CHECK_THROWS_WITH(weft::DualView<int*>(on_device, dual.view_host()), ContainsSubstring("is 3 but"));
}

TEST_CASE("a ScatterView adds every update to what the target holds") {
  const View<Index**> counts("counts", 3, 5);
  weft::deep_copy(counts, 100);
  const weft::ScatterView scatter(counts);
  const auto count = WEFT_LAMBDA(Index i) {
    const auto out = scatter.access();
    out(i % 3, i % 5) += i;
    out(0, 0)--;
  };
  weft::parallel_for(7, count);
  scatter.reset();
  weft::parallel_for(15'000, count);
  scatter.contribute_into(counts);
  std::vector<Index> expected(15, 100);
  for (Index i = 0; i < 15'000; ++i) expected.data()[i % 3 * 5 + i % 5] += i;
  expected[0] -= 15'000;
  const auto host = test::to_host(counts);
  for (Index e = 0; e < 15; ++e) CHECK(host(e / 5, e % 5) == expected.data()[e]);
  CHECK_THROWS_WITH(scatter.contribute_into(View<Index**>("other", 5, 3)),
                    ContainsSubstring(R"("other" is 5×3)"));
}

TEST_CASE("a ScatterView for a minimum starts from infinity") {
  const auto least = test::view_of<double>({50, -1, 50});
  const weft::ScatterView<View<double*>, weft::ScatterMin> scatter("least", 3);
  weft::parallel_for(1000, WEFT_LAMBDA(int i) { scatter.access()(i % 2).update(1007 - i); });
  scatter.contribute_into(least);
  CHECK(elements(least) == std::vector<double>{9, -1, 50});
}

TEST_CASE("a HashMap keeps one entry for each key, through overflow, rehash and erasure") {
  std::mt19937 random(1);
  std::vector<long> wanted(20'000);
  std::map<long, int> model;
  for (long& key : wanted) ++model[key = static_cast<long>(random() % 3000) << 40];
  const auto keys = test::view_of(wanted);
  weft::HashMap<long, int> map(100);
  const std::size_t first = insert_all(map, keys);
  CHECK((map.failed_insert() && first >= 100 && first == map.size()));
  map.rehash(model.size());
  CHECK(first + insert_all(map, keys) == model.size());
  CHECK(!map.failed_insert());

  weft::parallel_for(
      keys.size(), WEFT_LAMBDA(Index i) { weft::atomic_inc(&map.value_at(map.find(keys(i)))); });
  weft::parallel_for(1000, WEFT_LAMBDA(long i) { map.erase(3 * i << 40); });
  std::erase_if(model, [](const auto& entry) { return (entry.first >> 40) % 3 == 0; });
  decltype(map)::HostMirror host;
  weft::deep_copy(host, map);
  std::map<long, int> found;
  for (unsigned slot = 0; slot < host.capacity(); ++slot) {
    if (host.valid_at(slot) && host.find(host.key_at(slot)) == slot)
      found[host.key_at(slot)] = host.value_at(slot);
  }
  CHECK((found == model));
  CHECK((!host.exists(0) && !host.valid_at(host.find(1))));
  map.clear();
  CHECK(map.size() == 0);
}

TEST_CASE("a HashMap without values is a set, also of structs") {
  using Cell = weft::Array<int, 3>;
  const weft::HashMap<Cell> cells(60);
  weft::parallel_for(1000, WEFT_LAMBDA(int i) { cells.insert({i % 3, i % 4, i % 5}); });
  CHECK(cells.size() == 60);
  CHECK_THROWS_WITH(weft::HashMap<int>(-1), ContainsSubstring("-1 entries"));
}

TEMPLATE_TEST_CASE("both sides can touch shared memory", "", weft::SharedSpace, weft::SharedHostPinnedSpace) {
  const View<int*, TestType> shared("shared", 4);
  const View<int, TestType> total("total");
  shared(3) = 10;
  const View<const int*> seen_from_device = shared;
  weft::parallel_for(4, WEFT_LAMBDA(int i) { shared(i) += i; });
  weft::parallel_reduce(4, WEFT_LAMBDA(int i, int& sum) { sum += seen_from_device(i); }, total);
  weft::fence();
  CHECK((shared(3) == 13 && total() == 16));
  CHECK(weft::create_mirror_view(shared).data() == shared.data());
  CHECK(elements(shared) == std::vector{0, 1, 2, 13});
}
