// Finds a vector's largest element, as the BLAS measures size: the portable form.
#pragma once

#include "weft/kernels/generic/manifest.hpp"
#include "weft/kernels/matrix.hpp"
#include "weft/parallel/reduce.hpp"

namespace WEFT_NAMESPACE::detail {

// The BLAS's cheap stand-in for the modulus.
template <class T>
WEFT_FORCE_INLINE Real<T> sum_of_parts(const T& x) {
  if constexpr (is_complex<T>) {
    return std::abs(x.real()) + std::abs(x.imag());
  } else if constexpr (std::is_unsigned_v<T>) {
    return x;
  } else {
    return static_cast<T>(std::abs(x));
  }
}

template <class T>
using Largest = ValLocScalar<Real<T>, Index>;

// For an accumulator that meets its elements in rising order.
template <class T>
struct LargestTerms {
  Matrix<const T, true> x;

  WEFT_FORCE_INLINE void operator()(Index i, Largest<T>& best) const {
    const Real<T> size = sum_of_parts(x(i, 0));
    const bool wins = beats<false>(size, best.val) || best.loc > i;
    best = {wins ? size : best.val, wins ? i : best.loc};
  }
};

template <class Space, class Vector>
Index GenericKernels::place_of_largest(const Space& space, std::string_view label, const Vector& x) {
  using T = std::remove_cvref_t<decltype(*x.data)>;
  Largest<T> best{};
  weft::parallel_reduce(label, RangePolicy<Space>(space, 0, x.rows), LargestTerms<T>{x},
                        MaxLoc<Real<T>>(best));
  return best.loc;
}

}  // namespace WEFT_NAMESPACE::detail
