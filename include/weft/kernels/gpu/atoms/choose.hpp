// Lists the atoms, and says which one sums each type on each card.
#pragma once

#include "weft/backend/gpu/gpu.hpp"
#include "weft/base/complex.hpp"
#include "weft/kernels/gpu/atoms/mma_m16n8k4_f64.hpp"
#include "weft/kernels/gpu/atoms/mma_m16n8k8_f64.hpp"
#include "weft/kernels/gpu/atoms/mma_m8n8k4_f64.hpp"
#include "weft/kernels/gpu/atoms/scalar.hpp"

namespace WEFT_NAMESPACE::detail {

// The FP64 tensor cores round as fused multiply-adds do, and keep infinities, NaN and subnormals. Code
// compiled for a card before sm_80 has none, whatever card it runs on. Depth is a wish.
#if __CUDA_ARCH__ >= 900
template <class Real, int Depth>
using TensorAtom = std::conditional_t<Depth == 4, MmaM16N8K4F64, MmaM16N8K8F64>;
#elif __CUDA_ARCH__ >= 800
template <class Real, int Depth>
using TensorAtom = MmaM8N8K4F64;
#else
template <class Real, int Depth>
using TensorAtom = ScalarAtom<Real, Gpu::warp_lanes>;
#endif

// It depends on the architecture being compiled, so a kernel's name must hold its arguments instead.
template <class T, bool Tensor, int Depth>
using AtomFor = std::conditional_t<Tensor, TensorAtom<Real<T>, Depth>, ScalarAtom<Real<T>, Gpu::warp_lanes>>;

// Calls launch(std::bool_constant<Tensor>) for sums of type T. Only on sm_80 and sm_90 are the FP64 tensor
// cores as fast as the FP32 units. On sm_100 they have half the rate.
template <class T, class Launch>
void choose_tensor_cores(const Launch& launch) {
  if constexpr (std::is_same_v<Real<T>, float>) {
    if (Gpu::device().capability == 80 || Gpu::device().capability == 90) return launch(std::true_type{});
  }
  launch(std::is_same<Real<T>, double>{});
}

}  // namespace WEFT_NAMESPACE::detail
