// The product of sparse matrices of Kokkos Kernels, on weft's spgemm. Each phase computes the whole product.
#pragma once

#include "KokkosKernels_Handle.hpp"

namespace KokkosSparse {
namespace weft_detail {

template <class M>
M product(const M& a, bool transpose_a, const M& b, bool transpose_b) {
  return weft::spgemm(transpose_a ? weft::transpose(a) : a, transpose_b ? weft::transpose(b) : b);
}

inline void refuse_transposes(bool transpose_a, bool transpose_b) {
  if (transpose_a || transpose_b)
    throw weft::Error("spgemm: only the form that takes matrices can transpose them");
}

}  // namespace weft_detail

/// The new matrix A B, with either transposed.
template <class C, weft_detail::AnyCrsMatrix A, weft_detail::AnyCrsMatrix B>
C spgemm(const A& a, bool transpose_a, const B& b, bool transpose_b) {
  return weft_detail::kokkos_matrix<C>(weft_detail::product(weft_detail::weft_matrix(a), transpose_a,
                                                            weft_detail::weft_matrix(b), transpose_b));
}

/// Gives C the pattern of that product.
template <class Handle, weft_detail::AnyCrsMatrix A, weft_detail::AnyCrsMatrix B, weft_detail::AnyCrsMatrix C>
void spgemm_symbolic(Handle& handle, const A& a, bool transpose_a, const B& b, bool transpose_b, C& c) {
  auto& own = weft_detail::required(handle.get_spgemm_handle(), "spgemm");
  c = KokkosSparse::spgemm<C>(a, transpose_a, b, transpose_b);
  own.c_nnz = c.nnz();
}

template <class Handle, weft_detail::AnyCrsMatrix A, weft_detail::AnyCrsMatrix B, weft_detail::AnyCrsMatrix C>
void spgemm_numeric(Handle& handle, const A& a, bool transpose_a, const B& b, bool transpose_b, C& c) {
  weft_detail::required(handle.get_spgemm_handle(), "spgemm");
  weft_detail::copy_entries("spgemm_numeric",
                            weft_detail::product(weft_detail::weft_matrix(a), transpose_a,
                                                 weft_detail::weft_matrix(b), transpose_b),
                            c.graph.entries, c.values);
}

/// The same on views, where A is m×n and B is n×k. It writes C's offsets, and leaves the number of its
/// entries in the handle.
template <class Handle, class AOffsets, class AIndices, class BOffsets, class BIndices, class COffsets>
void spgemm_symbolic(Handle* handle, weft::Index m, weft::Index n, weft::Index k, const AOffsets& a_offsets,
                     const AIndices& a_indices, bool transpose_a, const BOffsets& b_offsets,
                     const BIndices& b_indices, bool transpose_b, const COffsets& c_offsets,
                     bool /*compute_offsets*/ = false) {
  using T = typename Handle::nnz_scalar_t;
  auto& own = weft_detail::required(handle->get_spgemm_handle(), "spgemm");
  weft_detail::refuse_transposes(transpose_a, transpose_b);
  const auto c = weft::spgemm(weft_detail::weft_pattern<T>("A", m, n, a_offsets, a_indices),
                              weft_detail::weft_pattern<T>("B", n, k, b_offsets, b_indices));
  weft_detail::copy_vector(c_offsets, c.row_offsets());
  own.c_nnz = static_cast<typename Handle::size_type>(c.entries());
}

template <class Handle, class AOffsets, class AIndices, class AValues, class BOffsets, class BIndices,
          class BValues, class COffsets, class CIndices, class CValues>
void spgemm_numeric(Handle* handle, weft::Index m, weft::Index n, weft::Index k, const AOffsets& a_offsets,
                    const AIndices& a_indices, const AValues& a_values, bool transpose_a,
                    const BOffsets& b_offsets, const BIndices& b_indices, const BValues& b_values,
                    bool transpose_b, const COffsets& /*c_offsets*/, const CIndices& c_indices,
                    const CValues& c_values) {
  weft_detail::required(handle->get_spgemm_handle(), "spgemm");
  weft_detail::refuse_transposes(transpose_a, transpose_b);
  const auto c = weft::spgemm(weft_detail::weft_matrix("A", m, n, a_offsets, a_indices, a_values),
                              weft_detail::weft_matrix("B", n, k, b_offsets, b_indices, b_values));
  weft_detail::copy_entries("spgemm_numeric", c, c_indices, c_values);
}

}  // namespace KokkosSparse
