// Picks the vendor's `GpuRuntime`, on which its execution space is built. In a build without a GPU this is
// empty.
#pragma once

#include "weft/base/config.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "weft/backend/cuda/runtime.hpp"
#endif
