// How a kernel reaches the threads of a CPU: repeated, nested, and with indices taken as `int`.
#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/views.hpp"

using weft::Index;

namespace {

using Host = weft::DefaultHostExecutionSpace;
using HostRange = weft::RangePolicy<Host>;

// Its copy learns the length from a pointer into the original, so a copy of its bytes would not do.
class ShortList {
 public:
  ShortList(int count, int* lengths) : end_(items_ + count), lengths_(lengths) {}
  ShortList(const ShortList& other) noexcept
      : end_(items_ + (other.end_ - other.items_)), lengths_(other.lengths_) {}
  ShortList& operator=(const ShortList&) = delete;

  void operator()(Index i) const { lengths_[i] = static_cast<int>(end_ - items_); }

 private:
  int items_[4] = {};
  const int* end_;
  int* lengths_;
};

// Launches itself twice over, until it has written each of 2^depth places.
struct Halves {
  int* places;
  int depth;

  void operator()(Index half) const {
    int* const own = places + (half << (depth - 1));
    if (depth == 1) {
      ++*own;
    } else {
      weft::parallel_for(HostRange(0, 2), Halves{own, depth - 1});
    }
  }
};

}  // namespace

TEST_CASE("each launch of one kernel sees its own captures") {
  std::vector<int> seen(64);
  for (const int value : {0, 0, 7, 7, 8, 0}) {
    const auto held = std::make_shared<int>(value);
    weft::parallel_for(HostRange(0, 64),
                       [held, value, out = seen.data()](Index i) { out[i] = *held + value; });
    CHECK(std::ranges::count(seen, 2 * value) == 64);
    CHECK(held.use_count() == 1);
  }
}

TEST_CASE("a functor that points into itself is copied by its own constructor") {
  std::vector<int> lengths(64);
  for (const int count : {3, 3, 4, 0}) {
    weft::parallel_for(HostRange(0, 64), ShortList(count, lengths.data()));
    CHECK(std::ranges::count(lengths, count) == 64);
  }
}

TEST_CASE("a host kernel may launch its own kind") {
  std::vector<int> places(64);
  weft::parallel_for(HostRange(0, 2), Halves{places.data(), 6});
  CHECK(std::ranges::count(places, 1) == 64);
}

TEST_CASE("a body that takes int reaches both ends of that type") {
  constexpr int count = 1000;
  const Index first = GENERATE(Index{INT32_MIN}, Index{INT32_MAX} - count + 1);
  const HostRange range(first, first + count);
  const weft::MDRangePolicy<Host, weft::Rank<2>> box({0, first}, {40, first + count});
  std::vector<Index> expected(count);
  std::iota(expected.begin(), expected.end(), first);
  const Index total = std::accumulate(expected.begin(), expected.end(), Index{0});
  std::vector<Index> seen(count);
  Index* const at = seen.data();

  Index sum = 0;
  weft::parallel_reduce(range, [](int i, Index& own) { own += i; }, sum);
  CHECK(sum == total);
  weft::parallel_reduce(box, [](int, int i, Index& own) { own += i; }, sum);
  CHECK(sum == 40 * total);
  using LeftBox = weft::MDRangePolicy<Host, weft::Rank<2, weft::Iterate::Left>>;
  weft::parallel_reduce(
      LeftBox({0, first}, {40, first + count}), [](int, int i, Index& own) { own += i; }, sum);
  CHECK(sum == 40 * total);
  weft::parallel_scan(range, [](int i, Index& own, bool) { own += i; }, sum);
  CHECK(sum == total);

  weft::parallel_for(range, [=](int i) { at[i - first] = i; });
  CHECK(seen == expected);
  weft::parallel_for(box, [=](int row, int i) {
    if (row == 39) at[i - first] -= i;
  });
  CHECK(seen == std::vector<Index>(count));
}

#ifdef WEFT_HAS_OPENMP
TEST_CASE("a reduction over a box of one short row uses every thread") {
  const weft::MDRangePolicy<weft::OpenMP, weft::Rank<2>> row(weft::OpenMP(4), {0, 0}, {1, 8});
  unsigned threads = 0;
  weft::parallel_reduce(
      row, [](int, int, unsigned& seen) { seen |= 1U << weft::thread_in_launch(); }, weft::BOr(threads));
  CHECK(threads == 0b1111);
}
#endif

namespace {

struct LoopAndSum {
  int* visits = nullptr;

  void operator()(int /*i*/, long /*j*/) const { ++*visits; }
  void operator()(int i, int& sum) const { sum += i; }
};

}  // namespace

TEST_CASE("a body may take its value as any reference that can change it") {
  const auto total_of = [](const auto& body) {
    int total = 0;
    weft::parallel_reduce(weft::RangePolicy<weft::Serial>(0, 5), body, total);
    return total;
  };
  int visits = 0;
  weft::parallel_for(weft::MDRangePolicy(weft::Serial(), {0, 0}, {2, 3}), LoopAndSum{&visits});
  CHECK(total_of(LoopAndSum{&visits}) == 10);
  CHECK(visits == 6);
  CHECK(total_of([](auto i, int& sum) { sum += static_cast<int>(std::max(i, Index{0})); }) == 10);
  CHECK(total_of([](int i, auto&& sum) { sum += i; }) == 10);
  CHECK(total_of([](int i, std::reference_wrapper<int> sum) { sum.get() += i; }) == 10);
}

namespace {

struct JoinsCopies {
  using value_type = int;

  void operator()(int i, int& sum) const { sum += i; }
  void join(int /*into*/, const int& /*from*/) const {}
};

}  // namespace

TEST_CASE("child: a functor whose join takes a copy", "[.]") {
  int total = 0;
  weft::parallel_reduce(weft::RangePolicy<weft::Serial>(0, 5), JoinsCopies{}, total);
  JoinsCopies{}.join(total, total);
  CHECK(total == 10);
}

TEST_CASE("a join that cannot change its value gets a warning", "[child]") {
  const test::Child child = test::run_child("child: a functor whose join takes a copy");
  CHECK(child.passed());
  CHECK_THAT(child.output, ContainsSubstring("a functor's join is not used"));
}
