// Keeps released blocks of GPU memory for reuse, and knows the work that may still be using them.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "weft/backend/cuda/capture.hpp"
#include "weft/backend/cuda/device.hpp"

namespace WEFT_NAMESPACE::detail {

// Where a block is used: only on weft's instances, or also on streams that weft has never seen.
enum class UsedOn { instances, any_stream };

// Blocks come from cudaMalloc, since memory from cudaMallocAsync is reported to break CUDA-aware MPI.
//
// Any block can be reused once the whole GPU has been waited for since its release. A block that passes from
// one use on instances to another needs less. While the default stream is the only one, stream order is
// enough. With more, a release records an event on each stream, and the block waits until all have passed.
//
// A block that is released during a capture belongs to the graph, and comes back when that is destroyed.
class CudaPool {
 public:
  // Never destroyed, because static views may be released after any destructor of ours.
  WEFT_SHARED_SYMBOL static CudaPool& instance() {
    static CudaPool& pool = *new CudaPool;
    return pool;
  }

  // Returns null if the GPU has no room. Only a block for any stream may take a wait for the GPU.
  void* allocate(std::size_t bytes, UsedOn use) {
    if (bytes > cuda_device().memory_bytes) return nullptr;
    if (enabled_) bytes = (bytes + granule - 1) / granule * granule;
    const CudaDeviceGuard device;
    if (use == UsedOn::any_stream) refuse_captures("make a View without an instance", {});
    const RelaxedCapture relaxed;
    std::unique_lock lock(mutex_);
    take_back_from_graphs();
    void* data = take_idle(bytes, use);
    if (data == nullptr && use == UsedOn::any_stream && fits(idle_.lower_bound(bytes), bytes)) {
      lock.unlock();
      wait_for_device({});
      lock.lock();
      data = take_idle(bytes, use);
    }
    if (data != nullptr) return data;
    data = try_malloc(bytes);
    if (data == nullptr) {
      free_idle_blocks(0);
      data = try_malloc(bytes);
    }
    if (data != nullptr) blocks_[data] = {bytes, use};
    return data;
  }

  void release(void* data) noexcept {
    const CudaDeviceGuard device;
    const std::lock_guard lock(mutex_);
    const Block block = blocks_[data];
    const bool capturing = is_any_capturing();
    if (capturing && give_to_graphs(data)) return;
    Idle idle{
        data, ++releases_, block.use == UsedOn::instances && !capturing && lost_stream_ <= finished_, {}};
    if (idle.follows_events && !streams_.empty()) {
      idle.follows_events = record(idle, cudaStreamLegacy);
      for (cudaStream_t stream : streams_) idle.follows_events = idle.follows_events && record(idle, stream);
    }
    const bool keep = enabled_ && block.bytes <= most_idle_bytes_;
    if (keep) free_idle_blocks(most_idle_bytes_ - block.bytes);
    idle_bytes_ += block.bytes;
    idle_.emplace(block.bytes, std::move(idle));
    if (!keep) free_idle_blocks(enabled_ ? most_idle_bytes_ : 0);
  }

  // Frees managed or pinned memory once the GPU is idle: now, or after the captures that are under way.
  void free_shared(void* data, bool pinned) noexcept {
    const CudaDeviceGuard device;
    const std::lock_guard lock(mutex_);
    unfreed_.emplace_back(data, pinned);
    if (!try_to_finish()) return;
    for (const auto& [block, is_pinned] : unfreed_)
      check_cuda_quietly(is_pinned ? cudaFreeHost(block) : cudaFree(block), "free shared memory");
    unfreed_.clear();
  }

  void trim() {
    const CudaDeviceGuard device;
    const std::lock_guard lock(mutex_);
    take_back_from_graphs();
    free_idle_blocks(0);
  }

  // Waits for all streams, the user's too.
  void wait_for_device(std::string_view label) {
    const CudaDeviceGuard device;
    refuse_captures("wait at the fence", label);
    std::unique_lock lock(mutex_);
    const std::uint64_t released = releases_;
    lock.unlock();
    // An exit handler may run after CUDA has shut down, when no work is left.
    const cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaErrorCudartUnloading) check_cuda(status, "finish the work before the fence", label);
    lock.lock();
    finished_ = std::max(finished_, released);
  }

  void refuse_captures(const char* action, std::string_view label) {
    const std::lock_guard lock(mutex_);
    for (cudaStream_t stream : streams_) refuse_capture(stream, action, label);
  }

  // A new stream starts behind the default one, and so behind every release that recorded no event. One that
  // is being captured cannot wait for work outside its graph.
  void add_stream(cudaStream_t stream) {
    const CudaDeviceGuard device;
    const std::lock_guard lock(mutex_);
    if (is_capturing(stream)) {
      for (auto& entry : idle_) entry.second.follows_events = false;
    } else if (!is_any_capturing()) {
      check_cuda(cudaEventRecord(default_stream_mark_, cudaStreamLegacy), "record an event");
      check_cuda(cudaStreamWaitEvent(stream, default_stream_mark_, 0), "order two streams");
    }
    streams_.push_back(stream);
  }

  // Unless the stream is idle, no event can tell when its work ends.
  void remove_stream(cudaStream_t stream, bool is_idle) noexcept {
    const std::lock_guard lock(mutex_);
    streams_.erase(std::find(streams_.begin(), streams_.end(), stream));
    if (!is_idle) lost_stream_ = ++releases_;
  }

 private:
  static constexpr std::size_t granule = 512;

  struct Block {
    std::size_t bytes;
    UsedOn use;
  };

  struct Idle {
    void* data;
    std::uint64_t release;  // its number
    bool follows_events;    // whether the pending ones cover all work that uses it
    std::vector<cudaEvent_t> pending;
  };

  using IdleBlocks = std::multimap<std::size_t, Idle>;

  CudaPool() : most_idle_bytes_(cuda_device().memory_bytes / 8) {
    const char* const setting = std::getenv("WEFT_CUDA_POOL");  // NOLINT(concurrency-mt-unsafe)
    enabled_ = setting == nullptr || std::string_view(setting) != "0";
    const CudaDeviceGuard device;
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

  bool fits(IdleBlocks::const_iterator idle, std::size_t bytes) const {
    return idle != idle_.end() && idle->first <= bytes + bytes / 4;
  }

  void* take_idle(std::size_t bytes, UsedOn use) {
    for (auto it = idle_.lower_bound(bytes); fits(it, bytes); ++it) {
      Idle& idle = it->second;
      if (idle.release > finished_ && (use != UsedOn::instances || !idle.follows_events || !has_passed(idle)))
        continue;
      void* const data = idle.data;
      blocks_[data].use = use;
      forget(it);
      return data;
    }
    return nullptr;
  }

  void forget(IdleBlocks::iterator idle) {
    spare_events_.insert(spare_events_.end(), idle->second.pending.begin(), idle->second.pending.end());
    idle_bytes_ -= idle->first;
    idle_.erase(idle);
  }

  bool record(Idle& idle, cudaStream_t stream) {
    cudaEvent_t event = nullptr;
    if (!spare_events_.empty()) {
      event = spare_events_.back();
      spare_events_.pop_back();
    } else if (!check_cuda_quietly(cudaEventCreateWithFlags(&event, cudaEventDisableTiming),
                                   "create an event")) {
      return false;
    }
    idle.pending.push_back(event);
    return check_cuda_quietly(cudaEventRecord(event, stream), "record an event");
  }

  bool has_passed(Idle& idle) {
    for (; !idle.pending.empty(); idle.pending.pop_back()) {
      const cudaError_t status = cudaEventQuery(idle.pending.back());
      if (status == cudaErrorNotReady) return false;
      check_cuda(status, "query an event");
      spare_events_.push_back(idle.pending.back());
    }
    return true;
  }

  bool is_any_capturing() const {
    return std::any_of(streams_.begin(), streams_.end(),
                       [](cudaStream_t stream) { return is_capturing(stream); });
  }

  // Waits for the GPU, unless that would make a capture fail.
  bool try_to_finish() {
    if (is_any_capturing() || !check_cuda_quietly(cudaDeviceSynchronize(), "finish its work")) return false;
    finished_ = releases_;
    return true;
  }

  // Frees the largest idle blocks until at most `bytes` are left. cudaFree may wait for running kernels, but
  // does not promise to.
  void free_idle_blocks(std::size_t bytes) {
    if (idle_bytes_ <= bytes || !try_to_finish()) return;
    while (idle_bytes_ > bytes) {
      const auto largest = std::prev(idle_.end());
      check_cuda_quietly(cudaFree(largest->second.data), "free memory");
      blocks_.erase(largest->second.data);
      forget(largest);
    }
  }

  // False if no capture is still sound. CUDA calls back on a thread of its own, where it allows no CUDA call,
  // and perhaps while mutex_ is held around a wait.
  bool give_to_graphs(void* data) {
    cudaUserObject_t owner = nullptr;
    const cudaHostFn_t give_back = [](void* block) {
      const std::lock_guard lock(instance().from_graphs_mutex_);
      instance().from_graphs_.push_back(block);
    };
    for (cudaStream_t stream : streams_) {
      cudaGraph_t graph = graph_of(stream);
      if (graph == nullptr) continue;
      if (owner == nullptr && !check_cuda_quietly(cudaUserObjectCreate(&owner, data, give_back, 1,
                                                                       cudaUserObjectNoDestructorSync),
                                                  "give memory to a graph")) {
        return true;  // the graph may use it for ever
      }
      check_cuda_quietly(cudaGraphRetainUserObject(graph, owner), "give memory to a graph");
    }
    if (owner != nullptr) check_cuda_quietly(cudaUserObjectRelease(owner), "give memory to a graph");
    return owner != nullptr;
  }

  void take_back_from_graphs() {
    const std::lock_guard lock(from_graphs_mutex_);
    for (void* const data : from_graphs_) {
      idle_bytes_ += blocks_[data].bytes;
      idle_.emplace(blocks_[data].bytes, Idle{data, ++releases_, false, {}});
    }
    from_graphs_.clear();
  }

  std::mutex mutex_;
  std::size_t most_idle_bytes_;
  bool enabled_ = true;
  std::unordered_map<void*, Block> blocks_;
  IdleBlocks idle_;
  std::size_t idle_bytes_ = 0;
  std::uint64_t releases_ = 0;
  std::uint64_t finished_ = 0;     // the GPU has finished all that came before the release of this number
  std::uint64_t lost_stream_ = 0;  // the number at which a busy stream was last removed
  std::vector<cudaStream_t> streams_;
  std::vector<cudaEvent_t> spare_events_;
  cudaEvent_t default_stream_mark_ = nullptr;
  std::vector<std::pair<void*, bool>> unfreed_;
  std::mutex from_graphs_mutex_;
  std::vector<void*> from_graphs_;
};

}  // namespace WEFT_NAMESPACE::detail
