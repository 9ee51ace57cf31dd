// Pinned host memory for messages, kept for reuse.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "weft/backend/backend.hpp"

namespace WEFT_NAMESPACE::detail {

// Pinning takes longer than copying the same bytes, so blocks are kept for reuse.
class PinnedPool {
 public:
  // Never destroyed, because CUDA may shut down first.
  WEFT_SHARED_SYMBOL static PinnedPool& instance() {
    static PinnedPool& pool = *new PinnedPool;
    return pool;
  }

  // The device must have finished with a block before its last holder drops it.
  std::shared_ptr<void> take(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto idle = idle_.lower_bound(bytes);
    void* data = nullptr;
    if (idle != idle_.end() && idle->first <= 2 * bytes) {
      bytes = idle->first;
      data = idle->second;
      idle_bytes_ -= bytes;
      idle_.erase(idle);
    } else {
      data = pin(bytes);
    }
    return {data, [this, bytes](void* block) { give_back(block, bytes); }};
  }

 private:
  static constexpr std::size_t most_idle_bytes = std::size_t{256} << 20;

  void give_back(void* data, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    idle_.emplace(bytes, data);
    for (idle_bytes_ += bytes; idle_bytes_ > most_idle_bytes; idle_.erase(std::prev(idle_.end()))) {
      idle_bytes_ -= idle_.rbegin()->first;
      unpin(idle_.rbegin()->second);
    }
  }

  static void* pin(std::size_t bytes) {
    void* data = nullptr;
#ifdef WEFT_BACKEND_CUDA
    const CudaDeviceGuard device;
    check_cuda(cudaMallocHost(&data, bytes), "allocate pinned memory");
#else
    data = allocate(HostSpace{}, bytes);
    if (data == nullptr)
      throw_error(Message() << "HostSpace has no room for a buffer of " << bytes << " bytes");
#endif
    return data;
  }

  static void unpin(void* data) {
#ifdef WEFT_BACKEND_CUDA
    check_cuda_quietly(cudaFreeHost(data), "free pinned memory");
#else
    release(HostSpace{}, data);
#endif
  }

  std::mutex mutex_;
  std::multimap<std::size_t, void*> idle_;
  std::size_t idle_bytes_ = 0;
};

}  // namespace WEFT_NAMESPACE::detail
