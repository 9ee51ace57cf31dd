// The BLAS of float, under WEFT_STRICT_FP.
#include "same_bits/blas_cases.hpp"

WEFT_TEST_SAME_BITS("float", float)
