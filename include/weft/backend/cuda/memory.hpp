// Allocates, copies and zeroes GPU memory. None of it needs a kernel, so host-only files can use it.
#pragma once

#include "weft/backend/cuda/instance.hpp"
#include "weft/backend/host/workspace.hpp"

namespace WEFT_NAMESPACE::detail {

// Blocks are aligned to 256 bytes at least. Returns null if the GPU has no room.
inline void* allocate(CudaSpace /*space*/, std::size_t bytes, std::size_t /*alignment*/ = 1) {
  return CudaPool::instance().allocate(bytes, UsedOn::instances);
}

inline void* allocate_for_any_stream(CudaSpace /*space*/, std::size_t bytes, std::size_t /*alignment*/) {
  return CudaPool::instance().allocate(bytes, UsedOn::any_stream);
}

inline void release(CudaSpace /*space*/, void* data) noexcept {
  if (data != nullptr) CudaPool::instance().release(data);
}

template <bool Pinned>
void* allocate(BothSidesSpace<Pinned> /*space*/, std::size_t bytes, std::size_t /*alignment*/ = 1) {
  const CudaDeviceGuard device;
  CudaPool::instance().refuse_captures("allocate shared memory", {});
  void* data = nullptr;
  const cudaError_t status = Pinned ? cudaMallocHost(&data, bytes) : cudaMallocManaged(&data, bytes);
  if (status != cudaErrorMemoryAllocation) check_cuda(status, "allocate shared memory");
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return data;
}

template <bool Pinned>
void release(BothSidesSpace<Pinned> /*space*/, void* data) noexcept {
  if (data != nullptr) CudaPool::instance().free_shared(data, Pinned);
}

// Either side may be host memory.
inline void copy_bytes(const Cuda& space, void* to, const void* from, std::size_t bytes) {
  const CudaDeviceGuard device;
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, space.cuda_stream()), "copy memory");
}

// Copies `count` pieces of `bytes` each. The pitches are the distances between pieces.
inline void copy_pieces(const Cuda& space, void* to, std::size_t to_pitch, const void* from,
                        std::size_t from_pitch, std::size_t bytes, std::size_t count) {
  const CudaDeviceGuard device;
  constexpr std::size_t largest_pitch = INT32_MAX;
  if (std::min(to_pitch, from_pitch) >= bytes && std::max(to_pitch, from_pitch) <= largest_pitch) {
    check_cuda(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, count, cudaMemcpyDefault,
                                 space.cuda_stream()),
               "copy memory");
    return;
  }
  for (std::size_t piece = 0; piece < count; ++piece) {
    copy_bytes(space, static_cast<char*>(to) + piece * to_pitch,
               static_cast<const char*>(from) + piece * from_pitch, bytes);
  }
}

inline void zero_bytes(const Cuda& space, void* to, std::size_t bytes) {
  const CudaDeviceGuard device;
  check_cuda(cudaMemsetAsync(to, 0, bytes, space.cuda_stream()), "zero memory");
}

// The pool holds the block back until the kernels that use it have run.
template <>
class Workspace<CudaSpace> : public AllocatedWorkspace<CudaSpace, allocate, release> {
  using AllocatedWorkspace::AllocatedWorkspace;
};

}  // namespace WEFT_NAMESPACE::detail
