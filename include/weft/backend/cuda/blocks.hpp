// Launches thread blocks of a chosen shape, each with its own shared memory.
#pragma once

#include <atomic>

#include "weft/backend/cuda/loops.hpp"

namespace WEFT_NAMESPACE::detail {

struct CudaBlock {
  Index rank;
  void* scratch;
};

// The bounds tell the compiler how many registers a thread may use.
template <int MostThreads, int LeastBlocks, class Body>
__global__ void __launch_bounds__(MostThreads, LeastBlocks)
    block_kernel(Index first, const WEFT_DETAIL_GRID_CONSTANT Body body) {
  extern __shared__ __align__(128) unsigned char block_scratch[];
  body(CudaBlock{first + blockIdx.x, block_scratch});
}

#pragma GCC visibility push(hidden)  // as in kernel.hpp

// A kernel may use more than 48 KiB of shared memory only after it has asked to.
template <auto Kernel>
void allow_shared_memory(std::string_view label, std::size_t bytes) {
  static std::atomic<std::size_t> allowed = 0;
  if (bytes <= allowed.load(std::memory_order_acquire)) return;
  const std::size_t limit =
      cuda_device().shared_bytes_per_block - kernel_attributes<Kernel>(label).sharedSizeBytes;
  if (bytes > limit) {
    throw_error(Message() << "kernel " << in_quotes(label) << " asks for " << bytes
                          << " bytes of scratch for each team, but the limit is " << limit);
  }
  check_cuda(
      cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(limit)),
      "give shared memory to the kernel", label);
  allowed.store(limit, std::memory_order_release);
}

#pragma GCC visibility pop

template <int MostThreads, int LeastBlocks, class Body>
void launch_blocks(const Cuda& space, std::string_view label, Index count, dim3 threads,
                   std::size_t shared_bytes, const Body& body) {
  constexpr auto kernel = block_kernel<MostThreads, LeastBlocks, Body>;
  const CudaDeviceGuard device;
  allow_shared_memory<kernel>(label, shared_bytes);
  for (Index done = 0; done < count; done += most_blocks_x) {
    const auto blocks = static_cast<unsigned>(min(count - done, most_blocks_x));
    launch_kernel<kernel>(space, label, {blocks, threads, shared_bytes}, done, body);
  }
}

}  // namespace WEFT_NAMESPACE::detail
