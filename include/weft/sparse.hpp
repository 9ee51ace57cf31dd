// Sparse matrices in compressed rows, and their product with a vector.
#pragma once

#include "weft/sparse/csr.hpp"
#include "weft/sparse/spmv.hpp"
