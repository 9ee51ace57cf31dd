// A process's choice among its node's GPUs.
#pragma once

#include "weft/backend/backend.hpp"

namespace WEFT_NAMESPACE::detail {

// Deals the GPUs out round-robin, and returns the one that weft uses: that of `place`, unless it has one
// already. Returns -1 on a back end that has none.
inline int take_gpu([[maybe_unused]] int place) {
#ifdef WEFT_DETAIL_HAS_GPU
  using Space = GpuRuntime::Space;
  if (!GpuRuntime::has_started())
    Space::select_device(place % static_cast<int>(max(Space::device_count(), 1)));
  return GpuRuntime::device().id;
#else
  return -1;
#endif
}

}  // namespace WEFT_NAMESPACE::detail
