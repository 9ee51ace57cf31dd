// The plain form in which the kernels see any matrix or vector.
#pragma once

#include "weft/base/address.hpp"
#include "weft/base/complex.hpp"
#include "weft/base/integer.hpp"

namespace WEFT_NAMESPACE::detail {

// The strides are free. Left says only that kernels should be compiled to walk down columns.
template <class T, bool Left>
struct Matrix {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index row_stride = 0;
  Index column_stride = 0;
  bool conjugated = false;  // left to the kernels: the call operator gives the stored element

  WEFT_FORCE_INLINE T& operator()(Index i, Index j) const { return data[i * row_stride + j * column_stride]; }

  // Where an element would be, even beyond the edges.
  WEFT_FORCE_INLINE Address address(Index i, Index j) const {
    return address_of(data, i * row_stride + j * column_stride);
  }

  WEFT_FORCE_INLINE Matrix<T, !Left> transposed() const {
    return {data, columns, rows, column_stride, row_stride, conjugated};
  }

  // An empty part stays where the matrix is, as its own place might lie outside the array.
  WEFT_FORCE_INLINE Matrix rows_in(Interval part) const {
    const Index first = part.size() > 0 && columns > 0 ? part.begin : 0;
    return {data + first * row_stride, part.size(), columns, row_stride, column_stride, conjugated};
  }

  WEFT_FORCE_INLINE Matrix columns_in(Interval part) const { return transposed().rows_in(part).transposed(); }

  WEFT_FORCE_INLINE Matrix block(Interval part, Interval other) const {
    return rows_in(part).columns_in(other);
  }

  WEFT_FORCE_INLINE Matrix moved_by(Index elements) const {
    return {data + elements, rows, columns, row_stride, column_stride, conjugated};
  }

  WEFT_FORCE_INLINE Matrix<const T, Left> readonly() const {
    return {data, rows, columns, row_stride, column_stride, conjugated};
  }

  WEFT_FORCE_INLINE Matrix<T, !Left> adjoint() const {
    return {data, columns, rows, column_stride, row_stride, !conjugated};
  }

  // The element, conjugated if the matrix is.
  WEFT_FORCE_INLINE std::remove_const_t<T> value(Index i, Index j) const {
    if constexpr (is_complex<std::remove_const_t<T>>) {
      if (conjugated) return weft::conj((*this)(i, j));
    }
    return (*this)(i, j);
  }

  template <bool OtherLeft>
  WEFT_FORCE_INLINE Matrix<T, OtherLeft> with_layout() const {
    return {data, rows, columns, row_stride, column_stride, conjugated};
  }

  // Whether a walk down columns takes the shorter steps.
  WEFT_FORCE_INLINE bool leans_left() const {
    return columns == 1 || (rows > 1 && row_stride <= column_stride);
  }
};

template <class T>
using Columns = Matrix<T, true>;

// The matrix or its transpose, whichever kernels walk down the columns of.
template <class T, bool Left>
WEFT_FORCE_INLINE Matrix<T, true> by_lines(const Matrix<T, Left>& matrix) {
  return Left ? matrix.template with_layout<true>() : matrix.transposed().template with_layout<true>();
}

// `count` products of one shape, and the distances in elements from each one's matrices to the next one's.
struct Batches {
  Index count = 1;
  Index a_step = 0;
  Index b_step = 0;
  Index out_step = 0;

  WEFT_FORCE_INLINE Batches transposed() const { return {count, b_step, a_step, out_step}; }
};

// One tile of one batch of a result.
struct TilePlace {
  Interval rows;
  Interval columns;
  Index batch = 0;
};

// `batches` results of rows × columns, each a sum of about `depth` products.
struct Tiles {
  Index rows = 0;
  Index columns = 0;
  Index depth = 0;
  Index batches = 1;
};

// The part of a matrix that a factorisation's panel of `depth` columns has yet to update.
struct BlockUpdate {
  Interval rows;
  Interval columns;
  Index depth;
};

// Memory through which the thread blocks of one factorisation's leaf kernels meet. It starts as zeros.
struct BlockExchange {
  void* memory = nullptr;
  Index first_column = 0;  // of the panel

  // A number that marks what is published for this column of the panel, and for no other.
  WEFT_FORCE_INLINE unsigned round(Index column) const {
    return static_cast<unsigned>(first_column + column + 1);
  }
};

// The longest chain that a tile kernel wants tensor cores to sum, or 0.
template <class Body>
inline constexpr Index wanted_segment = 0;
template <class Body>
  requires(Body::is_library_kernel && Body::segment > 0)
inline constexpr Index wanted_segment<Body> = Body::segment;

// A long sum is cut into parts at multiples of this, which keeps each part's first element aligned.
inline constexpr Index split_k_unit = 32;

// Below this many elements, a CPU's other threads take longer to wake than a pass over them takes.
inline constexpr Index least_parallel_elements = 16'000;

}  // namespace WEFT_NAMESPACE::detail
