// Values that a GPU's registers cannot hold, in a team's reductions, scans and broadcasts.
#include "team/narrow_elements.hpp"
#include "team/shapes.hpp"

using test::Member;
using weft::Index;

namespace {

struct Histogram {
  static constexpr int bins = 200;
  using value_type = weft::Array<Index, bins>;
  value_type* result;

  WEFT_FUNCTION void init(value_type& value) const { value = {}; }
  WEFT_FUNCTION void join(value_type& into, const value_type& from) const {
    for (int bin = 0; bin < bins; ++bin) into[bin] += from[bin];
  }
  WEFT_FUNCTION value_type& reference() const { return *result; }
};

}  // namespace

TEST_CASE("a value may be too large for each warp to have one in shared memory") {
  const test::Policy policy = test::generate_policy(2);
  const test::Faults faults{};
  weft::parallel_for(
      policy, WEFT_LAMBDA(const Member& member) {
        Histogram::value_type counts{};
        int terms = 0;
        weft::parallel_reduce(
            weft::TeamVectorRange(member, 10 * Histogram::bins),
            [&](int i, int& own_terms, Histogram::value_type& own) {
              ++own_terms;
              own[i % Histogram::bins] += i;
            },
            terms, Histogram{&counts});
        faults.expect(0, terms == 10 * Histogram::bins);
        for (int bin = 0; bin < Histogram::bins; ++bin)
          faults.expect(0, counts[bin] == 10 * bin + 45 * Histogram::bins);

        weft::parallel_scan(
            weft::TeamThreadRange(member, Histogram::bins),
            [&](int i, Histogram::value_type& own, bool final) {
              if (final) faults.expect(1, own[i] == 0 && (i == 0 || (own[0] == 1 && own[i - 1] == i)));
              own[i] += i + 1;
            },
            Histogram{&counts});

        counts[Histogram::bins - 1] += member.team_rank();
        member.team_broadcast(counts, member.team_size() - 1);
        faults.expect(
            2, counts[0] == 1 && counts[Histogram::bins - 1] == Histogram::bins + member.team_size() - 1);

        member.team_reduce(Histogram{&counts});
        faults.expect(3, counts[0] == member.team_size() && counts[1] == Index{2} * member.team_size());
      });
  faults.check(4, 2);
}

TEST_CASE("a value may have many narrow elements") {
  const test::Faults faults{};
  weft::parallel_for(
      test::generate_policy(2), WEFT_LAMBDA(const Member& member) {
        test::check_narrow_elements(member, [&](int which, bool holds) { faults.expect(which, holds); });
      });
  faults.check(5, 2);
}
