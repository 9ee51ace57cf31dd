// Heat diffusion in a periodic box, by the explicit 7-point scheme with ghost cells.
//
// A sine wave is an eigenvector of the scheme, so its decay is known exactly.
#include <cstdio>
#include <utility>
#include <weft/core.hpp>

namespace {

using weft::Index;
using Field = weft::OffsetView<double***>;

constexpr Index n = 48;
constexpr int steps = 200;
constexpr double rate = 0.1;  // diffusivity × time step / spacing²; stable up to 1/6
constexpr double angle = 2 * weft::numbers::pi / n;

WEFT_FUNCTION double wave(Index i, Index j, Index k) {
  return weft::sin(angle * static_cast<double>(i + 2 * j + 3 * k));
}

void fill_ghosts(const Field& u) {
  weft::parallel_for(
      "ghosts", weft::MDRangePolicy({0, 0}, {n, n}), WEFT_LAMBDA(Index a, Index b) {
        u(-1, a, b) = u(n - 1, a, b);
        u(a, -1, b) = u(a, n - 1, b);
        u(a, b, -1) = u(a, b, n - 1);
        u(n, a, b) = u(0, a, b);
        u(a, n, b) = u(a, 0, b);
        u(a, b, n) = u(a, b, 0);
      });
}

}  // namespace

int main() {
  const weft::MDRangePolicy cells({0, 0, 0}, {n, n, n});
  Field u("u", {-1, n}, {-1, n}, {-1, n});
  Field next("next", {-1, n}, {-1, n}, {-1, n});
  weft::parallel_for("start", cells, WEFT_LAMBDA(Index i, Index j, Index k) { u(i, j, k) = wave(i, j, k); });

  for (int step = 0; step < steps; ++step) {
    fill_ghosts(u);
    weft::parallel_for(
        "diffuse", cells, WEFT_LAMBDA(Index i, Index j, Index k) {
          const double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                                u(i, j, k - 1) + u(i, j, k + 1);
          next(i, j, k) = u(i, j, k) + rate * (around - 6 * u(i, j, k));
        });
    std::swap(u, next);
  }

  const double factor = 1 + rate * (2 * (weft::cos(angle) + weft::cos(2 * angle) + weft::cos(3 * angle)) - 6);
  const double amplitude = weft::pow(factor, steps);
  double squares = 0;
  weft::parallel_reduce(
      "error", cells,
      WEFT_LAMBDA(Index i, Index j, Index k, double& sum) {
        const double error = u(i, j, k) - amplitude * wave(i, j, k);
        sum += error * error;
      },
      squares);
  const double error = weft::sqrt(squares / (n * n * n));
  std::printf("after %d steps the amplitude is %.6f, with an error of %.1e\n", steps, amplitude, error);
  return error < 1e-13 ? 0 : 1;
}
