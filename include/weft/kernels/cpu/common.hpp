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

}  // namespace WEFT_NAMESPACE::detail
