// Lends host memory to one launch.
#pragma once

#include <new>
#include <utility>

#include "weft/backend/host/memory.hpp"
#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE::detail {

// Workspace(space, bytes) is uninitialised memory, aligned to 256 bytes. Only work on that instance may use
// it, and that may still be pending when this ends. Code inside a CPU's kernel names Serial, its own thread.
template <class Memory>
class Workspace;

template <ExecutionSpace Space>
Workspace(const Space&, std::size_t) -> Workspace<typename Space::memory_space>;

[[noreturn, gnu::cold]] inline void throw_no_workspace(const char* memory, std::size_t bytes) {
  throw_error(Message() << memory << " has no room for a workspace of " << bytes << " bytes");
}

// A launch owns its block until it ends, so concurrent and nested launches never share one. Between launches
// the block waits with the thread that used it: the next launch takes no lock and finds it in cache.
template <>
class Workspace<HostSpace> {
 public:
  template <HostExecutionSpace Space>
  Workspace(const Space& /*space*/, std::size_t bytes) : Workspace(bytes) {}

  // Inside a kernel, for the calling thread.
  explicit Workspace(std::size_t bytes) {
    if (bytes == 0) return;
    FreeList& free_list = this_threads_free_list();
    block_ = free_list.top;
    if (block_ != nullptr) free_list.top = block_->next;
    if (block_ == nullptr || block_->bytes < bytes) replace_block(bytes);
  }

  ~Workspace() {
    if (block_ == nullptr) return;
    FreeList& free_list = this_threads_free_list();
    if (free_list.closed || block_->bytes > largest_kept) {
      release(HostSpace{}, block_);
    } else {
      block_->next = std::exchange(free_list.top, block_);
    }
  }

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  template <class T>
  T* as() const {
    return block_ == nullptr ? nullptr : reinterpret_cast<T*>(block_ + 1);
  }

 private:
  static constexpr std::size_t largest_kept = std::size_t{40} << 20;  // the largest tile fits

  struct alignas(256) Block {
    Block* next;
    std::size_t bytes;
  };

  // Trivially destructible, so that a launch from a static object's destructor can still read it.
  struct FreeList {
    Block* top;
    bool closed;
  };

  struct FreeListCloser {
    ~FreeListCloser() {
      FreeList& free_list = this_threads_free_list();
      free_list.closed = true;
      while (free_list.top != nullptr)
        release(HostSpace{}, std::exchange(free_list.top, free_list.top->next));
    }
  };

  static FreeList& this_threads_free_list() {
    static thread_local FreeList free_list{};
    return free_list;
  }

  [[gnu::noinline]] void replace_block(std::size_t bytes) {
    static thread_local const FreeListCloser closer;
    release(HostSpace{}, block_);
    void* const memory = allocate(HostSpace{}, sizeof(Block) + bytes, alignof(Block));
    if (memory == nullptr) throw_no_workspace(HostSpace::name(), bytes);
    block_ = new (memory) Block{nullptr, bytes};
  }

  Block* block_ = nullptr;
};

}  // namespace WEFT_NAMESPACE::detail
