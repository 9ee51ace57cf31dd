// Bad indices, memory of the wrong side, and elements that were never written.
#include "checked/planted.hpp"
#include "weft/random.hpp"

using test::counting;
using test::elements;
using test::unwritten;
using weft::Index;
using weft::parallel_for;
using weft::View;

PLANTED("a stencil that runs to the edge",
        R"(in kernel "slope": iteration 3: index (4) is out of bounds for View "u" of 4)",
        "Usual fix: compare the policy's bounds") {
  const auto u = counting("u", 4);
  const View<double*> slope("slope", 4);
  parallel_for("slope", bug ? 4 : 3, [=](Index i) { slope(i) = u(i + 1) - u(i); });
  CHECK(elements(slope) == std::vector<double>{1, 1, 1, 0});
}

PLANTED("swapped indices that stay inside the allocation",
        R"(iteration (0, 2): index (2, 0) is out of bounds for View "a" of 2×3)") {
  const View<int**> a("a", 2, 3);
  parallel_for("fill", weft::MDRangePolicy({0, 0}, {2, 3}),
               [=](int i, int j) { (bug ? a(j, i) : a(i, j)) = 1; });
  CHECK(elements(weft::subview(a, 1, weft::ALL)) == std::vector{1, 1, 1});
}

PLANTED("a ghost layer that is too thin", R"(index (-2) is out of bounds for OffsetView "u")", "Usual fix") {
  const weft::OffsetView<int*> u("u", {bug ? -1 : -2, 3});
  int total = 1;
  weft::parallel_reduce("wide", 4, [=](int i, int& sum) { sum += u(i - 2); }, total);
  CHECK(total == 0);
}

PLANTED("a kernel that captures the mirror",
        R"(in kernel "scale": iteration 0: element (0) of View "x_mirror" is in host memory)",
        "Usual fix: capture the device's view") {
  const auto x = counting("x", 3);
  const auto mirror = weft::create_mirror_view_and_copy(weft::HostSpace{}, x);
  parallel_for("scale", 3, [=](Index i) { x(i) = 2 * (bug ? mirror(i) : x(i)); });
  CHECK(elements(x) == std::vector<double>{0, 2, 4});
}

PLANTED("a host loop over a device view", R"(in kernel "input": element (0) of View "x" is in GPU memory)",
        "create_mirror_view_and_copy") {
  const View<int*> x("x", 3);
  const auto mirror = weft::create_mirror_view(x);
  parallel_for("input", weft::RangePolicy<weft::Serial>(0, 3), [=](int i) { (bug ? x(i) : mirror(i)) = i; });
  weft::deep_copy(x, mirror);
  CHECK(elements(x) == std::vector{0, 1, 2});
}

PLANTED("a device view over the memory of a vector", "an unmanaged View lies in host memory",
        "Usual fix: a view's type must name") {
  std::vector<int> values{1, 2, 3};
  const auto copy = test::view_of(values);
  const View<int*> x(bug ? values.data() : copy.data(), 3);
  int total = 0;
  weft::parallel_reduce("sum", 3, [=](int i, int& sum) { sum += x(i); }, total);
  CHECK(total == 6);
}

PLANTED("a view that was never allocated", R"(in kernel "store": iteration 0: a View refers to no memory)") {
  const View<int> result = bug ? View<int>() : View<int>("result");
  parallel_for("store", 1, [=](int) { result() = 3; });
  CHECK(test::element(result) == 3);
}

TEST_CASE("host code that touches device memory gets an error that names the element") {
  const View<int**> a("a", 2, 3);
  CHECK_THROWS_WITH(a(1, 2), ContainsSubstring(R"(element (1, 2) of View "a" is in GPU memory)"));
  const View<int*, weft::HostSpace> disguised(a.data(), 6);
  CHECK_THROWS_WITH(disguised(3), ContainsSubstring(R"(element (1, 1) of View "a" is in GPU memory)"));
}

PLANTED("a sum that starts from unwritten memory",
        R"(in kernel "add": iteration 0 reads element (0) of View "y", which was never written)",
        "drop WithoutInitializing") {
  const auto y = bug ? unwritten<double>("y", 3) : View<double*>("y", 3);
  parallel_for("add", 3, [=](int i) { y(i) += i + 1; });
  CHECK(elements(y) == std::vector<double>{1, 2, 3});
}

PLANTED("counts that start from unwritten memory",
        R"(reads element (0) of View "counts", which was never written)") {
  const auto counts = unwritten<long>("counts", 2);
  if (!bug) weft::deep_copy(counts, 0);
  parallel_for("count", 6, [=](int i) { weft::atomic_inc(&counts(i % 2)); });
  CHECK(elements(counts) == std::vector<long>{3, 3});
}

PLANTED("a boundary that the sweep never fills",
        R"(iteration 4 reads element (4) of View "next", which was never written)") {
  const auto next = unwritten<float>("next", 5);
  parallel_for("sweep", bug ? 4 : 5, [=](int i) { next(i) = 2; });
  const View<const float*> result = next;
  float total = 0;
  weft::parallel_reduce("norm", 5, [=](int i, float& sum) { sum += result(i); }, total);
  CHECK(total == 10);
}

PLANTED("a minimum that is compared with garbage and then overwritten",
        R"(reads element (0) of View "least", which was never written)") {
  const auto least = unwritten<int>("least", 3);
  if (!bug) weft::deep_copy(least, 100);
  parallel_for("minimum", 3, [=](int i) {
    if (i < least(i)) least(i) = i;
  });
  CHECK(elements(least) == std::vector{0, 1, 2});
}

PLANTED("an unwritten neighbour list that is used as an index",
        R"(iteration 2 reads element (2) of View "partner", which was never written)") {
  const auto partner = unwritten<int>("partner", 3);
  const auto x = counting("x", 3);
  parallel_for(bug ? 2 : 3, [=](int i) { partner(i) = 2 - i; });
  double total = 0;
  weft::parallel_reduce("gather", 3, [=](int i, double& sum) { sum += x(partner(i)); }, total);
  CHECK(total == 3);
}

PLANTED("a mirror that is copied over before it is filled",
        R"(reads element (1) of View "x", which was never written)") {
  const View<double*> x("x", 2);
  const auto mirror = weft::create_mirror_view(weft::WithoutInitializing, x);
  for (int i = 0; i < (bug ? 1 : 2); ++i) mirror(i) = 4;
  weft::deep_copy(x, mirror);
  double total = 0;
  weft::parallel_reduce("sum", 2, [=](int i, double& sum) { sum += x(i); }, total);
  CHECK(total == 8);
}

PLANTED("a mask of bytes that is never set", R"(of View "mask", which was never written)") {
  const auto mask = unwritten<unsigned char>("mask", 4096);
  if (!bug)
    parallel_for(4096, [=](int i) {
      mask(i) = static_cast<unsigned char>(i / 4);
    });  // every value, at every place in a word
  int total = 0;
  weft::parallel_reduce("count", 4096, [=](int i, int& sum) { sum += mask(i); }, total);
  CHECK(total == 16 * 255 * 256 / 2);
}

TEST_CASE("random integers that land near the poison are stores") {
  const auto hashes = unwritten<unsigned>("hashes", 200'000);
  parallel_for(hashes.size(),
               [=](Index i) { hashes(i) = static_cast<unsigned>(weft::Random(1, i).below(Index{1} << 32)); });
  const auto near = [](unsigned hash) { return hash - weft::detail::poison + 100'000 < 200'000; };
  CHECK(std::ranges::any_of(elements(hashes), near));
}

TEST_CASE("a kernel may make a view over its own variables") {
  int total = 0;
  weft::parallel_reduce(
      3,
      [](int i, int& sum) {
        int own[2];
        const View<int*> view(&own[0], 2);
        view(1) = i;
        sum += view(1);
      },
      total);
  CHECK(total == 3);
}
