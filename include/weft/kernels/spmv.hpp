// Defines the sparse matrix-vector product that each manifest names.
#pragma once

#include "weft/kernels/cpu/spmv.hpp"
#include "weft/kernels/generic/spmv.hpp"
