// The one GPU that this process uses, and what weft needs to know about it.
#pragma once

#include <atomic>

#include "weft/backend/cuda/check.hpp"

namespace WEFT_NAMESPACE::detail {

struct CudaDevice {
  int id;
  int processors;
  int threads_per_processor;
  int capability;  // 90 for sm_90
  int single_to_double_ratio;
  std::size_t shared_bytes_per_block;
  std::size_t memory_bytes;
};

WEFT_SHARED_SYMBOL inline std::atomic<bool> cuda_started{false};

inline CudaDevice start_cuda() {
  CudaDevice device{};
  check_cuda(cudaGetDevice(&device.id), "find a GPU");
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, device.id), "describe the GPU");
    return value;
  };
  device.processors = attribute(cudaDevAttrMultiProcessorCount);
  device.threads_per_processor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  device.capability =
      10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor);
  device.single_to_double_ratio = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  device.shared_bytes_per_block =
      static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  std::size_t free_bytes = 0;
  check_cuda(cudaMemGetInfo(&free_bytes, &device.memory_bytes), "start the GPU");
  cuda_started = true;
  return device;
}

// The GPU that was current at the first call. CUDA's current device belongs to the host thread, so each
// thread is pointed at it on its own first call.
WEFT_SHARED_SYMBOL inline const CudaDevice& cuda_device() {
  static const CudaDevice device = start_cuda();
  static thread_local bool current = false;
  if (!current) {
    check_cuda(cudaSetDevice(device.id), "select the GPU");
    current = true;
  }
  return device;
}

}  // namespace WEFT_NAMESPACE::detail
