// gemm on float.
#include "blas/gemm_cases.hpp"

WEFT_TEST_GEMM("float", float)
