// Sparse matrices in compressed rows: their assembly and products, Krylov solvers and preconditioners.
#pragma once

#include "weft/sparse/csr.hpp"
#include "weft/sparse/operations.hpp"
#include "weft/sparse/spmv.hpp"
#include "weft/sparse/transpose_view.hpp"
