// Scales a matrix's columns by powers of two for a factorisation, and undoes that in its results.
#pragma once

#include "weft/blas/matrix_loop.hpp"
#include "weft/linalg/column_sizes.hpp"

namespace WEFT_NAMESPACE::detail {

// The power of two, itself a normal number, that brings a column's size between 1/2 and 2^highest. Scaling by
// it rounds nothing.
template <class R>
struct KeepScale {
  R* scales;
  int highest;

  WEFT_FUNCTION void operator()(Index j, R size) const {
    constexpr int limit = std::numeric_limits<R>::max_exponent - 2;
    int exponent = 0;
    if (size > 0 && std::isfinite(size)) static_cast<void>(std::frexp(size, &exponent));
    if (exponent > 0) exponent = exponent > highest ? exponent - highest : 0;
    scales[j] = std::ldexp(R{1}, exponent > limit ? -limit : exponent < -limit ? limit : -exponent);
  }
};

// A right-hand side is scaled down no further than this, which keeps its small elements. That leaves room for
// long sums, and for a solution 1 / ε times as large.
template <class R>
inline constexpr int highest_right_side =
    std::numeric_limits<R>::max_exponent - std::numeric_limits<R>::digits - 24;

template <class T>
struct ScaleColumns {
  Columns<T> a;
  const Real<T>* scales;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const { a(i, j) *= scales[j]; }
};

// Scales the columns of `a` in place, and keeps the factors.
template <class Space, class T>
void scale_columns(const Space& space, const char* label, const Columns<T>& a, Real<T>* scales, int highest) {
  measure_columns(space, label, a.readonly(), KeepScale<Real<T>>{scales, highest});
  launch_matrix(space, label, a.rows, a.columns, ScaleColumns<T>{a, scales});
}

// out = from × row_scales / column_scales. The quotient of two scales may itself be out of range.
template <class T>
struct Unscale {
  Columns<T> out;
  Columns<const T> from;
  const Real<T>* row_scales;  // null stands for ones
  const Real<T>* column_scales;

  WEFT_FUNCTION void operator()(Index i, Index j) const {
    if (row_scales == nullptr) {
      out(i, j) = from(i, j) / column_scales[j];
      return;
    }
    const int exponent = std::ilogb(row_scales[i]) - std::ilogb(column_scales[j]);
    if constexpr (is_complex<T>) {
      out(i, j) = {std::ldexp(from(i, j).real(), exponent), std::ldexp(from(i, j).imag(), exponent)};
    } else {
      out(i, j) = std::ldexp(from(i, j), exponent);
    }
  }
};

template <class T>
struct ExtractR {
  Columns<T> r;
  Columns<T> scaled_r;
  Columns<const T> a;
  const Real<T>* diagonal;
  const Real<T>* scales;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const {
    const T scaled = i > j ? T{0} : i == j ? T{diagonal[j]} : a(i, j);
    scaled_r(i, j) = scaled;
    r(i, j) = scaled / scales[j];
  }
};

}  // namespace WEFT_NAMESPACE::detail
