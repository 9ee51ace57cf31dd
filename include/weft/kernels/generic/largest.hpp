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

// An integer that orders sizes with one comparison, and puts every NaN in one place above infinity.
template <class Size>
WEFT_FORCE_INLINE auto rank_of_size(Size size) {
  if constexpr (std::is_floating_point_v<Size>) {
    using Bits = WordOf<sizeof(Size)>;
    const Bits nan = __builtin_bit_cast(Bits, std::numeric_limits<Size>::infinity()) + 1;
    const auto bits = __builtin_bit_cast(Bits, size);
    return bits < nan ? bits : nan;
  } else {
    return size;
  }
}

// An accumulator meets its elements in rising order.
template <class T>
struct LargestTerms {
  using SizeRank = decltype(rank_of_size(Real<T>{}));
  using Best = ValLocScalar<SizeRank, Index>;

  Matrix<const T, true> x;

  WEFT_FORCE_INLINE void operator()(Index i, Best& best) const {
    const SizeRank own = rank_of_size(sum_of_parts(x(i, 0)));
    if (own > best.val) best = {own, i};
  }
};

template <class Space, class Vector>
Index GenericKernels::place_of_largest(const Space& space, std::string_view label, const Vector& x) {
  using Terms = LargestTerms<std::remove_cvref_t<decltype(*x.data)>>;
  typename Terms::Best best{};
  weft::parallel_reduce(label, RangePolicy<Space>(space, 0, x.rows), Terms{x},
                        MaxLoc<typename Terms::SizeRank>(best));
  return best.val == 0 ? 0 : best.loc;  // a zero may not beat the identity
}

}  // namespace WEFT_NAMESPACE::detail
