// Heat diffuses in a periodic box that is cut among the ranks. It prints the same bits on any number of them.
//
//   mpirun -n 4 heat [cells along an edge] [steps] [file to start from, or -] [file to save]
#include <cstdio>
#include <string>
#include <weft/mpi.hpp>

namespace {

namespace mpi = weft::mpi;
using weft::Index;
using Field = weft::View<double***>;
using Corner = weft::Array<Index, 3>;

constexpr double rate = 0.125;

void diffuse(const Field& next, const Field& u, const Corner& lower, const Corner& upper) {
  weft::parallel_for(
      "diffuse", weft::MDRangePolicy(lower, upper), WEFT_LAMBDA(Index i, Index j, Index k) {
        next(i, j, k) =
            u(i, j, k) + rate * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                                 u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k));
      });
}

// The cells that need no ghost go while the messages travel. Then the shell follows, face by face.
void step(mpi::Halo<3>& halo, const Field& next, const Field& u) {
  Corner lower{2, 2, 2};
  Corner upper{};
  for (int d = 0; d < 3; ++d) upper[d] = weft::max(u.extent_int(d) - 2, 2);
  halo.start(u);
  diffuse(next, u, lower, upper);
  halo.finish();
  for (int d = 0; d < 3; ++d) {
    for (const auto& [first, end] : {std::pair<Index, Index>(1, 2), {upper[d], u.extent_int(d) - 1}}) {
      lower[d] = first;
      upper[d] = end;
      diffuse(next, u, lower, upper);
    }
    lower[d] = 1;
  }
}

// A warm ball, placed by each cell's position in the whole grid.
void warm(const Field& u, const mpi::Decomposition<3>& grid) {
  const auto cells = grid.interior(u);
  const Index middle = grid.cells(0) / 2;
  const Corner shift{grid.begin(0) - middle, grid.begin(1) - middle, grid.begin(2) - middle};
  weft::parallel_for(
      "warm", weft::MDRangePolicy({0, 0, 0}, {grid.extent(0), grid.extent(1), grid.extent(2)}),
      WEFT_LAMBDA(Index i, Index j, Index k) {
        const Corner x{i + shift[0], j + shift[1], k + shift[2]};
        cells(i, j, k) = 1 / static_cast<double>(1 + x[0] * x[0] + x[1] * x[1] + x[2] * x[2]);
      });
}

}  // namespace

int main(int argc, char** argv) {
  const mpi::Guard guard(argc, argv);
  const mpi::Communicator comm;
  const Index n = argc > 1 ? std::stol(argv[1]) : 17;
  const int steps = argc > 2 ? std::stoi(argv[2]) : 20;

  const mpi::Decomposition grid(comm, {n, n, n}, {.periodic = {true, true, true}});
  mpi::Halo halo(grid, 1, mpi::Ghosts::faces);
  Field u("u", grid.extent(0) + 2, grid.extent(1) + 2, grid.extent(2) + 2);
  Field next("next", u.layout());
  if (argc > 3 && std::string(argv[3]) != "-") {
    mpi::load_npy(argv[3], grid, grid.interior(u));
  } else {
    warm(u, grid);
  }

  const double heat_before = mpi::sum(comm, grid.interior(u));
  const weft::Timer timer;
  for (int done = 0; done < steps; ++done) {
    step(halo, next, u);
    std::swap(u, next);
  }
  weft::fence();
  const double seconds = mpi::allreduce(comm, timer.seconds(), mpi::Operation::maximum);
  const double heat = mpi::sum(comm, grid.interior(u));
  const double squares = mpi::dot(comm, grid.interior(u), grid.interior(u));
  if (argc > 4) mpi::save_npy(argv[4], grid, grid.interior(u));

  if (comm.rank() == 0) {
    std::printf("heat %.17g, sum of squares %.17g\n", heat, squares);
    static_cast<void>(std::fprintf(stderr, "%d ranks: %.4g ms a step\n", comm.size(), 1e3 * seconds / steps));
  }
  return weft::abs(heat - heat_before) < 1e-12 * heat ? 0 : 1;  // no heat leaves a periodic box
}
