// Lists the kernels and block sizes with which a GPU overrides those of generic/manifest.hpp.
#pragma once

#include "weft/kernels/generic/manifest.hpp"

namespace WEFT_NAMESPACE::detail {

struct GpuKernels : GenericKernels {};

}  // namespace WEFT_NAMESPACE::detail
