// Needs MPI's header and its library.
#include <weft/mpi.hpp>

int main() { const weft::mpi::Guard guard; }
