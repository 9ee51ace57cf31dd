// Kernels<Space>: the manifest through which a routine reaches its leaf kernels and block sizes.
#pragma once

#include "weft/kernels/checked/manifest.hpp"
#include "weft/kernels/cpu/manifest.hpp"
#include "weft/kernels/gpu/manifest.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Space>
using Kernels = std::conditional_t<on_host<Space>, CpuKernels,
                                   std::conditional_t<simulates_device, CheckedKernels, GpuKernels>>;

}  // namespace WEFT_NAMESPACE::detail
