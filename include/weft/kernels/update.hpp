// The last step of a product: out = alpha × sum + beta × out.
#pragma once

#include <cmath>

#include "weft/kernels/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

// Result is T, or a narrower type that the value is rounded to.
template <class T, class Result = T>
struct Update {
  static constexpr bool is_library_kernel = true;

  T alpha;
  T beta;
  Matrix<Result, true> out;
  bool reads_out = beta != T{0};  // with a beta of zero the output may hold NaN

  WEFT_FORCE_INLINE T value(Index i, Index j, T sum) const {
    const T old = reads_out ? static_cast<T>(out(i, j)) : T{0};
    if (strict_fp && !reads_out) return static_cast<T>(alpha * sum);  // adding a zero would change a -0
    // nvcc would fuse either product, depending on the kernel. This way the first need not wait for the load.
    WEFT_IF_DEVICE(
        if constexpr (std::is_floating_point_v<T> && !strict_fp) return std::fma(beta, old, alpha * sum);
        else)
    return static_cast<T>(alpha * sum + beta * old);
  }

  WEFT_FORCE_INLINE void operator()(Index i, Index j, T sum) const {
    out(i, j) = static_cast<Result>(value(i, j, sum));
  }
  WEFT_FORCE_INLINE void operator()(Index i, T sum) const { (*this)(i, 0, sum); }
};

}  // namespace WEFT_NAMESPACE::detail
