// A matrix that lives for one call, and copies to and from it.
#pragma once

#include <optional>

#include "weft/blas/arguments.hpp"

namespace WEFT_NAMESPACE::detail {

// An uninitialised matrix for one call, whose lines are aligned to 16 bytes.
template <class Space, class T, bool Left = true>
class ScratchMatrix {
 public:
  ScratchMatrix(const Space& space, Index rows, Index columns)
      : pitch_(round_up(Left ? rows : columns, 16 / sizeof(T))),
        workspace_(space, static_cast<std::size_t>(pitch_ * (Left ? columns : rows)) * sizeof(T)),
        matrix_{workspace_.template as<T>(), rows, columns, Left ? 1 : pitch_, Left ? pitch_ : 1} {}

  const Matrix<T, Left>& matrix() const { return matrix_; }

 private:
  Index pitch_;
  Workspace<typename Space::memory_space> workspace_;
  Matrix<T, Left> matrix_;
};

// The two must not overlap. A conjugate is copied as it is stored.
template <class Space, class T, bool ToLeft, bool FromLeft>
void copy_matrix(const Space& space, const Matrix<T, ToLeft>& to, const Matrix<const T, FromLeft>& from) {
  if (to.rows * to.columns == 0) return;
  copy_within(
      space, Strided<T>{to.data, Geometry<2>{{to.rows, to.columns}, {to.row_stride, to.column_stride}}},
      Strided<const T>{from.data, Geometry<2>{{to.rows, to.columns}, {from.row_stride, from.column_stride}}});
}

// An operand whose lines are contiguous and aligned to 16 bytes. If they are not, and it `may_copy`, that is
// a copy.
template <class Space, class T, bool Left>
class AlignedOperand {
 public:
  AlignedOperand(const Space& space, const Matrix<const T, Left>& operand, bool may_copy) : matrix_(operand) {
    const Matrix<const T, true> lines = by_lines(operand);
    const Address offsets = address_of(lines.data) | address_step<T>(lines.column_stride);
    if (!may_copy || (lines.row_stride == 1 && offsets % 16 == 0)) return;
    copy_matrix(space, copy_.emplace(space, operand.rows, operand.columns).matrix(), operand);
    matrix_ = copy_->matrix().readonly();
  }

  const Matrix<const T, Left>& matrix() const { return matrix_; }

 private:
  std::optional<ScratchMatrix<Space, T, Left>> copy_;
  Matrix<const T, Left> matrix_;
};

}  // namespace WEFT_NAMESPACE::detail
