// Picks the GPU's vendor, who supplies the execution space and, where kernels are compiled, `Gpu`. In a build
// without a GPU this is empty.
#pragma once

#include "weft/base/config.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "weft/backend/cuda/space.hpp"
#ifdef WEFT_DETAIL_GPU_KERNELS
#include "weft/backend/cuda/gpu.hpp"
#endif
#endif
