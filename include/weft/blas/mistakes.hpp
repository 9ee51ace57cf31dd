// What to write in place of a call of AXPY, GEMV or GEMM that matches none of their forms.
#pragma once

#include "weft/base/mistakes.hpp"

namespace WEFT_NAMESPACE::blas {

WEFT_DETAIL_MISTAKEN_CALL(give_alpha_x_and_y_of_one_element_type_rank_and_memory,
                          "weft: write axpy(alpha, x, y), with Views of one element type, rank and memory "
                          "space, of which y is not const",
                          axpy(detail::Any, detail::Any, detail::Any = {}, detail::Any = {}));

WEFT_DETAIL_MISTAKEN_CALL(give_alpha_a_x_beta_and_y_of_one_element_type_and_memory,
                          "weft: write gemv(alpha, a, x, beta, y), with a matrix and two vectors of one "
                          "element type and memory space, of which y is not const; only gemm takes half and "
                          "bfloat16; for a transpose pass weft::transpose(a)",
                          gemv(detail::Any, detail::Any, detail::Any, detail::Any = {}, detail::Any = {},
                               detail::Any = {}));

WEFT_DETAIL_MISTAKEN_CALL(
    give_alpha_a_b_beta_and_c_of_one_element_type_and_memory,
    "weft: write gemm(alpha, a, b, beta, c), with three matrices of one element type and memory space, of "
    "which c is not const; half and bfloat16 need float factors and may have a float c; split_floats needs "
    "float matrices and numbers as factors; for a transpose pass weft::transpose(a)",
    gemm(detail::Any, detail::Any, detail::Any, detail::Any = {}, detail::Any = {}, detail::Any = {},
         detail::Any = {}));

WEFT_DETAIL_MISTAKEN_CALL(
    give_alpha_a_b_beta_and_a_batch_c_of_one_element_type_and_memory,
    "weft: write gemm_batched(alpha, a, b, beta, c), with a c of rank 3 and operands of its element type and "
    "memory space; for half and bfloat16 write a tile kernel with batches",
    gemm_batched(detail::Any, detail::Any, detail::Any, detail::Any = {}, detail::Any = {},
                 detail::Any = {}));

}  // namespace WEFT_NAMESPACE::blas
