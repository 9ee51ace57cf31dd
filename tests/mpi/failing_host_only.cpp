// One rank fails while the others wait for it. With an argument, main catches the error outside the guard.
#include <cstdio>

#include "weft/mpi/guard.hpp"

namespace {

void run() {
  const weft::mpi::Guard guard;
  const weft::mpi::Communicator comm;
  if (comm.rank() == 1) weft::detail::MpiCall{group_of(comm), "test"}.fail("it went wrong");
  comm.barrier();
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc == 1) {
    run();
    return 0;
  }
  try {
    run();
  } catch (const weft::Error&) {
    std::puts("The job should have ended before this.");
  }
}
