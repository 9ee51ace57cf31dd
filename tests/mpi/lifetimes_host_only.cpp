// Halos end on one rank by an exception, and on the others after MPI_Finalize. The job must end by itself.
#include <optional>

#include "weft/mpi.hpp"

int main(int argc, char** argv) {
  namespace mpi = weft::mpi;
  using Space = weft::DefaultHostExecutionSpace;
  MPI_Init(&argc, &argv);
  const mpi::Communicator comm;
  const mpi::Decomposition grid(comm, {comm.size(), 500},
                                {.periodic = {true, true}, .blocks = {comm.size(), 1}});
  const weft::View<double**, Space> u("u", 3, 502);
  weft::deep_copy(u, comm.rank());
  mpi::Halo kept(Space{}, grid, 1);
  try {
    mpi::Halo dropped(Space{}, grid, 1);
    dropped.exchange(u);
    if (comm.rank() == 0) throw weft::Error("only here");
    comm.barrier();
  } catch (const weft::Error&) {
    comm.barrier();  // which the others wait in, with their halos alive
  }
  std::optional<mpi::Halo<2, Space>> last(std::in_place, Space{}, grid, 1);
  last->exchange(u);
  if (comm.rank() == 1) last.reset();
  MPI_Finalize();
  return u(2, 7) == (comm.rank() + 1) % comm.size() ? 0 : 1;
}
