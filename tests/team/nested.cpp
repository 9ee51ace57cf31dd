// Loops, reductions and scans inside teams.
#include "team/shapes.hpp"

using test::Member;
using weft::Index;
using weft::View;

namespace {

struct Bins {
  using value_type = int[];
  int value_count = 100;

  WEFT_FUNCTION void operator()(const Member& member, int* bins) const {
    bins[member.league_rank() % 100] += 1;
  }
};

// Appending digits does not commute.
struct Digits {
  struct value_type {
    unsigned number;
    unsigned scale;
  };
  value_type* result;

  WEFT_FUNCTION void init(value_type& value) const { value = {0, 1}; }
  WEFT_FUNCTION void join(value_type& into, const value_type& from) const {
    into = {into.number * from.scale + from.number, into.scale * from.scale};
  }
  WEFT_FUNCTION value_type& reference() const { return *result; }
};

template <class Range>
WEFT_FUNCTION void check_scans(const test::Faults& faults, const Range& range, int which) {
  int total = -1;
  weft::parallel_scan(
      range,
      [&](int i, int& sum, bool final) {
        if (final) faults.expect(which, sum == i * (i - 1) / 2 - 1);
        sum += i;
      },
      total);
  faults.expect(which + 1, total == 149 * 150 / 2 - 1);

  Digits::value_type all{};
  const Digits digits{&all};
  weft::parallel_scan(
      range,
      [&](unsigned i, Digits::value_type& value, bool final) {
        unsigned expected = 0;
        for (unsigned before = 2; final && before < i; ++before) expected = 3 * expected + before;
        if (final) faults.expect(which + 2, value.number == expected && value.scale % 2 == 1);
        digits.join(value, {i, 3});
      },
      digits);
}

}  // namespace

TEST_CASE("nested loops visit each index once") {
  const test::Policy policy = test::generate_policy(3);
  const View<int***> visits("visits", 3, 41, 37);
  weft::parallel_for(
      policy, WEFT_LAMBDA(const Member& member) {
        const auto own = weft::subview(visits, member.league_rank(), weft::ALL, weft::ALL);
        weft::parallel_for(weft::TeamThreadRange(member, -1, 40), [&](int i) {
          weft::parallel_for(weft::ThreadVectorRange(member, 37), [&](int j) { own(i + 1, j) += 1; });
          weft::single(weft::PerThread(member), [&] { own(i + 1, 36) *= 5; });
        });
        member.team_barrier();
        weft::parallel_for(weft::TeamVectorRange(member, own.size()),
                           [&](int e) { own(e % 41, e / 41) += 10; });
        weft::parallel_for(weft::TeamThreadRange(member, 5, 2), [&](int) { own(0, 0) = -1; });
        member.team_barrier();
        weft::single(weft::PerTeam(member), [&] { own(0, 0) += 100; });
      });
  const auto host = test::to_host(visits);
  int wrong = 0;
  for (int e = 0; e < 3 * 41 * 37; ++e) {
    wrong += host(e % 3, e / 3 % 41, e / 123) == (e < 3 ? 111 : e / 123 == 36 ? 15 : 11) ? 0 : 1;
  }
  CAPTURE(policy.team_size(), policy.vector_length());
  CHECK(wrong == 0);
}

TEST_CASE("team reductions in a row reach every member and lane") {
  const test::Policy policy = test::generate_policy(2);
  const test::Faults faults{};
  weft::parallel_for(
      policy, WEFT_LAMBDA(const Member& member) {
        int sum = -1;
        weft::parallel_reduce(
            weft::TeamThreadRange(member, 300),
            [&](int i, int& outer) {
              int inner = -1;
              weft::parallel_reduce(weft::ThreadVectorRange(member, i), [](int, int& s) { ++s; }, inner);
              outer += inner;
            },
            sum);
        faults.expect(0, sum == 299 * 150);
        double least = 0;
        weft::parallel_reduce(
            weft::TeamVectorRange(member, 3, 50),
            [](int i, int& s, double& m) {
              s += i;
              m = weft::min(m, 0.5 * i);
            },
            sum, weft::Min<double>(least));
        faults.expect(1, sum == 49 * 25 - 3 && least == 1.5);

        const int rank = member.team_rank();
        int largest = -rank - 1;
        member.team_reduce(weft::Max<int>(largest));
        faults.expect(2, largest == -1);
        faults.expect(3, member.team_scan(rank + 1) == rank * (rank + 1) / 2);
        int value = 10 * rank;
        member.team_broadcast(value, member.team_size() - 1);
        faults.expect(4, value == 10 * (member.team_size() - 1));
        weft::single(weft::PerTeam(member), [&](int& v) { v = 7 + rank; }, value);
        faults.expect(5, value == 7);
        weft::single(weft::PerThread(member), [&](int& v) { v = rank; }, value);
        faults.expect(6, value == rank);
      });
  CAPTURE(policy.team_size(), policy.vector_length());
  faults.check(7, 2 * policy.team_size());
}

TEST_CASE("nested scans keep their order and start from the identity") {
  const test::Policy policy = test::generate_policy(2);
  const test::Faults faults{};
  weft::parallel_for(
      policy, WEFT_LAMBDA(const Member& member) {
        check_scans(faults, weft::TeamThreadRange(member, 2, 150), 0);
        check_scans(faults, weft::TeamVectorRange(member, 2, 150), 3);
        if (member.team_rank() < 3) check_scans(faults, weft::ThreadVectorRange(member, 2, 150), 6);
        weft::parallel_scan(weft::TeamThreadRange(member, 9), [&](int i, double& sum, bool final) {
          faults.expect(9, !final || sum == i);
          ++sum;
        });
      });
  CAPTURE(policy.team_size(), policy.vector_length());
  faults.check(10, 2);
}

TEST_CASE("a reduction over a league counts each member once") {
  const test::Policy policy = test::generate_policy(5);
  Index members = -1;
  Index last = -1;
  weft::parallel_reduce(
      policy,
      WEFT_LAMBDA(const Member& member, Index& count, Index& most) {
        ++count;
        most = member.league_rank() * member.league_size() + member.team_rank();
      },
      members, weft::Max(last));
  CHECK(members == Index{5} * policy.team_size());
  CHECK(last == 19 + policy.team_size());
}

TEST_CASE("a long league reduces into an array and an empty one gives the identity") {
  std::vector<int> bins(100, -1);
  weft::parallel_reduce(test::Policy(20'000, 2, 2), Bins{}, bins.data());
  CHECK(bins == std::vector<int>(100, 400));
  weft::parallel_reduce(test::Policy(0, weft::AUTO), Bins{}, bins.data());
  CHECK(bins == std::vector<int>(100, 0));
}
