// Lists the atoms, and says which one sums each type on each card.
#pragma once

#include "weft/backend/gpu/gpu.hpp"
#include "weft/base/complex.hpp"
#include "weft/kernels/gpu/atoms/fma_m32n16k4_f32.hpp"
#include "weft/kernels/gpu/atoms/mma_m16n16k16_f16.hpp"
#include "weft/kernels/gpu/atoms/mma_m16n8k4_f64.hpp"
#include "weft/kernels/gpu/atoms/mma_m16n8k8_f64.hpp"
#include "weft/kernels/gpu/atoms/mma_m8n8k4_f64.hpp"
#include "weft/kernels/gpu/atoms/scalar.hpp"
#include "weft/kernels/gpu/atoms/wgmma_m64k16_f16.hpp"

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

// For a tile of floats that the tensor cores do not sum.
using FloatAtom = FmaM32N16K4F32;

// For a tile of floats whose operands have 16 bits. These tensor cores round towards zero.
template <class Operand>
struct ShortAtoms {
#if __CUDA_ARCH__ >= 800
  static constexpr bool has_instruction = true;
#elif __CUDA_ARCH__ >= 750
  static constexpr bool has_instruction = std::is_same_v<Operand, half>;
#else
  static constexpr bool has_instruction = false;
#endif
  using OfWarp =
      std::conditional_t<has_instruction, MmaM16N16K16F16<Operand>, ScalarAtom<float, Gpu::warp_lanes>>;
  template <int Columns>
  using OfWarpGroup = WgmmaM64K16F16<Operand, Columns>;
};

// Calls use(std::bool_constant<Tensor>) for sums of type T. Only on sm_80 and sm_90 are the FP64 tensor cores
// as fast as the FP32 units. On sm_100 they have half the rate. A CPU cannot afford to sum floats as they do.
template <class T, class Operand = T, class Use>
auto choose_tensor_cores(const Use& use) {
  if constexpr (!std::is_same_v<Real<T>, float> || strict_fp) {
    return use(std::is_same<Real<T>, double>{});
  } else if constexpr (ShortReal<Operand>) {
    return use(std::true_type{});
  } else {
    const bool has_fast_doubles = Gpu::device().capability == 80 || Gpu::device().capability == 90;
    return has_fast_doubles ? use(std::true_type{}) : use(std::false_type{});
  }
}

}  // namespace WEFT_NAMESPACE::detail
