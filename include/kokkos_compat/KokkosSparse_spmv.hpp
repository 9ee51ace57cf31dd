// The sparse product of Kokkos Kernels, on weft's spmv.
#pragma once

#include "KokkosBlas.hpp"
#include "KokkosSparse_CrsMatrix.hpp"

namespace KokkosSparse {
namespace weft_detail {

template <class A, class X, class Y>
struct AddTransposedRow {
  A a;
  X x;
  Y y;
  typename Y::value_type alpha;
  bool conjugated;

  WEFT_FUNCTION void operator()(typename A::non_const_ordinal_type i) const {
    const auto row = a.rowConst(i);
    for (weft::Index e = 0; e < row.length; ++e) {
      typename Y::value_type value = row.value(e);
      if (conjugated) value = weft::conj(value);
      weft::atomic_add(&y(row.colidx(e)), alpha * value * x(i));
    }
  }
};

}  // namespace weft_detail

/// y = alpha op(A) x + beta y, for the modes "N", "T" and "H", on vectors or on each column of two matrices.
template <weft::ExecutionSpace Space, class A, weft::AnyView X, weft::ViewOfRank<X::rank.value> Y>
void spmv(const Space& space, const char* mode, weft::detail::ScalarFor<Y> alpha, const A& a, const X& x,
          weft::detail::ScalarFor<Y> beta, const Y& y) {
  const int letter = std::toupper(static_cast<unsigned char>(*mode));
  if (letter != 'N' && letter != 'T' && letter != 'H')
    throw weft::Error(std::string("spmv: the mode is \"") + mode + "\", but must be N, T or H");
  const auto& matrix = a.as_weft();
  const weft::Index wanted[] = {matrix.rows(), matrix.columns()};
  if (x.extent(1) != y.extent(1) || std::cmp_not_equal(x.extent(0), wanted[letter == 'N']) ||
      std::cmp_not_equal(y.extent(0), wanted[letter != 'N'])) {
    throw weft::Error("spmv: in mode " + std::string(mode) + ", x \"" + x.label() + "\" and y \"" +
                      y.label() + "\" do not fit \"" + matrix.label() + "\" of " + std::to_string(wanted[0]) +
                      "×" + std::to_string(wanted[1]));
  }
  if constexpr (X::rank.value == 2) {
    for (std::size_t j = 0; j < x.extent(1); ++j)
      KokkosSparse::spmv(space, mode, alpha, a, weft::subview(x, weft::ALL, j), beta,
                         weft::subview(y, weft::ALL, j));
  } else if (letter == 'N') {
    weft::spmv(space, alpha, matrix, x, beta, y);
  } else {
    KokkosBlas::scal(space, y, beta, y);
    weft::parallel_for("KokkosSparse::spmv",
                       weft::RangePolicy(space, 0, alpha == typename Y::value_type(0) ? 0 : matrix.rows()),
                       weft_detail::AddTransposedRow<A, X, Y>{a, x, y, alpha, letter == 'H'});
  }
}

template <class A, weft::AnyView X, weft::AnyView Y>
void spmv(const char* mode, weft::detail::ScalarFor<Y> alpha, const A& a, const X& x,
          weft::detail::ScalarFor<Y> beta, const Y& y) {
  KokkosSparse::spmv(typename Y::execution_space{}, mode, alpha, a, x, beta, y);
}

}  // namespace KokkosSparse
