// Allocates, copies and zeroes GPU memory. None of it needs a kernel, so host-only files can use it.
#pragma once

#include "weft/backend/gpu/instance.hpp"
#include "weft/backend/host/workspace.hpp"

namespace WEFT_NAMESPACE::detail {

// Blocks are aligned to 256 bytes at least. Returns null if the GPU has no room.
inline void* allocate(GpuRuntime::Memory /*space*/, std::size_t bytes, std::size_t /*alignment*/ = 1) {
  return GpuPool::instance().allocate(bytes, UsedOn::instances);
}

inline void* allocate_for_any_stream(GpuRuntime::Memory /*space*/, std::size_t bytes,
                                     std::size_t /*alignment*/) {
  return GpuPool::instance().allocate(bytes, UsedOn::any_stream);
}

inline void release(GpuRuntime::Memory /*space*/, void* data) noexcept {
  if (data != nullptr) GpuPool::instance().release(data);
}

constexpr GpuMemoryKind memory_kind(Sharing kind) {
  return kind == Sharing::shared ? GpuMemoryKind::managed : GpuMemoryKind::pinned;
}

template <Sharing Kind>
void* allocate(BothSidesSpace<Kind> /*space*/, std::size_t bytes, std::size_t /*alignment*/ = 1) {
  const GpuRuntime::DeviceGuard device;
  GpuPool::instance().refuse_captures("allocate shared memory", {});
  return GpuRuntime::allocate(memory_kind(Kind), bytes);
}

template <Sharing Kind>
void release(BothSidesSpace<Kind> /*space*/, void* data) noexcept {
  if (data != nullptr) GpuPool::instance().free_shared(data, memory_kind(Kind));
}

// Either side may be host memory.
inline void copy_bytes(const GpuRuntime::Space& space, void* to, const void* from, std::size_t bytes) {
  const GpuRuntime::DeviceGuard device;
  GpuRuntime::check(GpuRuntime::copy(stream_of(space).handle(), to, from, bytes), "copy memory");
}

// Copies `rows` rows of `bytes` each. The pitches are the distances between rows.
inline void copy_rows(const GpuRuntime::Space& space, void* to, std::size_t to_pitch, const void* from,
                      std::size_t from_pitch, std::size_t bytes, std::size_t rows) {
  const GpuRuntime::DeviceGuard device;
  constexpr std::size_t largest_pitch = INT32_MAX;
  if (std::min(to_pitch, from_pitch) >= bytes && std::max(to_pitch, from_pitch) <= largest_pitch) {
    GpuRuntime::check(
        GpuRuntime::copy_rows(stream_of(space).handle(), to, to_pitch, from, from_pitch, bytes, rows),
        "copy memory");
    return;
  }
  for (std::size_t row = 0; row < rows; ++row)
    copy_bytes(space, static_cast<char*>(to) + row * to_pitch,
               static_cast<const char*>(from) + row * from_pitch, bytes);
}

inline void zero_bytes(const GpuRuntime::Space& space, void* to, std::size_t bytes) {
  const GpuRuntime::DeviceGuard device;
  GpuRuntime::check(GpuRuntime::zero(stream_of(space).handle(), to, bytes), "zero memory");
}

// When this ends, the block stays with its instance, whose next launch may take it at once; or with the graph
// that is being captured.
template <>
class Workspace<GpuRuntime::Memory> {
 public:
  Workspace(const GpuRuntime::Space& space, std::size_t bytes) : space_(space) {
    if (bytes == 0) return;
    data_ = graph_capture != nullptr ? graph_capture->memory->take(bytes)
                                     : GpuPool::instance().allocate(bytes, UsedOn::instances, owner());
    if (data_ == nullptr) throw_no_workspace(GpuRuntime::Memory::name(), bytes);
  }

  ~Workspace() {
    if (graph_capture != nullptr) {
      graph_capture->memory->give_back(data_);
    } else if (data_ != nullptr) {
      GpuPool::instance().release(data_, owner());
    }
  }

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  const GpuStream* owner() const { return stream_of(space_).if_in_order(); }

  GpuRuntime::Space space_;
  void* data_ = nullptr;
};

}  // namespace WEFT_NAMESPACE::detail
