// Sorts the columns in each row of a sparse matrix of Kokkos Kernels.
#pragma once

#include "weft_kokkos/kernels/sparse.hpp"

namespace KokkosSparse {

/// A new matrix, in which the entries of one place are summed.
template <weft_detail::AnyCrsMatrix A>
A sort_and_merge_matrix(const A& a) {
  return weft_detail::kokkos_matrix<A>(weft::sort_columns(weft_detail::weft_matrix(a)));
}

}  // namespace KokkosSparse
