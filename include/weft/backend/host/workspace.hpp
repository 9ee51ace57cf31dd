// Lends host memory to one launch.
#pragma once

#include <new>
#include <utility>

#include "weft/backend/host/memory.hpp"
#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Memory>
class Workspace;

// The plain form: an allocation that ends with its scope.
template <class Memory, void* (*Allocate)(Memory, std::size_t, std::size_t), void (*Release)(Memory, void*)>
class AllocatedWorkspace {
 public:
  explicit AllocatedWorkspace(std::size_t bytes)
      : data_(bytes == 0 ? nullptr : Allocate(Memory{}, bytes, 256)) {
    if (bytes > 0 && data_ == nullptr)
      throw_error(Message() << Memory::name() << " has no room for a workspace of " << bytes << " bytes");
  }
  ~AllocatedWorkspace() { Release(Memory{}, data_); }
  AllocatedWorkspace(const AllocatedWorkspace&) = delete;
  AllocatedWorkspace& operator=(const AllocatedWorkspace&) = delete;

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_;
};

// A launch owns its block until it ends, so concurrent and nested launches never share one. Between launches
// the block waits with the thread that used it: the next launch takes no lock and finds it in cache.
template <>
class Workspace<HostSpace> {
 public:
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
    if (memory == nullptr)
      throw_error(Message() << "HostSpace has no room for a workspace of " << bytes << " bytes");
    block_ = new (memory) Block{nullptr, bytes};
  }

  Block* block_ = nullptr;
};

}  // namespace WEFT_NAMESPACE::detail
