// gemm on complex float.
#include "blas/gemm_cases.hpp"

WEFT_TEST_GEMM("complex float", weft::complex<float>)
