// Times a 7-point stencil on a cube whose edge is the argument. Prints milliseconds, peak MiB and a checksum.
#include <sys/resource.h>

#include "weft/core.hpp"

int main(int argc, char** argv) try {
  using weft::Index;
  const Index n = argc == 2 ? std::stol(argv[1]) : 100;
  const weft::View<double***> in("in", n, n, n);
  const weft::View<double***> out("out", n, n, n);
  const weft::MDRangePolicy inside({1, 1, 1}, {n - 1, n - 1, n - 1});
  weft::parallel_for(
      inside, WEFT_LAMBDA(Index i, Index j, Index k) {
        in(i, j, k) = static_cast<double>((i * i * j + k * k * k) % 101);
      });
  double least = 1e9;
  for (int step = 1; step <= 5; ++step) {
    const weft::Timer timer;
    weft::parallel_for(
        "stencil", inside, WEFT_LAMBDA(Index i, Index j, Index k) {
          out(i, j, k) = in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) + in(i, j + 1, k) +
                         in(i, j, k - 1) + in(i, j, k + 1) - step * in(i, j, k);
        });
    least = weft::min(least, timer.seconds());
  }
  double total = 0;
  weft::parallel_reduce(
      inside, WEFT_LAMBDA(Index i, Index j, Index k, double& sum) { sum += out(i, j, k); }, total);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%.2f %ld %.0f\n", 1e3 * least, usage.ru_maxrss >> 10, total);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
