// A process's choice among its node's GPUs.
#pragma once

#include "weft/backend/backend.hpp"

namespace WEFT_NAMESPACE::detail {

// Deals the GPUs out in turn, and returns the one that weft uses: that of `place`, unless it has one already.
// Returns -1 on a back end that has none.
inline int take_gpu([[maybe_unused]] int place) {
#ifdef WEFT_BACKEND_CUDA
  if (!cuda_started) Cuda::select_device(place % static_cast<int>(max(Cuda::device_count(), 1)));
  return Cuda::cuda_device();
#else
  return -1;
#endif
}

}  // namespace WEFT_NAMESPACE::detail
