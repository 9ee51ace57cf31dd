// Dense linear algebra on views of any layout.
#pragma once

#include "weft/blas/axpy.hpp"
#include "weft/blas/gemm.hpp"
#include "weft/blas/gemv.hpp"
#include "weft/blas/reductions.hpp"
#include "weft/blas/vectors.hpp"
