#include <cstdio>
#include <utility>
#include <weft/core.hpp>

using weft::Index;
using Plate = weft::View<double**>;

void step(const Plate& next, const Plate& now) {
  const weft::MDRangePolicy inside({1, 1}, {now.extent(0) - 1, now.extent(1) - 1});
  weft::parallel_for("step", inside, WEFT_LAMBDA(Index i, Index j) {
    next(i, j) = 0.25 * (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1));
  });
}

double total(const Plate& plate) {
  double heat;
  weft::parallel_reduce("total", weft::MDRangePolicy({0, 0}, {plate.extent(0), plate.extent(1)}),
                        WEFT_LAMBDA(Index i, Index j, double& sum) { sum += plate(i, j); }, heat);
  return heat;
}

int main() {
  Plate now("now", 64, 64), next("next", 64, 64);
  weft::deep_copy(weft::subview(now, weft::pair(24, 40), weft::pair(24, 40)), 100.0);
  for (int t = 0; t < 500; ++t) {
    step(next, now);
    std::swap(now, next);
  }
  const auto on_host = weft::create_mirror_view_and_copy(weft::HostSpace{}, now);
  std::printf("heat %.17g, centre %.17g\n", total(now), on_host(32, 32));
}
