// What to write in place of a call of a dense solver that matches none of its forms.
#pragma once

#include "weft/base/mistakes.hpp"

namespace WEFT_NAMESPACE::detail::qualified_only {

#define WEFT_DETAIL_NEEDS_SYSTEM(name)                                                                   \
  WEFT_DETAIL_MISTAKEN_CALL(give_a_matrix_and_a_right_side_of_one_floating_type_and_memory,              \
                            "weft: write " #name                                                         \
                            "(a, b), with a matrix of float, double or complex numbers, and a "          \
                            "vector or matrix of the same element type and memory space; give an array " \
                            "expression to weft::eval first",                                            \
                            name(Any, Any, Any = {}, Any = {}))

#define WEFT_DETAIL_NEEDS_MATRIX(name)                                                  \
  WEFT_DETAIL_MISTAKEN_CALL(                                                            \
      give_one_matrix_of_a_floating_type,                                               \
      "weft: " #name                                                                    \
      " takes one matrix of float, double or complex numbers, which is not "            \
      "const if the call works in place; give an array expression to weft::eval first", \
      name(Any, Any = {}, Any = {}))

WEFT_DETAIL_NEEDS_SYSTEM(solve);
WEFT_DETAIL_NEEDS_SYSTEM(least_squares);
WEFT_DETAIL_NEEDS_MATRIX(inverse);
WEFT_DETAIL_NEEDS_MATRIX(det);
WEFT_DETAIL_NEEDS_MATRIX(slogdet);
WEFT_DETAIL_NEEDS_MATRIX(cholesky);
WEFT_DETAIL_NEEDS_MATRIX(eigh);
WEFT_DETAIL_NEEDS_MATRIX(eigvalsh);
WEFT_DETAIL_NEEDS_MATRIX(svd);
WEFT_DETAIL_NEEDS_MATRIX(svdvals);
WEFT_DETAIL_NEEDS_MATRIX(lu_in_place);
WEFT_DETAIL_NEEDS_MATRIX(cholesky_in_place);
WEFT_DETAIL_NEEDS_MATRIX(qr_in_place);

#undef WEFT_DETAIL_NEEDS_SYSTEM
#undef WEFT_DETAIL_NEEDS_MATRIX

}  // namespace WEFT_NAMESPACE::detail::qualified_only
