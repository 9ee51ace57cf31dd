// Brings in the GPU's tile kernels, in the builds and files that have them.
#pragma once

#include "weft/base/config.hpp"

#if defined(WEFT_DETAIL_NVCC)
#include "weft/tile/cuda/interleaved_products.hpp"
#include "weft/tile/cuda/launch.hpp"
#include "weft/tile/cuda/rows.hpp"
#include "weft/tile/cuda/small_products.hpp"
#include "weft/tile/cuda/triangles.hpp"
#elif defined(WEFT_BACKEND_CUDA)
#include "weft/tile/cuda/no_kernels.hpp"
#endif
