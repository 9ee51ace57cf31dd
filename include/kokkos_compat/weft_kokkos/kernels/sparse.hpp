// Converts between the sparse matrices of Kokkos Kernels, or their three views, and weft's.
#pragma once

#include "../../KokkosSparse_CrsMatrix.hpp"

namespace KokkosSparse::weft_detail {

template <class A>
concept AnyCrsMatrix = A::has_weft_type;

// It shares the views, which must outlive it, and checks their indices.
template <class Offsets, class Indices, class Values>
auto weft_matrix(const char* label, weft::Index rows, weft::Index columns, const Offsets& offsets,
                 const Indices& indices, const Values& values) {
  using T = typename Values::non_const_value_type;
  using Memory = typename Values::memory_space;
  using Matrix = weft::CsrMatrix<T, Memory, typename Indices::non_const_value_type,
                                 typename Offsets::non_const_value_type>;
  if (rows == 0 && offsets.size() == 0) return Matrix(label, 0, columns, {});
  const weft::View<const T*, Memory> contiguous = values;
  return Matrix(label, rows, columns, offsets, indices,
                weft::View<T*, Memory>(const_cast<T*>(contiguous.data()), values.size()));
}

// Not as_weft(), which would not notice that the indices have been sorted or rewritten in place.
template <AnyCrsMatrix A>
auto weft_matrix(const A& a) {
  return weft_matrix(a.label().c_str(), static_cast<weft::Index>(a.numRows()),
                     static_cast<weft::Index>(a.numCols()), a.graph.row_map, a.graph.entries, a.values);
}

// For a symbolic phase, which is given no values.
template <class T, class Offsets, class Indices>
auto weft_pattern(const char* label, weft::Index rows, weft::Index columns, const Offsets& offsets,
                  const Indices& indices) {
  const weft::View<T*, typename Indices::memory_space> zeros(label, indices.size());
  return weft_matrix(label, rows, columns, offsets, indices, zeros).with_values(zeros);
}

// Between contiguous vectors, once all work has finished.
template <class To, class From>
void copy_vector(const To& to, const From& from) {
  if (to.size() != from.size() || !to.span_is_contiguous()) {
    throw weft::Error("KokkosSparse: View \"" + to.label() + "\" has " + std::to_string(to.size()) +
                      " elements, but must have " + std::to_string(from.size()) + " contiguous ones");
  }
  weft::fence();
  const weft::DefaultExecutionSpace space;
  weft::detail::sparse::copy_array(space, to.data(), from.data(), std::ssize(from));
  space.fence();
}

// Throws weft::Error, before anything is written, unless the views have the matrix's sizes.
template <weft::AnyCsrMatrix M, class Indices, class Values>
void copy_entries(const char* operation, const M& from, const Indices& indices, const Values& values) {
  if (indices.size() != from.values().size() || values.size() != from.values().size()) {
    throw weft::Error(std::string(operation) + ": the result has " + std::to_string(from.entries()) +
                      " entries, but C has room for " + std::to_string(indices.size()) + " indices and " +
                      std::to_string(values.size()) + " values; call the symbolic phase first");
  }
  copy_vector(indices, from.column_indices());
  copy_vector(values, from.values());
}

template <class C, weft::AnyCsrMatrix M>
C kokkos_matrix(const M& from) {
  const auto room = weft::view_alloc(from.label(), weft::WithoutInitializing);
  const typename C::row_map_type::non_const_type offsets(room, from.rows() + 1);
  const typename C::index_type::non_const_type indices(room, from.entries());
  const typename C::values_type::non_const_type values(room, from.entries());
  copy_vector(offsets, from.row_offsets());
  copy_entries("CrsMatrix", from, indices, values);
  return C(from.label(), static_cast<typename C::ordinal_type>(from.columns()), values, {indices, offsets});
}

// A sub-handle, or weft::Error if there is none.
template <class Handle>
Handle& required(Handle* handle, const char* name) {
  if (handle == nullptr)
    throw weft::Error(std::string(name) + ": call create_" + name + "_handle on the handle first");
  return *handle;
}

}  // namespace KokkosSparse::weft_detail
