// Views over MPI. It stands apart from weft.hpp, as nothing else needs MPI.
#pragma once

#include "weft/mpi/collectives.hpp"
#include "weft/mpi/files.hpp"
#include "weft/mpi/guard.hpp"
#include "weft/mpi/halo.hpp"
#include "weft/mpi/messages.hpp"
#include "weft/mpi/solvers.hpp"
#include "weft/mpi/sums.hpp"
