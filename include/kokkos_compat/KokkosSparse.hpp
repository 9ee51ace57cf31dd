// The sparse matrix of Kokkos Kernels, and its product.
#pragma once

#include "KokkosSparse_spmv.hpp"
