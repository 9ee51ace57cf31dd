// Keeps released blocks of GPU memory for reuse, and knows the work that may still be using them.
#pragma once

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "weft/backend/gpu/device.hpp"
#include "weft/backend/gpu/event.hpp"

namespace WEFT_NAMESPACE::detail {

class GpuStream;

// Throws before a call that would make the capture fail. `action` completes "cannot ...".
inline void refuse_capture(GpuRuntime::Stream stream, const char* action, std::string_view label) {
  if (!GpuRuntime::is_capturing(stream)) return;
  Message message;
  message << "cannot " << action;
  if (!label.empty()) message << " " << in_quotes(label);
  throw_error(message << " while a stream is being captured; do that before or after the capture");
}

// Where a block is used: only on weft's instances, or also on streams that weft has never seen.
enum class UsedOn { instances, any_stream };

// Any block can be reused once the whole GPU has been waited for since its release. A block that passes from
// one use on instances to another needs less. While the default stream is the only one, stream order is
// enough. With more, a release records an event on each stream, and the block waits until all have passed.
//
// Workspace has an owner: the one instance that has used it. Its owner can reuse it at once, so it needs no
// events. Any other block that is released during a capture belongs to the graph, and comes back when that is
// destroyed.
class GpuPool {
  using Runtime = GpuRuntime;

 public:
  // Never destroyed, because static views may be released after any destructor of ours.
  WEFT_SHARED_SYMBOL static GpuPool& instance() {
    static GpuPool& pool = *new GpuPool;
    return pool;
  }

  // Returns null if the GPU has no room. Only a block for any stream may take a wait for the GPU.
  void* allocate(std::size_t bytes, UsedOn use, const GpuStream* owner = nullptr) {
    if (bytes > Runtime::device().memory_bytes) return nullptr;
    if (enabled_) bytes = (bytes + granule - 1) / granule * granule;
    const Runtime::DeviceGuard device;
    if (use == UsedOn::any_stream) refuse_captures("make a View without an instance", {});
    const Runtime::RelaxedCapture relaxed;
    std::unique_lock lock(mutex_);
    take_back_from_graphs();
    void* data = take_idle(bytes, use, owner);
    if (data == nullptr && use == UsedOn::any_stream && fits(idle_.lower_bound(bytes), bytes)) {
      lock.unlock();
      wait_for_device({});
      lock.lock();
      data = take_idle(bytes, use, owner);
    }
    if (data != nullptr) return data;
    data = Runtime::allocate(GpuMemoryKind::device, bytes);
    if (data == nullptr) {
      free_idle_blocks(0);
      data = Runtime::allocate(GpuMemoryKind::device, bytes);
    }
    if (data != nullptr) blocks_[data] = {bytes, use};
    return data;
  }

  void release(void* data, const GpuStream* owner = nullptr) noexcept {
    const Runtime::DeviceGuard device;
    const std::lock_guard lock(mutex_);
    const Block block = blocks_[data];
    const bool capturing = owner == nullptr && is_any_capturing();
    if (capturing && give_to_graphs(data)) return;
    Idle idle{data,
              ++releases_,
              owner,
              block.use == UsedOn::instances && !capturing && lost_stream_ <= finished_,
              {}};
    if (idle.follows_events && !streams_.empty()) {
      idle.follows_events = owner == nullptr && record(idle, Runtime::default_stream());
      for (Runtime::Stream stream : streams_)
        idle.follows_events = idle.follows_events && record(idle, stream);
    }
    const bool keep = enabled_ && block.bytes <= most_idle_bytes_;
    if (keep) free_idle_blocks(most_idle_bytes_ - block.bytes);
    idle_bytes_ += block.bytes;
    idle_.emplace(block.bytes, std::move(idle));
    if (!keep) free_idle_blocks(enabled_ ? most_idle_bytes_ : 0);
  }

  // Frees managed or pinned memory once the GPU is idle: now, or after the captures that are under way.
  void free_shared(void* data, GpuMemoryKind kind) noexcept {
    const Runtime::DeviceGuard device;
    const std::lock_guard lock(mutex_);
    unfreed_.emplace_back(data, kind);
    if (!try_to_finish()) return;
    for (const auto& [block, its_kind] : unfreed_)
      Runtime::check_quietly(Runtime::release(its_kind, block), "free shared memory");
    unfreed_.clear();
  }

  void trim() {
    const Runtime::DeviceGuard device;
    const std::lock_guard lock(mutex_);
    take_back_from_graphs();
    free_idle_blocks(0);
  }

  // Waits for all streams, the user's too.
  void wait_for_device(std::string_view label) {
    const Runtime::DeviceGuard device;
    refuse_captures("wait at the fence", label);
    std::unique_lock lock(mutex_);
    yield_until_zero(own_captures_, lock);
    const std::uint64_t released = releases_;
    ++waits_;
    lock.unlock();
    const Runtime::Status status = Runtime::finish_device();
    lock.lock();
    --waits_;
    if (!Runtime::has_shut_down(status)) Runtime::check(status, "finish the work before the fence", label);
    finished_ = std::max(finished_, released);
  }

  // A wait for the whole GPU makes any capture fail. weft's own are brief, so other threads' waits are put
  // off between these two calls.
  void hold_back_waits() {
    std::unique_lock lock(mutex_);
    ++own_captures_;
    yield_until_zero(waits_, lock);
  }

  void allow_waits() noexcept {
    const std::lock_guard lock(mutex_);
    --own_captures_;
  }

  void refuse_captures(const char* action, std::string_view label) {
    const std::lock_guard lock(mutex_);
    for (Runtime::Stream stream : streams_) refuse_capture(stream, action, label);
  }

  // A new stream starts behind the default one, and so behind every release that recorded no event. One that
  // is being captured cannot wait for work outside its graph.
  void add_stream(Runtime::Stream stream) {
    const Runtime::DeviceGuard device;
    const std::lock_guard lock(mutex_);
    if (Runtime::is_capturing(stream)) {
      for (auto& entry : idle_) entry.second.follows_events = false;
    } else if (!is_any_capturing()) {
      Runtime::check(Runtime::record(Runtime::default_stream(), default_stream_mark_), "record an event");
      Runtime::check(Runtime::wait(stream, default_stream_mark_), "order two streams");
    }
    streams_.push_back(stream);
  }

  // Unless the stream is idle, no event can tell when its work ends. If it is, its workspace is free for all.
  void remove_stream(Runtime::Stream stream, const GpuStream* owner, bool is_idle) noexcept {
    const std::lock_guard lock(mutex_);
    streams_.erase(std::find(streams_.begin(), streams_.end(), stream));
    if (!is_idle) lost_stream_ = ++releases_;
    for (auto& [bytes, idle] : idle_) {
      if (idle.owner != owner) continue;
      idle.owner = nullptr;
      idle.follows_events = is_idle;
    }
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
    const GpuStream* owner;
    bool follows_events;  // whether the pending ones cover all work that uses it
    std::vector<Runtime::Event> pending;
  };

  using IdleBlocks = std::multimap<std::size_t, Idle>;

  GpuPool() : most_idle_bytes_(Runtime::device().memory_bytes / 8) {
    const char* const setting = std::getenv(Runtime::pool_switch);  // NOLINT(concurrency-mt-unsafe)
    enabled_ = setting == nullptr || std::string_view(setting) != "0";
    const Runtime::DeviceGuard device;
    Runtime::check(Runtime::create_event(&default_stream_mark_), "create an event");
  }

  static void yield_until_zero(const int& count, std::unique_lock<std::mutex>& lock) {
    while (count > 0) {
      lock.unlock();
      sched_yield();
      lock.lock();
    }
  }

  bool fits(IdleBlocks::const_iterator idle, std::size_t bytes) const {
    return idle != idle_.end() && idle->first <= bytes + bytes / 4;
  }

  void* take_idle(std::size_t bytes, UsedOn use, const GpuStream* owner) {
    for (auto it = idle_.lower_bound(bytes); fits(it, bytes); ++it) {
      Idle& idle = it->second;
      const bool is_free = idle.release <= finished_ || (owner != nullptr && idle.owner == owner) ||
                           (use == UsedOn::instances && idle.follows_events && has_passed(idle));
      if (!is_free) continue;
      void* const data = idle.data;
      blocks_[data].use = use;
      forget(it);
      return data;
    }
    return nullptr;
  }

  void forget(IdleBlocks::iterator idle) {
    for (Runtime::Event event : idle->second.pending) SpareEvents::instance().give_back(event);
    idle_bytes_ -= idle->first;
    idle_.erase(idle);
  }

  static bool record(Idle& idle, Runtime::Stream stream) {
    Runtime::Event event{};
    if (!Runtime::check_quietly(SpareEvents::instance().take(&event), "create an event")) return false;
    idle.pending.push_back(event);
    return Runtime::check_quietly(Runtime::record(stream, event), "record an event");
  }

  static bool has_passed(Idle& idle) {
    for (; !idle.pending.empty() && Runtime::has_passed(idle.pending.back()); idle.pending.pop_back())
      SpareEvents::instance().give_back(idle.pending.back());
    return idle.pending.empty();
  }

  bool is_any_capturing() const {
    return std::any_of(streams_.begin(), streams_.end(), Runtime::is_capturing);
  }

  // Waits for the GPU, unless that would make a capture fail.
  bool try_to_finish() {
    if (own_captures_ > 0 || is_any_capturing() ||
        !Runtime::check_quietly(Runtime::finish_device(), "finish its work"))
      return false;
    finished_ = releases_;
    return true;
  }

  // Frees the largest idle blocks until at most `bytes` are left. Freeing may wait for running kernels, but
  // does not promise to.
  void free_idle_blocks(std::size_t bytes) {
    if (idle_bytes_ <= bytes || !try_to_finish()) return;
    while (idle_bytes_ > bytes) {
      const auto largest = std::prev(idle_.end());
      Runtime::check_quietly(Runtime::release(GpuMemoryKind::device, largest->second.data), "free memory");
      blocks_.erase(largest->second.data);
      forget(largest);
    }
  }

  // False if no capture is still sound. The runtime may call back while mutex_ is held around a wait.
  bool give_to_graphs(void* data) {
    std::vector<Runtime::Graph> graphs;
    for (Runtime::Stream stream : streams_) {
      if (Runtime::Graph graph = Runtime::graph_of(stream)) graphs.push_back(graph);
    }
    if (graphs.empty()) return false;
    Runtime::give_to_graphs(graphs, data, [](void* block) {
      const std::lock_guard lock(instance().from_graphs_mutex_);
      instance().from_graphs_.push_back(block);
    });
    return true;
  }

  void take_back_from_graphs() {
    const std::lock_guard lock(from_graphs_mutex_);
    for (void* const data : from_graphs_) {
      idle_bytes_ += blocks_[data].bytes;
      idle_.emplace(blocks_[data].bytes, Idle{data, ++releases_, nullptr, false, {}});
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
  int own_captures_ = 0;
  int waits_ = 0;
  std::vector<Runtime::Stream> streams_;
  Runtime::Event default_stream_mark_{};
  std::vector<std::pair<void*, GpuMemoryKind>> unfreed_;
  std::mutex from_graphs_mutex_;
  std::vector<void*> from_graphs_;
};

}  // namespace WEFT_NAMESPACE::detail
