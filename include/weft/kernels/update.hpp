// The last step of a product: out = alpha × sum + beta × out.
#pragma once

#include "weft/kernels/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
struct Update {
  static constexpr bool is_library_kernel = true;

  T alpha;
  T beta;
  Matrix<T, true> out;
  bool reads_out = beta != T{0};  // with a beta of zero the output may hold NaN

  WEFT_FORCE_INLINE T value(Index i, Index j, T sum) const {
    return static_cast<T>(alpha * sum + beta * (reads_out ? out(i, j) : T{0}));
  }

  WEFT_FORCE_INLINE void operator()(Index i, Index j, T sum) const { out(i, j) = value(i, j, sum); }
  WEFT_FORCE_INLINE void operator()(Index i, T sum) const { out(i, 0) = value(i, 0, sum); }
};

}  // namespace WEFT_NAMESPACE::detail
