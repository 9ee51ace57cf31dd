// Makes a tile launch on the GPU a compile error in a file that nvcc does not compile.
#pragma once

#include "weft/backend/gpu/no_kernels.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T, class... Arguments>
void launch_tiles(const Cuda& /*space*/, const Arguments&... /*arguments*/) {
  refuse_launch<Arguments...>();
}

template <class... Arguments>
void launch_gemv(const Cuda& /*space*/, const Arguments&... /*arguments*/) {
  refuse_launch<Arguments...>();
}

}  // namespace WEFT_NAMESPACE::detail
