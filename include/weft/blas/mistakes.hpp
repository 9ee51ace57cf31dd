// What to write in place of a call of AXPY, GEMV or GEMM that matches none of their forms.
#pragma once

#include "weft/base/mistakes.hpp"

namespace WEFT_NAMESPACE::blas {

WEFT_DETAIL_MISTAKEN_CALL(
    give_alpha_x_and_y_of_one_element_type_rank_and_memory,
    "weft: write axpy(alpha, x, y), with Views of one element type, rank and memory space, "
    "of which y is not const",
    axpy(detail::Any, detail::Any, detail::Any = {}, detail::Any = {}));

WEFT_DETAIL_MISTAKEN_CALL(
    give_alpha_a_x_beta_and_y_of_one_element_type_and_memory,
    "weft: write gemv(alpha, a, x, beta, y), with a matrix and two vectors of one element "
    "type and memory space, of which y is not const; for a transpose pass "
    "weft::transpose(a)",
    gemv(detail::Any, detail::Any, detail::Any, detail::Any = {}, detail::Any = {}, detail::Any = {}));

WEFT_DETAIL_MISTAKEN_CALL(
    give_alpha_a_b_beta_and_c_of_one_element_type_and_memory,
    "weft: write gemm(alpha, a, b, beta, c), with three matrices of one element type and "
    "memory space, of which c is not const; a float c also takes halves, and only floats take split_floats; "
    "for a transpose pass weft::transpose(a)",
    gemm(detail::Any, detail::Any, detail::Any, detail::Any = {}, detail::Any = {}, detail::Any = {},
         detail::Any = {}));

}  // namespace WEFT_NAMESPACE::blas
