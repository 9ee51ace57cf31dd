// A Householder reflector, and the leaf kernels' jobs that find several.
#pragma once

#include <cmath>
#include <limits>

#include "weft/kernels/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

// H = I - tau v vᴴ, whose adjoint takes a column to (beta, 0, ...). v is 1, and then the column's other
// elements times `scale`. The matrix has been scaled so that no square overflows, and so that a column whose
// square underflows is far below its rounding error. tau is never zero.
template <class T>
struct Reflector {
  using R = Real<T>;

  R beta;
  T tau;
  T scale;

  // From the column's first element, and the sum of the others' squares.
  WEFT_FORCE_INLINE static Reflector of(const T& alpha, R below) {
    constexpr R negligible = std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();
    const R square = weft::real(alpha * weft::conj(alpha)) + below;
    if (square < negligible) return {R{0} - weft::real(alpha), T{2}, T{0}};
    const R length = -std::copysign(std::sqrt(square), weft::real(alpha));
    return {length, (length - alpha) / length, T{1} / (alpha - length)};
  }
};

// A block of reflectors is I - V L⁻ᴴ Vᴴ. L is the lower triangle of VᴴV, but for this on its diagonal.
template <class T>
WEFT_FORCE_INLINE T gram_diagonal(const T& tau) {
  return T{1} / weft::conj(tau);
}

// Turns some columns of a panel into those of V, with their ones and zeros. The elements of R that stood
// there go to `r`, and the columns' own square of L to `gram`.
template <class T>
struct QrColumns {
  using value_type = T;

  Columns<T> panel;
  Interval columns;
  Columns<T> r;
  Columns<T> gram;
  BlockExchange exchange;
};

// Reduces the first `count` columns of a Hermitian matrix to tridiagonal form, and leaves their reflectors
// below the subdiagonal. The rest of the matrix has yet to lose x yᵀ, in which each reflector has two
// columns: x has v and w, and y has the conjugates of w and v.
template <class T>
struct TridiagonalColumns {
  using value_type = T;

  Columns<T> a;
  Index count;
  Columns<T> x;
  Columns<T> y;
  Real<T>* diagonal;
  Real<T>* subdiagonal;
  T* tau;
  BlockExchange exchange;
};

}  // namespace WEFT_NAMESPACE::detail
