// One row of the sweep: what it draws, and how it is timed.
#include "sweep/trial.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/measure.hpp"
#include "weft/random/generator.hpp"

namespace bench::sweep {

Trial::Trial(std::uint64_t seed, const std::string& kind, int number, bool quick)
    : seed_(weft::Random(seed, number).bits64()), quick_(quick) {
  for (const char letter : kind) seed_ = weft::Random(seed_, int{letter}).bits64();
}

double Trial::uniform() { return weft::Random(seed_, count_++).uniform(); }

Index Trial::between(Index least, Index most) {
  return least + weft::Random(seed_, count_++).below(most - least + 1);
}

Index Trial::size(Index least, Index most) {
  const auto low = static_cast<double>(least);
  const auto drawn = static_cast<Index>(low * std::pow(static_cast<double>(most + 1) / low, uniform()));
  const auto power = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(drawn)));
  return between(0, 5) == 0 && power >= least ? power : std::min(drawn, most);
}

Index Trial::elements(std::size_t bytes_each) {
  const Index least = unless_quick(on_gpu ? 2 << 20 : 256 << 10, 4 << 10);
  const Index most = unless_quick(on_gpu ? 512 << 20 : 256 << 20, 128 << 10);
  return std::max<Index>(size(least, most) / static_cast<Index>(bytes_each), 2);
}

Extents Trial::extents(int rank, Index product) {
  enum Style { even, ragged, short_last, short_first };
  const Style style = one_of(even, even, ragged, ragged, short_last, short_last, short_first);
  Extents drawn;
  for (int left = rank; left > 1; --left) {
    const double root = std::pow(static_cast<double>(product), 1.0 / left);
    const double spread = style == ragged ? std::sqrt(root) : 1.3;
    const Index least = std::max<Index>(std::llround(root / spread), 2);
    const bool is_short = drawn.empty() && style >= short_last;
    drawn.push_back(is_short ? between(2, 9)
                             : size(least, std::max<Index>(std::llround(root * spread), least)));
    product = std::max<Index>(product / drawn.back(), 2);
  }
  drawn.push_back(product);
  if (style == short_last) std::ranges::reverse(drawn);
  return drawn;
}

int Trial::matrix_extent() {
  return static_cast<int>(size(unless_quick(32, 2), unless_quick(on_gpu ? 4096 : 1500, 60)));
}

void Trial::time(const Action& ours, const Action& peer, const std::string& peer_name) {
  // Both sides use the same threads, so neither needs a pause for the other's to stop spinning.
  const Pace pace = quick_ ? Pace{1e-5, 0, 0} : Pace{0.004, 0.03, 0};
  peer();
  weft::fence();
  const std::vector<Timing> timings = measure({ours, peer}, [] { weft::fence(); }, pace);
  row_.seconds = timings[0].seconds;
  row_.peer_seconds = timings[1].seconds;
  row_.ratio = 1 / timings[1].speed;
  row_.peer = peer_name;
}

void Catalogue::draw(const char* name, void (*run)(Trial&)) { drawn.push_back({name, run}); }
void Catalogue::fix(const char* name, std::function<void(Trial&)> run) {
  fixed.push_back({name, std::move(run)});
}

}  // namespace bench::sweep
