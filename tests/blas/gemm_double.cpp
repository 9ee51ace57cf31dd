// gemm on double.
#include "blas/gemm_cases.hpp"

WEFT_TEST_GEMM("double", double)
