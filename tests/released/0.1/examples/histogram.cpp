// A histogram of normal samples. Each team counts in its own scratch, and then adds that to the whole.
#include <cstdio>
#include <weft/weft.hpp>

int main() {
  using weft::Index;
  using Policy = weft::TeamPolicy<>;
  using Counts = weft::View<int*, Policy::execution_space::scratch_memory_space>;
  constexpr int bins = 16;
  constexpr Index teams = 100;
  constexpr Index per_team = 10'000;
  const auto bin_of = WEFT_LAMBDA(double x) {
    return weft::clamp(static_cast<int>(weft::floor(2 * x)) + bins / 2, 0, bins - 1);
  };

  const weft::View<double*> samples("samples", teams * per_team);
  weft::fill_normal(samples, 3);
  const weft::View<int*, weft::MemoryTraits<weft::Atomic>> histogram("histogram", bins);
  weft::parallel_for(
      "count", Policy(teams, weft::AUTO).set_scratch_size(0, weft::PerTeam(Counts::shmem_size(bins))),
      WEFT_LAMBDA(const Policy::member_type& member) {
        const Counts counts(member.team_scratch(0), bins);
        const Index first = member.league_rank() * per_team;
        weft::parallel_for(weft::TeamThreadRange(member, counts.size()), [&](Index b) { counts(b) = 0; });
        member.team_barrier();
        weft::parallel_for(weft::TeamThreadRange(member, first, first + per_team),
                           [&](Index i) { weft::atomic_inc(&counts(bin_of(samples(i)))); });
        member.team_barrier();
        weft::parallel_for(weft::TeamThreadRange(member, counts.size()),
                           [&](Index b) { histogram(b) += counts(b); });
      });

  std::vector<int> expected(bins);
  for (const double sample : weft::to_vector(samples)) ++expected.data()[bin_of(sample)];
  const std::vector<int> found = weft::to_vector(histogram);
  for (int b = 0; b < bins; ++b) {
    std::printf("%4.1f %7d %s\n", 0.5 * b - 4, found.data()[b],
                std::string(static_cast<std::size_t>(found.data()[b] / 4000), '#').c_str());
  }
  return found == expected ? 0 : 1;
}
