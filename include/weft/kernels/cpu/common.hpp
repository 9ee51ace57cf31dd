// What every CPU kernel works with: threads, workspace, vectors and the manifest.
#pragma once

#include "weft/backend/backend.hpp"
#include "weft/kernels/cpu/manifest.hpp"
#include "weft/kernels/matrix.hpp"
#include "weft/simd/operations.hpp"

namespace WEFT_NAMESPACE::detail {

// A copy where that is cheap: the compiler then knows that no store changes it.
template <class Function>
using CopyIfCheap = std::conditional_t<std::is_trivially_copyable_v<Function> && sizeof(Function) <= 256,
                                       Function, const Function&>;

template <class Isa>
inline constexpr bool has_32_registers = CpuKernels::gemm_blocks<Isa>.vectors > 2;

// The CPU's kernels look at the strides, whatever the layout.
template <class T>
using CpuOperand = Matrix<const T, true>;

// Whether it spans so little memory that it is in cache already.
template <class T>
bool is_compact(const CpuOperand<T>& m) {
  const Index span = (m.rows - 1) * m.row_stride + (m.columns - 1) * m.column_stride;
  return span < CpuKernels::compact_bytes / Index{sizeof(T)};
}

// A lone contiguous row is read as a row.
template <class T, bool Left>
bool walks_columns(const Matrix<T, Left>& a) {
  return a.row_stride == 1 && a.rows > 1;
}

}  // namespace WEFT_NAMESPACE::detail
