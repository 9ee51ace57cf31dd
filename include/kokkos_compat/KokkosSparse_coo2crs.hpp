// Assembles a sparse matrix of Kokkos Kernels from triplets.
#pragma once

#include "weft_kokkos/kernels/sparse.hpp"

namespace KokkosSparse {

/// The values of one place are summed. Throws weft::Error if a triplet lies outside the matrix.
template <weft::ViewOfRank<1> Rows, weft::ViewOfRank<1> Columns, weft::ViewOfRank<1> Values>
auto coo2crs(weft::IndexLike auto m, weft::IndexLike auto n, const Rows& rows, const Columns& columns,
             const Values& values) {
  using A = CrsMatrix<typename Values::non_const_value_type, typename Columns::non_const_value_type,
                      typename Values::device_type>;
  return weft_detail::kokkos_matrix<A>(A::weft_type::from_triplets("coo2crs", m, n, rows, columns, values));
}

}  // namespace KokkosSparse
