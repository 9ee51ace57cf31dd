// The workspace of one of weft's own graphs.
#pragma once

#include <utility>
#include <vector>

#include "weft/backend/gpu/pool.hpp"

namespace WEFT_NAMESPACE::detail {

// A graph's calls run one after another, and so do its launches. So its calls can share blocks, which go back
// to the pool only with the graph.
class GraphMemory {
 public:
  GraphMemory() = default;
  ~GraphMemory() {
    for (const Block& block : blocks_) GpuPool::instance().release(block.data);
  }
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;

  // Returns null if the GPU has no room.
  void* take(std::size_t bytes) {
    for (Block& block : blocks_) {
      if (block.bytes >= bytes && !std::exchange(block.taken, true)) return block.data;
    }
    blocks_.reserve(blocks_.size() + 1);
    void* const data = GpuPool::instance().allocate(bytes, UsedOn::instances);
    if (data != nullptr) blocks_.push_back({data, bytes, true});
    return data;
  }

  void give_back(const void* data) noexcept {
    for (Block& block : blocks_) block.taken = block.taken && block.data != data;
  }

 private:
  struct Block {
    void* data;
    std::size_t bytes;
    bool taken;
  };

  std::vector<Block> blocks_;
};

}  // namespace WEFT_NAMESPACE::detail
