// Judges whether a triangular factor has full rank.
#pragma once

#include "weft/blas/triangular.hpp"
#include "weft/linalg/scaling.hpp"

namespace WEFT_NAMESPACE::detail {

// R with columns of size 1. No diagonal element is left zero and nothing NaN, so that a bad column does not
// spoil the earlier columns of the inverse.
template <class T>
struct NormaliseR {
  Columns<T> r;
  const Real<T>* sizes;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const {
    constexpr Real<T> least = std::numeric_limits<Real<T>>::epsilon() / 2;
    const T element = sizes[j] > 0 && std::isfinite(sizes[j]) ? r(i, j) / sizes[j] : T{0};
    r(i, j) = i == j && weft::abs(element) < least ? T{least} : element;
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
  const ScratchMatrix<Space, T> normalised(space, n, n);
  const auto keep_sizes = [&](Index first) { return KeepSize<R>{{sizes.data() + first, 1, n, 1, 1}}; };
  launch_matrix(space, "least_squares", n, n, ExtractR<T>{normalised.matrix(), r, nullptr});
  measure_columns(space, "least_squares", normalised.matrix().readonly(), keep_sizes(0));
  launch_matrix(space, "least_squares", n, n, NormaliseR<T>{normalised.matrix(), sizes.data()});
  const Index width = min(n, Kernels<Space>::rank_check_columns);
  const ScratchMatrix<Space, T> room(space, n, width);
  for (Index first = 0; first < n; first += width) {
    const Interval leading{0, min(first + width, n)};
    const Columns<T> inverse = room.matrix().block(leading, {0, leading.end - first});
    launch_matrix(space, "least_squares", inverse.rows, inverse.columns, SetIdentity<T>{inverse, first});
    run_triangular<true, false>(space, "least_squares",
                                normalised.matrix().block(leading, leading).readonly(), false, false, T{1},
                                inverse);
    measure_columns(space, "least_squares", inverse.readonly(), keep_sizes(n + first));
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
