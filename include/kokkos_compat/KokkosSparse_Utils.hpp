// The transpose of a sparse matrix of Kokkos Kernels.
#pragma once

#include "KokkosKernels_Utils.hpp"
#include "weft_kokkos/kernels/sparse.hpp"

namespace KokkosSparse::Impl {

template <weft_detail::AnyCrsMatrix A>
A transpose_matrix(const A& a) {
  return weft_detail::kokkos_matrix<A>(weft::transpose(weft_detail::weft_matrix(a)));
}

}  // namespace KokkosSparse::Impl
