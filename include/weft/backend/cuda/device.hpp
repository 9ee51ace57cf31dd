// The one GPU that this process uses.
#pragma once

#include <atomic>

#include "weft/backend/cuda/check.hpp"
#include "weft/backend/gpu/device.hpp"

namespace WEFT_NAMESPACE::detail {

WEFT_SHARED_SYMBOL inline std::atomic<bool> cuda_started{false};

inline GpuDevice start_cuda() {
  GpuDevice device{};
  check_cuda(cudaGetDevice(&device.id), "find a GPU");
  int count = 0;
  check_cuda(cudaGetDeviceCount(&count), "count the GPUs");
  device.has_others = count > 1;
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check_cuda(cudaDeviceGetAttribute(&value, which, device.id), "describe the GPU");
    return value;
  };
  device.processors = attribute(cudaDevAttrMultiProcessorCount);
  device.threads_per_processor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  device.warp_lanes = attribute(cudaDevAttrWarpSize);
  device.capability =
      10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor);
  device.shared_bytes_per_block =
      static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  std::size_t free_bytes = 0;
  check_cuda(cudaMemGetInfo(&free_bytes, &device.memory_bytes), "start the GPU");
  cuda_started = true;
  return device;
}

// The GPU that was current at the first call. CUDA's current device belongs to the host thread, so each
// thread is pointed at it on its own first call.
WEFT_SHARED_SYMBOL inline const GpuDevice& cuda_device() {
  static const GpuDevice device = start_cuda();
  static thread_local bool current = false;
  if (!current) current = check_cuda_quietly(cudaSetDevice(device.id), "select the GPU");
  return device;
}

// Makes weft's GPU the current one, and then gives back the one that another library has chosen. The default
// stream, new memory and a kernel's attributes all belong to the current GPU.
class CudaDeviceGuard {
 public:
  CudaDeviceGuard() {
    const GpuDevice& device = cuda_device();
    int current = device.id;
    if (!device.has_others || cudaGetDevice(&current) != cudaSuccess || current == device.id) return;
    if (check_cuda_quietly(cudaSetDevice(device.id), "select the GPU")) other_ = current;
  }
  ~CudaDeviceGuard() {
    if (other_ >= 0) check_cuda_quietly(cudaSetDevice(other_), "select the GPU");
  }
  CudaDeviceGuard(const CudaDeviceGuard&) = delete;
  CudaDeviceGuard& operator=(const CudaDeviceGuard&) = delete;

 private:
  int other_ = -1;
};

}  // namespace WEFT_NAMESPACE::detail
