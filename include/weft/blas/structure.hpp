// How a call describes a triangular or symmetric matrix, and how such a matrix is cut into plain blocks.
#pragma once

#include "weft/blas/gemm.hpp"
#include "weft/blas/triangle_product.hpp"

namespace WEFT_NAMESPACE {
namespace blas {

/// Which triangle of a matrix, as it is passed, holds the data. The other is neither read nor written. So the
/// `transpose` of a lower triangle is an Upper one.
enum class Triangle { Lower, Upper };

/// A Unit diagonal is taken as ones, and not read.
enum class Diagonal { NonUnit, Unit };

/// On which side of B the triangular or symmetric matrix stands.
enum class Side { Left, Right };

/// An output of float, double or complex numbers.
template <class V, std::size_t Rank>
concept ScalarOutput = Output<V, Rank> && Scalar<typename V::value_type>;

}  // namespace blas

namespace detail {

inline void check_square(const char* operation, const Named& a) {
  if (a.place.shape.extent[0] != a.place.shape.extent[1]) {
    throw_error(Message() << operation << ": " << a << " is " << a.place.shape.extents()
                          << ", but must be square");
  }
}

// A square matrix that multiplies the output from one side.
inline void check_square_factor(const char* operation, blas::Side side, const Named& a, const Named& out) {
  check_square(operation, a);
  check_extents(operation, a, 0, out, side == blas::Side::Left ? 0 : 1);
  check_writable(operation, out);
  check_input(operation, a, out);
}

// `count` blocks of one shape, each `step` further down the diagonal.
struct DiagonalBlocks {
  Interval rows;
  Interval columns;
  Index count = 1;
  Index step = 0;

  // The block between two neighbouring ranges, in the lower or the upper triangle.
  static DiagonalBlocks between(bool lower, Interval first, Interval second) {
    return {lower ? second : first, lower ? first : second};
  }

  template <class M>
  Index step_in(const M& square) const {
    return step * (square.row_stride + square.column_stride);
  }
};

// Covers a triangle, but for the squares of size `edge` on its diagonal, with blocks that double in size.
// Most of it so falls to a few large products, and the blocks of one size form one batch.
template <class Visit>
void for_each_off_diagonal(Index n, Index edge, bool lower, const Visit& visit) {
  for (Index size = edge; size < n; size *= 2) {
    DiagonalBlocks whole = DiagonalBlocks::between(lower, {0, size}, {size, 2 * size});
    whole.step = 2 * size;
    whole.count = n / whole.step;
    const Index rest = whole.count * whole.step;
    if (whole.count > 0) visit(whole);
    if (rest + size < n) visit(DiagonalBlocks::between(lower, {rest, rest + size}, {rest + size, n}));
  }
}

// How many lines of this length a routine copies at a time: enough for products at full speed, and few
// enough to bound the workspace.
template <class Space, class T>
Index panel_width(Index length) {
  if (strict_fp) return FixedBlocks::panel_width;
  const Index bytes = Kernels<Space>::panel_bytes;
  return max(bytes / Index{sizeof(T)} / max(length, 1) / 256, 1) * 256;
}

}  // namespace detail
}  // namespace WEFT_NAMESPACE
