// Keeps released blocks of GPU memory for reuse, and knows the streams that may still be using them.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "weft/backend/cuda/device.hpp"

namespace WEFT_NAMESPACE::detail {

// Blocks come from cudaMalloc, since memory from cudaMallocAsync is reported to break CUDA-aware MPI.
//
// While the default stream is the only one, stream order alone makes reuse safe. With more, a release records
// an event on each stream, and the block waits until all have passed.
class CudaPool {
 public:
  // Never destroyed, because static views may be released after any destructor of ours.
  WEFT_SHARED_SYMBOL static CudaPool& instance() {
    static CudaPool& pool = *new CudaPool;
    return pool;
  }

  // Returns null if the GPU has no room.
  void* allocate(std::size_t bytes) {
    if (bytes > cuda_device().memory_bytes) return nullptr;
    if (enabled_) bytes = (bytes + granule - 1) / granule * granule;
    const std::lock_guard lock(mutex_);
    for (auto it = idle_.lower_bound(bytes); it != idle_.end() && it->first <= bytes + bytes / 4; ++it) {
      if (!has_passed(it->second)) continue;
      void* const data = it->second.data;
      idle_bytes_ -= it->first;
      idle_.erase(it);
      return data;
    }
    void* data = try_malloc(bytes);
    if (data == nullptr) {
      free_idle_blocks(0);
      data = try_malloc(bytes);
    }
    if (data != nullptr) capacity_[data] = bytes;
    return data;
  }

  void release(void* data) noexcept {
    const std::lock_guard lock(mutex_);
    Block block{data, {}};
    bool keep = enabled_ && capacity_[data] <= most_idle_bytes_;
    if (keep && !streams_.empty()) {
      keep = record(block, cudaStreamLegacy);
      for (cudaStream_t stream : streams_) keep = keep && record(block, stream);
    }
    if (!keep) return free_block(block);
    free_idle_blocks(most_idle_bytes_ - capacity_[data]);
    idle_bytes_ += capacity_[data];
    idle_.emplace(capacity_[data], std::move(block));
  }

  void trim() {
    const std::lock_guard lock(mutex_);
    free_idle_blocks(0);
  }

  // A new stream starts behind the default one, and so behind every release that recorded no event.
  void add_stream(cudaStream_t stream) {
    const std::lock_guard lock(mutex_);
    follow_default_stream(stream);
    streams_.push_back(stream);
  }

  // The stream must be idle.
  void remove_stream(cudaStream_t stream) noexcept {
    const std::lock_guard lock(mutex_);
    streams_.erase(std::find(streams_.begin(), streams_.end(), stream));
  }

  // Makes all streams wait for what is now queued on the default one. The host does not wait.
  void publish_default_stream() {
    const std::lock_guard lock(mutex_);
    for (cudaStream_t stream : streams_) follow_default_stream(stream);
  }

 private:
  static constexpr std::size_t granule = 512;

  struct Block {
    void* data;
    std::vector<cudaEvent_t> pending;
  };

  CudaPool() : most_idle_bytes_(cuda_device().memory_bytes / 8) {
    const char* const setting = std::getenv("WEFT_CUDA_POOL");  // NOLINT(concurrency-mt-unsafe)
    enabled_ = setting == nullptr || std::string_view(setting) != "0";
    check_cuda(cudaEventCreateWithFlags(&default_stream_mark_, cudaEventDisableTiming), "create an event");
  }

  static void* try_malloc(std::size_t bytes) {
    void* data = nullptr;
    const cudaError_t status = cudaMalloc(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      static_cast<void>(cudaGetLastError());
      return nullptr;
    }
    check_cuda(status, "allocate memory");
    return data;
  }

  void follow_default_stream(cudaStream_t stream) {
    check_cuda(cudaEventRecord(default_stream_mark_, cudaStreamLegacy), "record an event");
    check_cuda(cudaStreamWaitEvent(stream, default_stream_mark_, 0), "order two streams");
  }

  bool record(Block& block, cudaStream_t stream) {
    cudaEvent_t event = nullptr;
    if (!spare_events_.empty()) {
      event = spare_events_.back();
      spare_events_.pop_back();
    } else if (!check_cuda_quietly(cudaEventCreateWithFlags(&event, cudaEventDisableTiming),
                                   "create an event")) {
      return false;
    }
    block.pending.push_back(event);
    return check_cuda_quietly(cudaEventRecord(event, stream), "record an event");
  }

  bool has_passed(Block& block) {
    for (; !block.pending.empty(); block.pending.pop_back()) {
      const cudaError_t status = cudaEventQuery(block.pending.back());
      if (status == cudaErrorNotReady) return false;
      check_cuda(status, "query an event");
      spare_events_.push_back(block.pending.back());
    }
    return true;
  }

  // cudaFree may wait for running kernels, but does not promise to.
  void free_block(const Block& block) {
    if (check_cuda_quietly(cudaDeviceSynchronize(), "finish its work")) {
      check_cuda_quietly(cudaFree(block.data), "free memory");
    }
    spare_events_.insert(spare_events_.end(), block.pending.begin(), block.pending.end());
    capacity_.erase(block.data);
  }

  // Frees the largest idle blocks until at most `bytes` are left.
  void free_idle_blocks(std::size_t bytes) {
    while (idle_bytes_ > bytes) {
      const auto largest = std::prev(idle_.end());
      free_block(largest->second);
      idle_bytes_ -= largest->first;
      idle_.erase(largest);
    }
  }

  std::mutex mutex_;
  std::size_t most_idle_bytes_;
  bool enabled_ = true;
  std::unordered_map<void*, std::size_t> capacity_;
  std::multimap<std::size_t, Block> idle_;
  std::size_t idle_bytes_ = 0;
  std::vector<cudaStream_t> streams_;
  std::vector<cudaEvent_t> spare_events_;
  cudaEvent_t default_stream_mark_ = nullptr;
};

}  // namespace WEFT_NAMESPACE::detail
