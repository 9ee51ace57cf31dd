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
  // Never destroyed, because the GPU's runtime may shut down first.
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
#ifdef WEFT_DETAIL_HAS_GPU
    const GpuRuntime::DeviceGuard device;
    void* const data = GpuRuntime::allocate(GpuMemoryKind::pinned, bytes);
#else
    void* const data = allocate(HostSpace{}, bytes);
#endif
    if (data == nullptr)
      throw_error(Message() << SharedHostPinnedSpace::name() << " has no room for a buffer of " << bytes
                            << " bytes");
    return data;
  }

  static void unpin(void* data) {
#ifdef WEFT_DETAIL_HAS_GPU
    GpuRuntime::check_quietly(GpuRuntime::release(GpuMemoryKind::pinned, data), "free pinned memory");
#else
    release(HostSpace{}, data);
#endif
  }

  std::mutex mutex_;
  std::multimap<std::size_t, void*> idle_;
  std::size_t idle_bytes_ = 0;
};

}  // namespace WEFT_NAMESPACE::detail
