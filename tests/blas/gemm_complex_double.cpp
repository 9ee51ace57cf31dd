// gemm on complex double.
#include "blas/gemm_cases.hpp"

WEFT_TEST_GEMM("complex double", weft::complex<double>)
