// What generic code asks of a GPU's instance, besides memory and launches.
#pragma once

#include "weft/backend/gpu/gpu.hpp"
#include "weft/backend/gpu/stream.hpp"

namespace WEFT_NAMESPACE::detail {

inline bool is_capturing(const GpuRuntime::Space& space) {
  return GpuRuntime::is_capturing(stream_of(space).handle());
}

inline void refuse_capture(const GpuRuntime::Space& space, const char* action, std::string_view label) {
  refuse_capture(stream_of(space).handle(), action, label);
}

// Some shared memory is kept back for the teams' reductions, in which each warp has a value.
inline TeamLimits team_limits(const GpuRuntime::Space& /*space*/) {
  const GpuDevice& device = GpuRuntime::device();
  const Index kept_back = most_team_threads / device.warp_lanes * Index{largest_scan_value_bytes};
  return {.least_automatic_threads = device.warp_lanes,
          .most_automatic_threads = 256,
          .most_lanes = device.warp_lanes,
          .scratch_bytes = {static_cast<Index>(device.shared_bytes_per_block) - kept_back, Index{1} << 30},
          .resident_threads = Index{device.processors} * device.threads_per_processor,
          .scratch_bytes_per_thread =
              static_cast<Index>(device.shared_bytes_per_block) / device.threads_per_processor,
          .least_lanes = GpuRuntime::has_loose_blocks ? 1 : device.warp_lanes};
}

}  // namespace WEFT_NAMESPACE::detail
