// Scratch memory, and what a TeamPolicy refuses.
#include "support/child.hpp"
#include "team/shapes.hpp"

using test::Member;
using test::Policy;
using test::Scratch;

TEST_CASE("scratch views are aligned and belong to their team or member") {
  Policy policy = test::generate_policy(4);
  const int level = GENERATE(0, 1);
  policy.set_scratch_size(
      level, weft::PerTeam(Scratch<char*>::shmem_size(3) + Scratch<double* [2]>::shmem_size(1024)),
      weft::PerThread(Scratch<int*>::shmem_size(3)));
  const test::Faults faults{};
  weft::parallel_for(
      policy, WEFT_LAMBDA(const Member& member) {
        const Scratch<char*> letters(member.team_scratch(level), 3);
        const Scratch<double* [2]> shared(member.team_scratch(level), 1024);
        const Scratch<int*> own(member.thread_scratch(level), 3);
        faults.expect(0, reinterpret_cast<std::uintptr_t>(shared.data()) % 16 == 0);
        const auto mark = static_cast<double>(1000 * member.league_rank());
        weft::parallel_for(weft::TeamVectorRange(member, 2048),
                           [&](int e) { shared(e / 2, e % 2) = mark + e; });
        weft::parallel_for(weft::ThreadVectorRange(member, 3), [&](int e) { own(e) = member.team_rank(); });
        weft::single(weft::PerTeam(member), [&] { letters(2) = 'w'; });
        member.team_barrier();
        faults.expect(1, shared(1023 - member.team_rank(), 1) == mark + 2047 - 2 * member.team_rank());
        faults.expect(2, own(0) == member.team_rank() && own(2) == member.team_rank() && letters(2) == 'w');
      });
  CAPTURE(level, policy.team_size(), policy.vector_length());
  faults.check(3, 4 * policy.team_size());
}

TEST_CASE("teams that take turns with one scratch do not disturb each other") {
  int total = 0;
  const auto bytes = weft::PerTeam(sizeof(int));
  weft::parallel_reduce(
      Policy(12'000, 2, 32).set_scratch_size(0, bytes).set_scratch_size(1, bytes),
      WEFT_LAMBDA(const Member& member, int& sum) {
        const Scratch<int> near(member.team_shmem());
        const Scratch<int> far(member.team_scratch(1));
        weft::single(weft::PerTeam(member),
                     [&] { far() = -(near() = static_cast<int>(member.league_rank())); });
        member.team_barrier();
        sum += near() == member.league_rank() && far() == -near() ? 1 : 0;
      },
      total);
  CHECK(total == 24'000);
}

TEST_CASE("too much scratch is refused with the request and the limit") {
  const int level = GENERATE(0, 1);
  const std::size_t limit = Policy::scratch_size_max(level);
  const auto nothing = WEFT_LAMBDA(const Member&){};
  CHECK_THROWS_WITH(
      weft::parallel_for("greedy", Policy(1, 1).set_scratch_size(level, weft::PerTeam(limit + 16)), nothing),
      ContainsSubstring(std::to_string(limit + 16)) && ContainsSubstring(std::to_string(limit)));
  const Policy fitted = Policy(1, weft::AUTO).set_scratch_size(level, weft::PerThread(limit / 4));
  CHECK(fitted.team_size_max(nothing, weft::ParallelForTag{}) == 4);
  CHECK(fitted.team_size() <= 4);
  if (level == 0) CHECK_NOTHROW(weft::parallel_for(fitted, nothing));
}

TEST_CASE("impossible teams are refused") {
  CHECK_THROWS_WITH(Policy(1, 0), ContainsSubstring("the team size is 0"));
  CHECK_THROWS_WITH(Policy(1, 33, 32), ContainsSubstring("from 1 to 32"));
  CHECK_THROWS_WITH(Policy(1, weft::AUTO, 3), ContainsSubstring("vector length 3"));
  CHECK_THROWS_WITH(Policy(1, 1).set_scratch_size(2, weft::PerTeam(8)), ContainsSubstring("scratch level 2"));
  CHECK_THROWS_WITH(Policy(1, 1).set_scratch_size(0, weft::PerTeam(-8)), ContainsSubstring("-8 bytes"));
}

TEST_CASE("an exception in one member unwinds those that wait at a barrier") {
  using HostPolicy = weft::TeamPolicy<weft::Serial>;
  int unwound = 0;
  int passed = 0;
  struct Guard {
    int& count;
    ~Guard() { ++count; }
  };
  const auto body = [&](const HostPolicy::member_type& member) {
    const Guard guard{unwound};
    member.team_barrier();
    if (member.team_rank() == 0) throw std::domain_error("member 0");
    member.team_barrier();
    ++passed;
  };
  CHECK_THROWS_WITH(weft::parallel_for(HostPolicy(1, 5), body), "member 0");
  CHECK(unwound == 5);
  CHECK(passed == 0);
}

TEST_CASE("child: more scratch than was asked for", "[.]") {
  weft::parallel_for(
      Policy(1, 1).set_scratch_size(0, weft::PerTeam(64)),
      WEFT_LAMBDA(const Member& member) { Scratch<double*>(member.team_scratch(0), 9)(0) = 1; });
  weft::fence();
}

TEST_CASE("a view that outgrows its scratch aborts with both sizes", "[child]") {
  const test::Child child = test::run_child("child: more scratch than was asked for");
  CHECK(child.aborted());
  CHECK_THAT(child.output, ContainsSubstring("72 bytes are wanted, but 64 are left"));
}
