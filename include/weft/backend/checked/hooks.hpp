// The checked back end's side of backend/hooks.hpp.
#pragma once

#include "weft/backend/checked/watcher.hpp"

namespace WEFT_NAMESPACE::detail {

template <std::size_t Rank>
void on_new_view(const void* data, const char* label, std::size_t element_bytes,
                 const Array<Index, Rank>& extent, const Array<Index, Rank>& stride) {
  const std::lock_guard lock(checker_mutex());
  DeviceBlock* const block = DeviceBlocks::all().find(data);
  if (block == nullptr || block->has_owner) return;
  block->has_owner = label != nullptr;
  NamedArray& array = block->arrays[reinterpret_cast<std::uintptr_t>(data)];
  array.view = label != nullptr    ? (Message() << "View " << Quoted{label}).text()
               : block->is_scratch ? "a scratch View"
                                   : "an unmanaged View";
  array.element_bytes = static_cast<Index>(element_bytes);
  array.rank = Rank;
  std::copy(extent.begin(), extent.end(), array.extent);
  std::copy(stride.begin(), stride.end(), array.stride);
}

inline void on_new_begins(const void* data, const Index* begins) {
  const std::lock_guard lock(checker_mutex());
  if (DeviceBlock* const block = DeviceBlocks::all().find(data)) {
    NamedArray& owner = block->arrays.begin()->second;
    std::copy_n(begins, owner.rank, owner.begins);
  }
}

inline constexpr const char* wrapping_fix =
    "a view's type must name the memory that its pointer lies in; wrap host memory in a HostSpace view, and "
    "deep_copy that";

[[gnu::noinline]] inline void touch_slowly(const void* element, const ElementKind& kind, const char* label,
                                           Site site) {
  if (element == nullptr) fail(Message() << "a View refers to no memory", "allocate it, with a label");
  DeviceBlock* const block = DeviceBlocks::all().find(element);
  // A view with no label was made in the kernel, perhaps over the thread's own variables.
  if (block == nullptr && label != nullptr)
    fail(Message() << "an unmanaged View lies in host memory, or has been freed", wrapping_fix);
  if (block != nullptr && watcher != nullptr && watcher->schedule.current() != 0)
    watcher->touch(element, kind, *block, label, site);
}

// Out of line, so that its return address tells the places in a kernel's code apart.
template <class T>
[[gnu::noinline]] void touch_on_device(T* element, const char* label) {
  const auto site = static_cast<Site>(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)));
  if constexpr (reads_count<std::remove_cv_t<T>> && sizeof(T) >= sizeof poison &&
                sizeof(T) == piece_bytes<std::remove_cv_t<T>>) {
    if (watcher != nullptr && watcher->touch_quickly(element, label, site)) [[likely]]
      return;
  }
  touch_slowly(element, kind_of<T>, label, site);
}

[[gnu::noinline]] inline void touch_wrapped_on_host(const void* element) {
  const std::lock_guard lock(checker_mutex());
  if (const DeviceBlock* const block = DeviceBlocks::all().find(element)) {
    fail(Message() << block->element_at(element).name().c_str()
                   << " is in GPU memory, which host code cannot touch; " << wrapping_fix);
  }
}

template <class Memory, class T>
[[gnu::always_inline]] inline void on_touch(T* element, const char* label) {
  using Plain = std::remove_volatile_t<T>;
  if constexpr (!on_host<Memory>) {
    if (!OnBothSides<Memory> || on_simulated_device) touch_on_device(const_cast<Plain*>(element), label);
  } else if (label == static_cast<const char*>(wrapped_label)) {
    touch_wrapped_on_host(const_cast<Plain*>(element));
  }
}

template <class T, class Operation>
T on_atomic(const T* place, bool adds, const Operation& operation) {
  return watcher != nullptr ? watcher->atomically(place, adds, operation) : operation();
}

// A view of views in device memory holds such handles too.
[[gnu::cold, gnu::noinline]] inline void on_host_handle(const void* handle, const char* label) {
  if (watcher == nullptr || watcher->schedule.current() == 0 || DeviceBlocks::all().find(handle) != nullptr)
    return;
  fail(Message() << "View " << Quoted{label}
                 << " is reached through a pointer or a reference to host memory, which a GPU cannot follow",
       "capture the view by value; in a member function, use WEFT_CLASS_LAMBDA or copy the member to a local "
       "variable");
}

inline void on_host_call(const char* action, std::string_view label) {
  if (watcher == nullptr || watcher->schedule.current() == 0) return;
  Message message;
  message << "a GPU kernel cannot " << action;
  if (!label.empty()) message << " " << in_quotes(label);
  fail(message, "do it before the kernel; inside one, use scratch memory and nested loops");
}

inline void on_memory_fence() {
  if (watcher != nullptr) watcher->publish();
}

inline void mark_races_as_intended(const void* data) {
  const std::lock_guard lock(checker_mutex());
  if (DeviceBlock* const block = DeviceBlocks::all().find(data)) block->allows_races = true;
}

}  // namespace WEFT_NAMESPACE::detail
