// Picks the GPU's vendor, who supplies `Gpu`. In a build without a GPU this is empty.
#pragma once

#include "weft/base/config.hpp"

#ifdef WEFT_DETAIL_NVCC
#include "weft/backend/cuda/gpu.hpp"
#endif
