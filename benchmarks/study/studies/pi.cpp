// The pi study: three ways to share Monte Carlo samples among threads.
#include <cmath>
#include <memory>

#include "experiment.hpp"
#include "machine/by_hand.hpp"

namespace study {
namespace {

using Teams = weft::TeamPolicy<>;
constexpr int team_size = 1024;
constexpr Index most_samples = Index{1} << 40;

// With `Points` fixed the compiler unrolls the generator's refills, as it would in a user's kernel.
template <int Points>
struct Throw {
  WEFT_FORCE_INLINE void operator()(Index stream, Index& hits) const { hits += hits_of(stream, Points); }
};

struct ThrowInTeam {
  int points;

  WEFT_FORCE_INLINE void operator()(const Teams::member_type& member, Index& hits) const {
    hits += hits_of(member.team_rank(), points);
  }
};

template <int Points>
Index in_range(Index streams, int /*points*/) {
  Index hits = 0;
  weft::parallel_reduce("pi", streams, Throw<Points>{}, hits);
  return hits;
}

Index in_one_team(Index /*streams*/, int points) {
  Index hits = 0;
  weft::parallel_reduce("pi", Teams(1, team_size), ThrowInTeam{points}, hits);
  return hits;
}

using Count = Index (*)(Index streams, int points);

// The count must be exactly the baseline's on the same streams, and within six standard errors of pi / 4.
Trial estimate(Index samples, int points, const std::vector<std::pair<const char*, Count>>& counts) {
  Trial trial;
  const auto hits = std::make_shared<Index>();
  const auto expected = std::make_shared<Index>();
  trial.load = [=] { *expected = by_hand::hits(samples / points, points); };
  const Action check = [=] {
    const double share = weft::numbers::pi / 4;
    const double error = static_cast<double>(*hits) - scaled(share, samples);
    if (*hits == *expected && std::abs(error) < 6 * std::sqrt(scaled(share * (1 - share), samples))) return;
    throw weft::Error(std::to_string(*hits) + " of " + std::to_string(samples) +
                      " samples hit the circle, and a plain loop finds " + std::to_string(*expected));
  };
  for (const auto& [name, count] : counts) {
    trial.contenders.push_back({name,
                                {},
                                [=, run = count] { *hits = run(samples / points, points); },
                                {[=] { *hits = -1; }, check}});
  }
  return trial;
}

}  // namespace

Plan pi_plan(const Sizes& sizes) {
  struct Form {
    const char* name;
    int points;  // for each thread; zero if the team's size settles it
    std::vector<std::pair<const char*, Count>> counts;
  };
  const Form forms[] = {{"one team of 1024", 0, {{"weft", in_one_team}}},
                        {"one sample per thread", 1, {{"weft", in_range<1>}, {"by hand", by_hand::hits}}},
                        {"64 samples per thread", 64, {{"weft", in_range<64>}, {"by hand", by_hand::hits}}}};
  Plan plan;
  for (const Form& form : forms) {
    for (const Index samples : chosen_or(sizes.samples, {1 << 18, 1 << 22, 1 << 26, 1 << 30})) {
      if (samples % team_size != 0 || samples > most_samples) {
        throw weft::Error("pi: cannot draw " + std::to_string(samples) +
                          " samples; they must be a multiple of 1024, up to 2^40");
      }
      const int points = form.points > 0 ? form.points : static_cast<int>(samples / team_size);
      plan.push_back({form.name, {}, samples, Limit::float_flops, scaled(3, samples), 0, [=] {
                        return estimate(samples, points, form.counts);
                      }});
    }
  }
  return plan;
}

}  // namespace study
