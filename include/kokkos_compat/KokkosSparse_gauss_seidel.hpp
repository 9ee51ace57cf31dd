// The multicolour Gauss-Seidel of Kokkos Kernels. The host colours the rows, and each colour is one kernel.
#pragma once

#include "KokkosKernels_Handle.hpp"

namespace KokkosSparse {
namespace weft_detail {

// Gives each row the first colour that none of the earlier rows coupled to it has.
template <class M>
std::vector<std::vector<typename M::ordinal_type>> rows_by_colour(const M& a) {
  const M transposed = weft::transpose(a);
  std::vector<std::vector<typename M::ordinal_type>> groups;
  std::vector<std::size_t> colours;
  std::vector<weft::Index> last_barred_for{-1};
  for (weft::Index row = 0; row < a.rows(); ++row) {
    for (const M* side : {&a, &transposed}) {
      for (auto e = side->row_offsets()(row); e < side->row_offsets()(row + 1); ++e) {
        const auto other = static_cast<std::size_t>(side->column_indices()(e));
        if (other < colours.size()) last_barred_for[colours[other]] = row;
      }
    }
    std::size_t& colour = colours.emplace_back();
    while (last_barred_for[colour] == row) ++colour;
    if (colour == groups.size()) {
      groups.emplace_back();
      last_barred_for.push_back(-1);
    }
    groups[colour].push_back(static_cast<typename M::ordinal_type>(row));
  }
  return groups;
}

template <class Own, class Offsets, class Indices, class Values, class X, class Y>
struct RelaxRows {
  decltype(Own::rows) rows;
  decltype(Own::inverse_diagonal) inverse_diagonal;
  Offsets offsets;
  Indices indices;
  Values values;
  X x;
  Y y;
  typename X::value_type omega;

  WEFT_FUNCTION void operator()(weft::Index k) const {
    const auto row = rows(k);
    for (std::size_t j = 0; j < x.extent(1); ++j) {
      typename X::value_type rest = y.access(row, j);
      for (auto e = offsets(row); e < offsets(row + 1); ++e) rest -= values(e) * x.access(indices(e), j);
      x.access(row, j) += omega * inverse_diagonal(row) * rest;
    }
  }
};

template <class X>
struct ZeroRows {
  X x;

  WEFT_FUNCTION void operator()(weft::Index row) const {
    for (std::size_t j = 0; j < x.extent(1); ++j) x.access(row, j) = 0;
  }
};

enum class Sweep { forward, backward, symmetric };

template <class Space, class Handle, class Offsets, class Indices, class Values, class X, class Y>
void sweep(Sweep way, const Space& space, Handle* handle, weft::Index rows, weft::Index columns,
           const Offsets& offsets, const Indices& indices, const Values& values, const X& x, const Y& y,
           bool from_zero, bool /*y_is_new*/, typename X::value_type omega, int sweeps) {
  using Own = typename Handle::GaussSeidelHandleType;
  const Own& own = required(handle->get_gs_handle(), "gs");
  if (std::cmp_not_equal(own.inverse_diagonal.size(), rows) || std::cmp_not_equal(own.rows.size(), rows))
    throw weft::Error(
        "gauss_seidel_apply: call gauss_seidel_symbolic and gauss_seidel_numeric for this matrix first");
  if (std::cmp_not_equal(x.extent(0), columns) || std::cmp_not_equal(y.extent(0), rows) ||
      x.extent(1) != y.extent(1))
    throw weft::Error("gauss_seidel_apply: x \"" + x.label() + "\" and y \"" + y.label() +
                      "\" do not fit a matrix of " + std::to_string(rows) + "×" + std::to_string(columns));
  if (from_zero) weft::parallel_for("gauss_seidel", weft::RangePolicy(space, 0, columns), ZeroRows<X>{x});
  const RelaxRows<Own, Offsets, Indices, Values, X, Y> relax{
      own.rows, own.inverse_diagonal, offsets, indices, values, x, y, omega};
  const auto run = [&](std::size_t end) {
    weft::parallel_for("gauss_seidel", weft::RangePolicy(space, own.starts[end - 1], own.starts[end]), relax);
  };
  for (; sweeps > 0; --sweeps) {
    for (std::size_t end = 1; way != Sweep::backward && end < own.starts.size(); ++end) run(end);
    for (std::size_t end = own.starts.size(); way != Sweep::forward && end > 1; --end) run(end - 1);
  }
}

template <class Handle, class... Arguments>
void sweep(Sweep way, Handle* handle, const Arguments&... arguments) {
  weft_detail::sweep(way, typename Handle::HandleExecSpace{}, handle, arguments...);
}

}  // namespace weft_detail

/// Colours the rows. There must be at least as many columns.
template <class Handle, class Offsets, class Indices>
void gauss_seidel_symbolic(Handle* handle, weft::Index rows, weft::Index columns, const Offsets& offsets,
                           const Indices& indices, bool /*is_symmetric*/ = true) {
  using Ordinal = typename Handle::nnz_lno_t;
  auto& own = weft_detail::required(handle->get_gs_handle(), "gs");
  if (columns < rows) throw weft::Error("gauss_seidel_symbolic: the matrix has fewer columns than rows");
  const auto pattern =
      weft_detail::weft_pattern<typename Handle::nnz_scalar_t>("A", rows, columns, offsets, indices);
  std::vector<Ordinal> order;
  own = {{}, {0}, {}};
  for (const auto& group :
       weft_detail::rows_by_colour(weft::CsrMatrix<typename Handle::nnz_scalar_t, weft::HostSpace, Ordinal,
                                                   typename Handle::size_type>(pattern))) {
    order.insert(order.end(), group.begin(), group.end());
    own.starts.push_back(std::ssize(order));
  }
  own.rows = decltype(own.rows)("colours", order.size());
  weft_detail::copy_vector(own.rows, order);
}

/// Inverts the diagonal. Throws weft::Error if it has a zero.
template <class Handle, class Offsets, class Indices, class Values>
void gauss_seidel_numeric(Handle* handle, weft::Index rows, weft::Index columns, const Offsets& offsets,
                          const Indices& indices, const Values& values, bool /*is_symmetric*/ = true) {
  auto& own = weft_detail::required(handle->get_gs_handle(), "gs");
  const auto a = weft_detail::weft_matrix("A", rows, columns, offsets, indices, values);
  own.inverse_diagonal =
      weft::detail::krylov::inverted(typename Handle::HandleExecSpace{}, weft::diagonal(a),
                                     weft::detail::Message() << "gauss_seidel_numeric: the matrix ");
}

/// Both wait for all work, so the instance changes nothing.
template <weft::ExecutionSpace Space, class... Arguments>
void gauss_seidel_symbolic(const Space& /*space*/, const Arguments&... arguments) {
  KokkosSparse::gauss_seidel_symbolic(arguments...);
}

template <weft::ExecutionSpace Space, class... Arguments>
void gauss_seidel_numeric(const Space& /*space*/, const Arguments&... arguments) {
  KokkosSparse::gauss_seidel_numeric(arguments...);
}

/// Each takes ([instance,] handle, rows, columns, offsets, indices, values, x, y, from_zero, y_is_new, omega,
/// sweeps).
template <class... Arguments>
void forward_sweep_gauss_seidel_apply(const Arguments&... arguments) {
  weft_detail::sweep(weft_detail::Sweep::forward, arguments...);
}

template <class... Arguments>
void backward_sweep_gauss_seidel_apply(const Arguments&... arguments) {
  weft_detail::sweep(weft_detail::Sweep::backward, arguments...);
}

template <class... Arguments>
void symmetric_gauss_seidel_apply(const Arguments&... arguments) {
  weft_detail::sweep(weft_detail::Sweep::symmetric, arguments...);
}

}  // namespace KokkosSparse
