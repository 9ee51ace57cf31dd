// Scales a matrix's columns for a factorisation, and judges whether a triangular factor has full rank.
#pragma once

#include "weft/blas/triangular.hpp"
#include "weft/linalg/householder.hpp"

namespace WEFT_NAMESPACE::detail {

// Calls finish(j, size) with the largest real or imaginary part of each column, or NaN if it holds one.
template <class Space, class T, class Finish>
struct ColumnSizes {
  Columns<const T> a;
  Finish finish;

  WEFT_FUNCTION void operator()(const TeamMember<Space>& team) const {
    const Index j = team.league_rank();
    Real<T> size = 0;
    weft::parallel_reduce(
        TeamVectorRange(team, a.rows),
        [&](Index i, Real<T>& most) {
          keep_extreme<false>(most, std::abs(weft::real(a(i, j))));
          if constexpr (is_complex<T>) keep_extreme<false>(most, std::abs(a(i, j).imag()));
        },
        Max<Real<T>>(size));
    weft::single(PerTeam(team), [&] { finish(j, size); });
  }
};

template <class Space, class T, class Finish>
void measure_columns(const Space& space, const char* label, const Columns<const T>& a, const Finish& finish) {
  weft::parallel_for(label, TeamPolicy<Space>(space, a.columns, AUTO),
                     ColumnSizes<Space, T, Finish>{a, finish});
}

template <class R>
struct KeepSize {
  R* sizes;

  WEFT_FUNCTION void operator()(Index j, R size) const { sizes[j] = size; }
};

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

template <class T>
struct SetIdentity {
  Columns<T> out;
  Index first_row;  // of the one in column 0

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const { out(i, j) = i == first_row + j ? T{1} : T{0}; }
};

// R with columns of size 1. No diagonal element is left zero and nothing NaN, so that a bad column does not
// spoil the earlier columns of the inverse.
template <class T>
struct NormaliseR {
  Columns<T> out;
  Columns<const T> r;
  const Real<T>* sizes;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const {
    constexpr Real<T> least = std::numeric_limits<Real<T>>::epsilon() / 2;
    const T element = sizes[j] > 0 && std::isfinite(sizes[j]) ? r(i, j) / sizes[j] : T{0};
    out(i, j) = i == j && weft::abs(element) < least ? T{least} : element;
  }
};

// Column j of the normalised R's inverse holds the weights with which columns 0 to j add up to a vector of
// length 1. If they are near 1 / ε, that vector is rounding error. R's diagonal alone would miss a column
// that is the small difference of two large ones.
template <class Space, class T>
void check_full_rank(const Space& space, const Columns<const T>& r, Index rows, const std::string& label) {
  using R = Real<T>;
  const Index n = r.columns;
  const View<R* [2], LayoutLeft, typename Space::memory_space> sizes(view_alloc(label, space), n);
  measure_columns(space, "least_squares", r, KeepSize<R>{sizes.data()});
  const ScratchMatrix<Space, T> normalised(n, n);
  launch_matrix(space, "least_squares", n, n, NormaliseR<T>{normalised.matrix(), r, sizes.data()});
  const Index width = min(n, on_host<Space> ? 256 : 2048);
  const ScratchMatrix<Space, T> room(n, width);
  for (Index first = 0; first < n; first += width) {
    const Interval leading{0, min(first + width, n)};
    const Columns<T> inverse = room.matrix().block(leading, {0, leading.end - first});
    launch_matrix(space, "least_squares", inverse.rows, inverse.columns, SetIdentity<T>{inverse, first});
    run_triangular<true, false>(space, "least_squares",
                                normalised.matrix().block(leading, leading).readonly(), false, false, T{1},
                                inverse);
    measure_columns(space, "least_squares", inverse.readonly(), KeepSize<R>{sizes.data() + n + first});
  }
  const auto found = weft::create_mirror_view_and_copy(HostSpace{}, sizes);
  const R noise = std::numeric_limits<R>::epsilon() * (16 + std::sqrt(static_cast<R>(rows)));
  for (Index j = 0; j < n; ++j) {
    if (found(j, 1) * noise < 1) continue;
    throw_error(Message() << "least_squares: column " << j << " of A " << in_quotes(label)
                          << (!std::isfinite(found(j, 0)) ? " is not finite"
                              : found(j, 0) == 0
                                  ? " is zero, so the fit is rank-deficient"
                                  : " depends on the columns before it, so the fit is rank-deficient"));
  }
}

}  // namespace WEFT_NAMESPACE::detail
