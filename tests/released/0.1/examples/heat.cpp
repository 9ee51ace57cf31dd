// Heat diffusion in a periodic box, by the explicit 7-point scheme with ghost cells.
//
// A sine wave is an eigenvector of the scheme, so its decay is known exactly. The run leaves a checkpoint
// in heat.npy, from which a second run must reach the same bits, and a plot in heat.svg.
#include <cstdio>
#include <fstream>
#include <utility>
#include <weft/array.hpp>
#include <weft/io.hpp>

namespace {

using weft::Index;
using Field = weft::OffsetView<double***>;

constexpr Index n = 48;
constexpr int steps = 200;
constexpr int checkpoint_step = 180;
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

Field new_field(const char* label) { return {label, {-1, n}, {-1, n}, {-1, n}}; }

// The cells without their ghosts.
auto interior(const Field& u) {
  const weft::pair inside(Index{1}, n + 1);
  return weft::subview(u.view(), inside, inside, inside);
}

void advance(Field& u, int count) {
  const weft::MDRangePolicy cells({0, 0, 0}, {n, n, n});
  Field next = new_field("next");
  for (int step = 0; step < count; ++step) {
    fill_ghosts(u);
    weft::parallel_for(
        "diffuse", cells, WEFT_LAMBDA(Index i, Index j, Index k) {
          const double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                                u(i, j, k - 1) + u(i, j, k + 1);
          next(i, j, k) = u(i, j, k) + rate * (around - 6 * u(i, j, k));
        });
    std::swap(u, next);
  }
}

// The middle plane, from blue through white to red.
bool plot(const char* path, const Field& u) {
  const auto plane = weft::subview(interior(u), n / 2, weft::ALL, weft::ALL);
  const auto shade = weft::create_mirror_view_and_copy(weft::HostSpace{},
                                                       weft::eval(plane / weft::maximum(weft::abs(plane))));
  std::ofstream svg(path);
  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 " << n << ' ' << n
      << "' shape-rendering='crispEdges'>\n";
  for (Index j = 0; j < n; ++j) {
    for (Index k = 0; k < n; ++k) {
      svg << "<rect x='" << k << "' y='" << j << "' width='1' height='1' fill='"
          << (shade(j, k) > 0 ? "red" : "blue") << "' opacity='" << weft::abs(shade(j, k)) << "'/>\n";
    }
  }
  return static_cast<bool>(svg << "</svg>\n" << std::flush);
}

}  // namespace

int main() {
  const weft::MDRangePolicy cells({0, 0, 0}, {n, n, n});
  Field u = new_field("u");
  weft::parallel_for("start", cells, WEFT_LAMBDA(Index i, Index j, Index k) { u(i, j, k) = wave(i, j, k); });
  advance(u, checkpoint_step);
  weft::save_npy("heat.npy", interior(u));
  advance(u, steps - checkpoint_step);

  Field restarted = new_field("restarted");
  weft::load_npy("heat.npy", interior(restarted));
  advance(restarted, steps - checkpoint_step);
  const Index changed = weft::sum(weft::not_equal(interior(u), interior(restarted)));
  std::printf("a restart from step %d differs in %d cells\n", checkpoint_step, static_cast<int>(changed));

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
  return error < 1e-13 && changed == 0 && plot("heat.svg", u) ? 0 : 1;
}
