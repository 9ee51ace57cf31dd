// Who keeps a view's memory alive, and when it goes.
#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/views.hpp"

using weft::HostSpace;
using weft::Index;
using weft::View;

namespace {

struct Counted {
  static inline int alive = 0;
  Counted() { ++alive; }
  Counted(const Counted&) = delete;
  ~Counted() { --alive; }
};

struct StartsAtSeven {
  int value = 7;
};

View<int*> static_view;

}  // namespace

TEST_CASE("the last copy or subview frees the elements") {
  {
    View<Counted*, HostSpace> whole("whole", 5);
    const auto part = weft::subview(whole, weft::pair(1, 2));
    const View<Counted*, HostSpace, weft::MemoryUnmanaged> unmanaged = whole;
    CHECK(whole.use_count() == 2);
    CHECK(unmanaged.use_count() == 0);
    whole = {};
    CHECK(Counted::alive == 5);
  }
  CHECK(Counted::alive == 0);
}

TEST_CASE("elements start from their default constructor") {
  CHECK(test::to_host(View<StartsAtSeven*>("sevens", 1001))(1000).value == 7);
}

TEST_CASE("a copy made inside a kernel counts no reference") {
  const View<int*, HostSpace> seen("seen", 100);
  weft::parallel_for(weft::RangePolicy<weft::DefaultHostExecutionSpace>(0, 100), [&seen](Index i) {
    const auto copy = seen;
    copy(i) = seen.use_count();
  });
  CHECK(test::elements(seen) == std::vector<int>(100, 1));
}

TEST_CASE("a view of views owns them and a kernel can use them") {
  const View<int*> inner("inner", 4);
  {
    const View<View<int*>*, HostSpace> on_host("outer", 3);
    on_host(1) = inner;
    CHECK(inner.use_count() == 2);
    const auto outer = weft::create_mirror_view_and_copy(weft::DefaultExecutionSpace{}, on_host);
    weft::parallel_for(4, WEFT_LAMBDA(int i) { outer(1)(i) = i + outer(0).extent_int(0); });
    weft::fence();
  }
  CHECK(inner.use_count() == 1);
  CHECK(test::elements(inner) == std::vector{0, 1, 2, 3});
}

TEST_CASE("memory that a running kernel still uses is not handed to another instance") {
  const auto busy = weft::DefaultExecutionSpace::create_instance();
  const auto other = weft::DefaultExecutionSpace::create_instance();
  const View<int*> result("result", 64);
  {
    const View<int*> doomed("doomed", 64);
    weft::deep_copy(doomed, 3);
    weft::parallel_for(
        weft::RangePolicy(busy, 0, 64), WEFT_LAMBDA(int i) {
          const volatile int& value = doomed(i);
          int sum = 0;
          for (int turn = 0; turn < 20'000; ++turn) sum += value;
          result(i) = sum;
        });
  }
  const View<int*> next(weft::view_alloc("next", other), 64);
  weft::deep_copy(other, next, 1000);
  CHECK(test::elements(result) == std::vector<int>(64, 60'000));
}

TEST_CASE("child: a static view outlives main", "[.]") {
  static_view = test::view_of<int>({1, 2});
  static const auto instance = weft::DefaultExecutionSpace::create_instance();
  weft::deep_copy(instance, static_view, 5);
  CHECK(test::elements(static_view) == std::vector{5, 5});
}

TEST_CASE("a static view is released silently at exit", "[child]") {
  const test::Child child = test::run_child("child: a static view outlives main");
  CHECK(child.passed());
  CHECK_THAT(child.output, !ContainsSubstring("weft:"));
}
