// Solves with a lower triangle and then with an upper one.
#pragma once

#include "weft/blas/triangular.hpp"
#include "weft/linalg/operands.hpp"

namespace WEFT_NAMESPACE::detail {

// b = U⁻¹ L⁻¹ b. Products run fastest if all their operands lie the same way, so b may be copied.
template <class Space, class T, bool LowerLeft, bool UpperLeft>
void solve_triangles(const Space& space, const char* label, const Matrix<const T, LowerLeft>& lower,
                     bool lower_is_unit, const Matrix<const T, UpperLeft>& upper, bool upper_is_unit,
                     const Columns<T>& b) {
  if (b.columns <= Kernels<Space>::most_single_solves) {
    for (Index j = 0; j < b.columns; ++j) {
      run_triangular<true, true>(space, label, lower, true, lower_is_unit, T{1}, b.columns_in({j, j + 1}));
      run_triangular<true, true>(space, label, upper, false, upper_is_unit, T{1}, b.columns_in({j, j + 1}));
    }
    return;
  }
  const bool suits = (LowerLeft ? b.row_stride : b.column_stride) == 1;
  const ScratchMatrix<Space, T, LowerLeft> copy(space, suits ? 0 : b.rows, b.columns);
  const Matrix<T, LowerLeft> work = suits ? b.template with_layout<LowerLeft>() : copy.matrix();
  if (!suits) copy_matrix(space, work, b.readonly());
  run_triangular<true, false>(space, label, lower, true, lower_is_unit, T{1}, work);
  run_triangular<true, false>(space, label, upper, false, upper_is_unit, T{1}, work);
  if (!suits) copy_matrix(space, b, work.readonly());
}

}  // namespace WEFT_NAMESPACE::detail
