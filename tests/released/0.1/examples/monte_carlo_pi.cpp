// Estimates π from the share of random points that fall inside a circle.
#include <cstdio>
#include <weft/random.hpp>

int main() {
  using weft::Index;
  constexpr Index streams = 100'000;
  constexpr int throws = 100;
  Index hits = 0;
  weft::parallel_reduce(
      "throw", streams,
      WEFT_LAMBDA(Index stream, Index & sum) {
        weft::Random random(2026, stream);
        for (int t = 0; t < throws; ++t) {
          const double x = random.uniform();
          const double y = random.uniform();
          sum += x * x + y * y < 1 ? 1 : 0;
        }
      },
      hits);

  const double share = static_cast<double>(hits) / (streams * throws);
  const double standard_error = 4 * weft::sqrt(share * (1 - share) / (streams * throws));
  std::printf("pi is %.7f, give or take %.7f\n", 4 * share, standard_error);
  return weft::abs(4 * share - weft::numbers::pi) < 4 * standard_error ? 0 : 1;
}
