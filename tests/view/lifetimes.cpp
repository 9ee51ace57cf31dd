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

using HostRange = weft::RangePolicy<weft::DefaultHostExecutionSpace>;

struct OwnWorkspace {
  View<int*, HostSpace> counts;
  View<int*, HostSpace> workspace;

  explicit OwnWorkspace(const View<int*, HostSpace>& out) : counts(out) {}
  OwnWorkspace(const OwnWorkspace& other) noexcept : counts(other.counts) {
    const View<int*, HostSpace> made("workspace", 1);
    workspace = made;
  }

  void operator()(Index i) const { counts(i) = workspace.use_count(); }
};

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

TEST_CASE("a kernel's copies of the views that it captured count no reference") {
  const View<int*, HostSpace> seen("seen", 100);
  const auto body = [seen, original = &seen](Index i) {
    const int before = original->use_count();
    const auto part = weft::subview(seen, weft::pair(i, i + 1));
    part(0) += 1 + original->use_count() - before + part.use_count();
  };
  weft::parallel_for(HostRange(0, 100), body);
  weft::parallel_for(HostRange(0, 100), [body, costly_to_copy = std::vector{5}](Index i) { body(i); });
  CHECK(test::elements(seen) == std::vector<int>(100, 2));
}

TEST_CASE("a view that is made in a host kernel lives as long as its copies") {
  using Owner = View<Counted*, HostSpace>;
  std::vector<Owner> kept(8);
  const View<Owner*, HostSpace> inner("inner", 8);
  weft::parallel_for(weft::RangePolicy<weft::Serial>(0, 8), [&kept, inner](std::size_t i) {
    const Owner made("made", 3);
    kept[i] = weft::subview(made, weft::pair(1, 2));
    inner(i) = made;
  });
  CHECK(Counted::alive == 24);
  CHECK(kept[7].use_count() == 2);
  kept.clear();
  weft::deep_copy(inner, Owner());
  CHECK(Counted::alive == 0);
}

TEST_CASE("a host kernel may resize, convert and return views") {
  using Numbers = View<int*, HostSpace>;
  const Numbers sums("sums", 50);
  weft::parallel_for(HostRange(0, 50), [=](int i) {
    const auto make = [i]() -> View<const int*, HostSpace> {
      Numbers numbers("numbers", 2);
      numbers(1) = i;
      weft::resize(numbers, 400);
      return numbers;
    };
    const auto made = make();
    const Numbers other("other", 400);
    sums(i) = made(1) + 100 * made.use_count() + other(1);
  });
  for (int i = 0; i < 50; ++i) CHECK(sums(i) == i + 100);
}

TEST_CASE("a view that a kernel reaches by reference is counted") {
  View<Counted*, HostSpace> shared("shared", 2);
  View<Counted*, HostSpace> taken;
  weft::parallel_for(weft::RangePolicy<weft::Serial>(0, 1), [&](Index) {
    taken = shared;
    shared = {};
  });
  CHECK(Counted::alive == 2);
}

TEST_CASE("a body's copy constructor may allocate a view") {
  const View<int*, HostSpace> counts("counts", 20);
  weft::parallel_for(HostRange(0, 20), OwnWorkspace(counts));
  CHECK(test::elements(counts) == std::vector<int>(20, 1));
}

TEST_CASE("inner views that their user constructs and destroys are released once") {
  using Inner = View<Counted*, HostSpace>;
  const Inner held("held", 1);
  {
    const View<Inner*, HostSpace> outer(weft::view_alloc("outer", weft::WithoutInitializing), 3);
    new (&outer(0)) Inner("own", 4);
    new (&outer(1)) Inner(held);
    outer(2) = held;  // left to the outer view
    outer(0).~Inner();
    outer(1).~Inner();
    CHECK(Counted::alive == 1);
    CHECK(held.use_count() == 2);
  }
  CHECK(Counted::alive == 1);
  CHECK(held.use_count() == 1);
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

TEST_CASE("a large host view reuses a released one's memory, and still starts as zeros") {
  using Large = weft::View<char*, weft::HostSpace>;
  constexpr std::size_t size = (std::size_t{32} << 20) + 8;
  weft::release_cached_memory();
  std::uintptr_t address = 0;
  {
    const Large first("first", size);
    first(size - 1) = 'x';
    address = reinterpret_cast<std::uintptr_t>(first.data());
  }
  const Large other(weft::view_alloc("other", weft::WithoutInitializing), size - 4);
  const Large second("second", size);
  const Large third(weft::view_alloc("third", weft::WithoutInitializing), size);
  CHECK(reinterpret_cast<std::uintptr_t>(second.data()) == address);
  CHECK(second(size - 1) == 0);
  CHECK(third.data() != second.data());
}
