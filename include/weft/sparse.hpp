// Sparse matrices in compressed rows: their assembly and products, Krylov solvers and preconditioners.
#pragma once

#include "weft/sparse/amg.hpp"
#include "weft/sparse/chebyshev.hpp"
#include "weft/sparse/csr.hpp"
#include "weft/sparse/ilu0.hpp"
#include "weft/sparse/jacobi.hpp"
#include "weft/sparse/matrix_market.hpp"
#include "weft/sparse/operations.hpp"
#include "weft/sparse/rigid_body_modes.hpp"
#include "weft/sparse/solvers.hpp"
#include "weft/sparse/spmv.hpp"
#include "weft/sparse/transpose_view.hpp"
