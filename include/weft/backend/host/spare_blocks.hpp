// Keeps the memory of a few large host views for the next views of the same size.
#pragma once

#include <utility>

#include "weft/backend/host/shared_count.hpp"

namespace WEFT_NAMESPACE::detail {

// malloc returns large blocks to the system. Mapping and clearing their pages again takes longer than the
// array operation that fills them.
class SpareBlocks {
 public:
  static constexpr std::size_t least_bytes = std::size_t{32} << 20;

  // Null if there is none.
  [[gnu::cold, gnu::noinline]] void* take(std::size_t bytes, std::size_t alignment) {
    const SpinLock lock(locked_);
    for (Block& block : blocks_) {
      if (block.bytes != bytes || reinterpret_cast<std::uintptr_t>(block.data) % alignment != 0) continue;
      return std::exchange(block, {}).data;
    }
    return nullptr;
  }

  // The oldest make room for it.
  [[gnu::cold, gnu::noinline]] void keep(void* data, std::size_t bytes) {
    const auto limit =
        static_cast<std::size_t>(min(sysconf(_SC_PHYS_PAGES) / 32 * sysconf(_SC_PAGESIZE), 1 << 30));
    if (bytes > limit) return release(HostSpace{}, data);
    const SpinLock lock(locked_);
    Block newer{data, bytes};
    std::size_t kept = 0;
    for (Block& block : blocks_) {
      if (newer.data != nullptr) std::swap(block, newer);
      kept += block.bytes;
      if (kept > limit) release(HostSpace{}, std::exchange(block, {}).data);
    }
    release(HostSpace{}, newer.data);
  }

  [[gnu::cold, gnu::noinline]] void release_all() {
    const SpinLock lock(locked_);
    for (Block& block : blocks_) release(HostSpace{}, std::exchange(block, {}).data);
  }

 private:
  struct Block {
    void* data;
    std::size_t bytes;
  };

  Block blocks_[4] = {};  // the newest first
  bool locked_ = false;
};

WEFT_SHARED_SYMBOL inline constinit SpareBlocks spare_blocks;

}  // namespace WEFT_NAMESPACE::detail
