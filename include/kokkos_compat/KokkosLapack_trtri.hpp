// One of the names that Kokkos Kernels gives to what this includes.
#pragma once

#include "weft_kokkos/kernels/lapack_solves.hpp"
