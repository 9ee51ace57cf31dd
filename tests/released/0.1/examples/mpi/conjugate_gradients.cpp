// Solves Poisson's equation in a cube by conjugate gradients. Its dot products are exact, so every residual
// has the same bits on any number of ranks.
//
//   mpirun -n 4 conjugate_gradients [cells along an edge]
#include <cstdio>
#include <string>
#include <weft/mpi.hpp>
#include <weft/random.hpp>

namespace {

namespace mpi = weft::mpi;
using weft::Index;
using Field = weft::View<double***>;

auto own_cells(const Field& u) {
  return weft::MDRangePolicy({1, 1, 1}, {u.extent(0) - 1, u.extent(1) - 1, u.extent(2) - 1});
}

// The 7-point Laplacian, negated. The ghosts beyond the cube's faces stay zero.
void apply(mpi::Halo<3>& halo, const Field& out, const Field& u) {
  halo.exchange(u);
  weft::parallel_for(
      "laplacian", own_cells(u), WEFT_LAMBDA(Index i, Index j, Index k) {
        out(i, j, k) = 6 * u(i, j, k) - u(i - 1, j, k) - u(i + 1, j, k) - u(i, j - 1, k) - u(i, j + 1, k) -
                       u(i, j, k - 1) - u(i, j, k + 1);
      });
}

// y = a x + b y
void combine(double a, const Field& x, double b, const Field& y) {
  weft::parallel_for(
      "combine", own_cells(y),
      WEFT_LAMBDA(Index i, Index j, Index k) { y(i, j, k) = a * x(i, j, k) + b * y(i, j, k); });
}

// A cell's stream is its number in the whole grid, so the field does not depend on the cuts.
void randomise(const Field& u, const mpi::Decomposition<3>& grid) {
  const Index n = grid.cells(0);
  const Index first = ((grid.begin(0) - 1) * n + grid.begin(1) - 1) * n + grid.begin(2) - 1;
  weft::parallel_for(
      "randomise", own_cells(u), WEFT_LAMBDA(Index i, Index j, Index k) {
        u(i, j, k) = weft::Random(1, first + (i * n + j) * n + k).uniform();
      });
}

}  // namespace

int main(int argc, char** argv) {
  const mpi::Guard guard(argc, argv);
  const mpi::Communicator comm;
  const Index n = argc > 1 ? std::stol(argv[1]) : 11;
  const mpi::Decomposition grid(comm, {n, n, n});
  mpi::Halo halo(grid, 1, mpi::Ghosts::faces);
  const auto dot = [&](const Field& a, const Field& b) {
    return mpi::dot(comm, grid.interior(a), grid.interior(b));
  };

  const Field exact("exact", grid.extent(0) + 2, grid.extent(1) + 2, grid.extent(2) + 2);
  const Field x("x", exact.layout());
  const Field residual("residual", exact.layout());
  const Field direction("direction", exact.layout());
  const Field image("image", exact.layout());
  randomise(exact, grid);
  apply(halo, residual, exact);
  weft::deep_copy(direction, residual);

  double squared = dot(residual, residual);
  const weft::Timer timer;
  int iteration = 0;
  for (const double goal = 1e-24 * squared; squared > goal && iteration < 20 * n; ++iteration) {
    if (comm.rank() == 0) std::printf("%4d %.17g\n", iteration, weft::sqrt(squared));
    apply(halo, image, direction);
    const double length = squared / dot(direction, image);
    combine(length, direction, 1, x);
    combine(-length, image, 1, residual);
    const double before = std::exchange(squared, dot(residual, residual));
    combine(1, residual, squared / before, direction);
  }
  const double seconds = timer.seconds();

  combine(-1, exact, 1, x);
  const double error = weft::sqrt(dot(x, x) / dot(exact, exact));
  if (comm.rank() == 0) {
    std::printf("relative error %.17g\n", error);
    static_cast<void>(
        std::fprintf(stderr, "%d ranks: %.4g ms an iteration\n", comm.size(), 1e3 * seconds / iteration));
  }
  return error < 1e-9 ? 0 : 1;
}
