// The sum of sparse matrices of Kokkos Kernels, on weft's spadd. Each phase computes the whole sum.
#pragma once

#include "KokkosKernels_Handle.hpp"

namespace KokkosSparse {

/// Gives C the pattern of A + B.
template <weft::ExecutionSpace Space, class Handle, weft_detail::AnyCrsMatrix A, weft_detail::AnyCrsMatrix B,
          weft_detail::AnyCrsMatrix C>
void spadd_symbolic(const Space& space, Handle* handle, const A& a, const B& b, C& c) {
  auto& own = weft_detail::required(handle->get_spadd_handle(), "spadd");
  c = weft_detail::kokkos_matrix<C>(
      weft::spadd(space, 0, weft_detail::weft_matrix(a), 0, weft_detail::weft_matrix(b)));
  own.c_nnz = c.nnz();
}

/// The same on views. It writes C's offsets, and leaves the number of its entries in the handle.
template <weft::ExecutionSpace Space, class Handle, class AOffsets, class AIndices, class BOffsets,
          class BIndices, class COffsets>
void spadd_symbolic(const Space& space, Handle* handle, weft::Index m, weft::Index n,
                    const AOffsets& a_offsets, const AIndices& a_indices, const BOffsets& b_offsets,
                    const BIndices& b_indices, const COffsets& c_offsets) {
  using T = typename Handle::nnz_scalar_t;
  auto& own = weft_detail::required(handle->get_spadd_handle(), "spadd");
  const auto sum = weft::spadd(space, 0, weft_detail::weft_pattern<T>("A", m, n, a_offsets, a_indices), 0,
                               weft_detail::weft_pattern<T>("B", m, n, b_offsets, b_indices));
  weft_detail::copy_vector(c_offsets, sum.row_offsets());
  own.c_nnz = static_cast<typename Handle::size_type>(sum.entries());
}

/// C = alpha A + beta B, with sorted columns.
template <weft::ExecutionSpace Space, class Handle, weft_detail::AnyCrsMatrix A, weft_detail::AnyCrsMatrix B,
          weft_detail::AnyCrsMatrix C>
void spadd_numeric(const Space& space, Handle* handle, weft::detail::ScalarFor<C> alpha, const A& a,
                   weft::detail::ScalarFor<C> beta, const B& b, C& c) {
  weft_detail::required(handle->get_spadd_handle(), "spadd");
  weft_detail::copy_entries(
      "spadd_numeric",
      weft::spadd(space, alpha, weft_detail::weft_matrix(a), beta, weft_detail::weft_matrix(b)),
      c.graph.entries, c.values);
}

template <weft::ExecutionSpace Space, class Handle, class AOffsets, class AIndices, class AValues,
          class Alpha, class BOffsets, class BIndices, class BValues, class Beta, class COffsets,
          class CIndices, class CValues>
void spadd_numeric(const Space& space, Handle* handle, weft::Index m, weft::Index n,
                   const AOffsets& a_offsets, const AIndices& a_indices, const AValues& a_values, Alpha alpha,
                   const BOffsets& b_offsets, const BIndices& b_indices, const BValues& b_values, Beta beta,
                   const COffsets& /*c_offsets*/, const CIndices& c_indices, const CValues& c_values) {
  weft_detail::required(handle->get_spadd_handle(), "spadd");
  const auto sum =
      weft::spadd(space, alpha, weft_detail::weft_matrix("A", m, n, a_offsets, a_indices, a_values), beta,
                  weft_detail::weft_matrix("B", m, n, b_offsets, b_indices, b_values));
  weft_detail::copy_entries("spadd_numeric", sum, c_indices, c_values);
}

template <class Handle, class... Arguments>
void spadd_symbolic(Handle* handle, Arguments&&... arguments) {
  KokkosSparse::spadd_symbolic(typename Handle::HandleExecSpace{}, handle, arguments...);
}

template <class Handle, class... Arguments>
void spadd_numeric(Handle* handle, Arguments&&... arguments) {
  KokkosSparse::spadd_numeric(typename Handle::HandleExecSpace{}, handle, arguments...);
}

}  // namespace KokkosSparse
