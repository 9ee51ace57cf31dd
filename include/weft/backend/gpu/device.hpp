// What weft needs to know about a GPU.
#pragma once

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

enum class GpuMemoryKind { device, managed, pinned };

struct GpuDevice {
  int id;
  bool has_others;  // whether the process can see other GPUs
  int processors;
  int threads_per_processor;
  int warp_lanes;
  int capability;  // the vendor's number for the architecture: 90 for sm_90
  std::size_t shared_bytes_per_block;
  std::size_t memory_bytes;
};

}  // namespace WEFT_NAMESPACE::detail
