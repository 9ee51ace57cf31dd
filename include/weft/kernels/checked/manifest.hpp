// Lists the kernels with which the simulated GPU overrides those of generic/manifest.hpp.
#pragma once

#include "weft/kernels/cpu/manifest.hpp"

namespace WEFT_NAMESPACE::detail {

struct CheckedKernels : GenericKernels {};

}  // namespace WEFT_NAMESPACE::detail
