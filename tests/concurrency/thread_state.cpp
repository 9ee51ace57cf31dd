// What belongs to one thread or one member of a team: its number, its stack, and its copy of a ScatterView.
#include <sys/wait.h>

#include <thread>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/views.hpp"
#include "weft/containers/scatter_view.hpp"

namespace test::thread_state {
namespace {

using weft::Index;
using Host = weft::DefaultHostExecutionSpace;
using HostTeams = weft::TeamPolicy<Host>;
using Counts = weft::View<Index*, weft::HostSpace>;

template <std::size_t Bytes>
[[gnu::noinline]] void use_end_of_frame() {
  volatile char frame[Bytes];
  for (std::size_t i = 0; i < 4096; ++i) frame[i] = 9;
  static_cast<void>(frame[0]);
}

void meet(const HostTeams::member_type& member) noexcept { member.team_barrier(); }

}  // namespace

TEST_CASE("each member of a team has a thread number of its own, also after a barrier") {
  const weft::View<Index**> numbers("numbers", 2, 4);
  weft::parallel_for(
      weft::TeamPolicy(1, 4), WEFT_LAMBDA(const weft::TeamPolicy<>::member_type& member) {
        numbers(0, member.team_rank()) = weft::thread_in_launch();
        member.team_barrier();
        numbers(1, member.team_rank()) = weft::thread_in_launch();
      });
  CHECK(elements(weft::subview(numbers, 0, weft::ALL)) == std::vector<Index>{0, 1, 2, 3});
  CHECK(elements(weft::subview(numbers, 1, weft::ALL)) == std::vector<Index>{0, 1, 2, 3});
}

TEST_CASE("a workspace for each thread number is never shared among the members of a league") {
  const Counts workspace("workspace", 3 * Host().concurrency());
  Index kept = 0;
  weft::parallel_reduce(
      HostTeams(40, 3),
      [=](const HostTeams::member_type& member, Index& sum) {
        const Index own = 3 * member.league_rank() + member.team_rank();
        workspace(weft::thread_in_launch()) = own;
        member.team_barrier();
        sum += workspace(weft::thread_in_launch()) == own ? 1 : 0;
      },
      kept);
  CHECK(kept == 120);
}

TEST_CASE("a launch inside a kernel numbers its threads from 0, and leaves the outer number alone") {
  Index right = 0;
  weft::parallel_reduce(
      weft::RangePolicy<Host>(0, 16),
      [](Index, Index& sum) {
        const Index outer = weft::thread_in_launch();
        Index inner = -1;
        weft::parallel_for(weft::RangePolicy<weft::Serial>(0, 1),
                           [&](Index) { inner = weft::thread_in_launch(); });
        sum += inner == 0 && weft::thread_in_launch() == outer ? 1 : 0;
      },
      right);
  CHECK(right == 16);
}

TEST_CASE("a member's large stack frame leaves the other members' variables alone") {
  const Counts sums("sums", 3);
  weft::parallel_for(HostTeams(1, 3), [=](const HostTeams::member_type& member) {
    volatile char own[100'000];
    for (auto& byte : own) byte = 1;
    member.team_barrier();
    if (member.team_rank() == 2) {
      use_end_of_frame<600'000>();
      use_end_of_frame<1'100'000>();
      use_end_of_frame<12'000'000>();
    }
    member.team_barrier();
    for (auto& byte : own) sums(member.team_rank()) += byte;
  });
  CHECK(elements(sums) == std::vector<Index>(3, 100'000));
}

TEST_CASE("an exception reaches the caller while other members wait in a noexcept function") {
  int passed = 0;
  const auto body = [&](const HostTeams::member_type& member) {
    if (member.team_rank() == 2) throw std::domain_error("member 2");
    meet(member);
    ++passed;
  };
  CHECK_THROWS_WITH(weft::parallel_for(HostTeams(1, 4), body), "member 2");
  CHECK(passed == 0);
}

TEST_CASE("each member of a team handles its own exception") {
  const Counts rethrown("rethrown", 3);
  weft::parallel_for(HostTeams(1, 3), [=](const HostTeams::member_type& member) {
    try {
      try {
        throw std::domain_error(std::to_string(10 + member.team_rank()));
      } catch (const std::domain_error&) {
        member.team_barrier();
        throw;
      }
    } catch (const std::domain_error& error) {
      rethrown(member.team_rank()) = std::stoi(error.what());
    }
  });
  CHECK(elements(rethrown) == std::vector<Index>{10, 11, 12});
}

TEST_CASE("a ScatterView keeps every update from launches that run at once") {
  const Counts counts("counts", 2);
  const Counts least("least", 1);
  const weft::ScatterView sums(counts);
  const weft::ScatterView<Counts, weft::ScatterMax> most(least);
  weft::deep_copy(least, -1000);
  for (int round = 1; round <= 2; ++round) {
    {
      std::vector<std::jthread> threads;
      threads.reserve(3);
      for (int t = 0; t < 3; ++t) {
        threads.emplace_back([=] {
          weft::parallel_for(weft::RangePolicy<Host>(0, 400'000), [=](Index i) {
            sums.access()(i % 2) += 1;
            most.access()(0).update(-10 - t);
          });
        });
      }
    }
    sums.contribute_into(counts);
    most.contribute_into(least);
    sums.reset();
    CHECK(elements(counts) == std::vector<Index>(2, Index{600'000} * round));
    CHECK(least(0) == -10);
  }
}

#ifdef WEFT_HAS_OPENMP
TEST_CASE("a ScatterView serves more threads than there were when it was made") {
  const Counts counts("counts", 1);
  const weft::ScatterView sums(counts);
  const weft::OpenMP many(Host().concurrency() + 3);
  weft::parallel_for(weft::RangePolicy(many, 0, 1000), [=](Index) { sums.access()(0) += 1; });
  sums.contribute_into(counts);
  CHECK(counts(0) == 1000);
}

TEST_CASE("child: a launch on each side of a fork", "[.]") {
  const auto count = [] {
    Index total = 0;
    weft::parallel_reduce(
        weft::RangePolicy(weft::OpenMP(2), 0, 1000), [](Index, Index& sum) { ++sum; }, total);
    return total;
  };
  CHECK(count() == 1000);
  if (fork() == 0) {
    alarm(20);
    _exit(count() == 1000 ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  CHECK(status == 0);
}

TEST_CASE("a child of fork can launch on the host", "[child]") {
  CHECK(run_child("child: a launch on each side of a fork", "TSAN_OPTIONS=\"$TSAN_OPTIONS die_after_fork=0\"")
            .passed());
}
#endif

}  // namespace test::thread_state
