// Each way in which threads share a launch, forced onto two threads at least, for the sanitizers to watch.
#include <atomic>
#include <chrono>
#include <thread>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/tile.hpp"

#ifdef WEFT_HAS_OPENMP
using weft::Index;

namespace {

// Holds the first thread back until another arrives, so that it cannot claim all the work. Its atomics are
// relaxed, so that it orders nothing for ThreadSanitizer.
class Rendezvous {
 public:
  void arrive() {
    if (met()) return;
    std::thread::id first;
    const std::thread::id self = std::this_thread::get_id();
    if (!first_.compare_exchange_strong(first, self, std::memory_order_relaxed) && first != self)
      met_.store(true, std::memory_order_relaxed);
    while (!met() && std::chrono::steady_clock::now() < deadline_) std::this_thread::yield();
  }

  bool met() const { return met_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::thread::id> first_;
  std::atomic<bool> met_{false};
  std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + std::chrono::minutes(2);
};

using Threads = weft::OpenMP;
using ThreadsRange = weft::RangePolicy<Threads>;
using HostIndices = weft::View<Index*, weft::HostSpace>;
using HostFloats = weft::View<float**, weft::LayoutLeft, weft::HostSpace>;

struct WatchedProduct {
  HostFloats a, b, c;
  Rendezvous* threads;
  int* tiles;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    weft::atomic_inc(tiles);
    tile.add_product(a, b);
    tile.store(c, [&](Index, Index, float sum) {
      WEFT_IF_HOST(threads->arrive();)
      return sum;
    });
  }
};

}  // namespace

TEST_CASE("threads share a loop and a reduction") {
  constexpr Index count = 100'000;
  const HostIndices values("values", count);
  Rendezvous in_loop;
  weft::parallel_for(ThreadsRange(Threads(3), 0, count), [values, &in_loop](Index i) {
    in_loop.arrive();
    values(i) = i;
  });
  Rendezvous in_reduction;
  Index total = 0;
  weft::parallel_reduce(
      ThreadsRange(Threads(3), 0, count),
      [values, &in_reduction](Index i, Index& sum) {
        in_reduction.arrive();
        sum += values(count - 1 - i);
      },
      total);
  CHECK(in_loop.met());
  CHECK(in_reduction.met());
  CHECK(total == count * (count - 1) / 2);
}

TEST_CASE("threads pass prefixes to each other in a scan") {
  constexpr Index count = 1'000'000;
  const HostIndices prefixes("prefixes", count);
  Rendezvous threads;
  Index total = 0;
  weft::parallel_scan(
      ThreadsRange(Threads(3), 0, count),
      [prefixes, &threads](Index i, Index& sum, bool final) {
        threads.arrive();
        if (final) prefixes(i) = sum;
        sum += i;
      },
      total);
  Index wrong = 0;
  for (Index i = 0; i < count; ++i) wrong += prefixes(i) == i * (i - 1) / 2 ? 0 : 1;
  CHECK(threads.met());
  CHECK(wrong == 0);
  CHECK(total == count * (count - 1) / 2);
}

TEST_CASE("threads share a league of teams") {
  using League = weft::TeamPolicy<Threads>;
  const int team_size = GENERATE(1, 4);
  Rendezvous threads;
  Index members = 0;
  weft::parallel_reduce(
      League(Threads(3), 200, team_size),
      [&threads](const League::member_type& member, Index& count) {
        threads.arrive();
        member.team_barrier();
        ++count;
      },
      members);
  CHECK(threads.met());
  CHECK(members == Index{200} * team_size);
}

// One tile that several threads finish has gone through the queue. The depth makes it reuse both panels.
TEST_CASE("threads share the queue of one large product") {
  constexpr Index edge = 512;
  constexpr Index depth = 1200;
  const HostFloats a("a", edge, depth);
  const HostFloats b("b", depth, edge);
  const HostFloats c("c", edge, edge);
  Index inner = 0;
  for (Index k = 0; k < depth; ++k) {
    inner += (k % 5) * (k % 7);
    for (Index i = 0; i < edge; ++i) {
      a(i, k) = static_cast<float>((1 + i % 11) * (k % 5));
      b(k, i) = static_cast<float>((k % 7) * (1 + i % 13));
    }
  }
  Rendezvous threads;
  int tiles = 0;
  weft::parallel_for("queue", weft::TilePolicy<float, Threads>(Threads(3), edge, edge, depth),
                     WatchedProduct{a, b, c, &threads, &tiles});
  Index wrong = 0;
  for (Index j = 0; j < edge; ++j) {
    for (Index i = 0; i < edge; ++i)
      wrong += c(i, j) == static_cast<float>((1 + i % 11) * inner * (1 + j % 13)) ? 0 : 1;
  }
  CHECK(tiles == 1);
  CHECK(threads.met());
  CHECK(wrong == 0);
}

// CI runs these two by name, and expects a sanitizer's report.
TEST_CASE("planted: two threads write one element", "[.]") {
  const HostIndices shared("shared", 1);
  weft::parallel_for(ThreadsRange(Threads(2), 0, 100'000), [shared](Index i) { shared(0) += i; });
}

TEST_CASE("planted: the last thread writes past an array", "[.]") {
  std::vector<Index> values(100'000);
  weft::parallel_for(ThreadsRange(Threads(2), 0, 100'000), [at = values.data()](Index i) { at[i + 1] = i; });
}
#endif
