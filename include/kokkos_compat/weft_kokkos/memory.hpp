// Kokkos's views, copies and raw allocations.
#pragma once

#include <map>
#include <mutex>

#include "spaces.hpp"

// NOLINTBEGIN(misc-unused-using-decls)
namespace Kokkos {

using weft::ALL, weft::ALL_t, weft::make_pair, weft::pair, weft::subview, weft::Subview, weft::View;
using weft::Atomic, weft::MemoryTraits, weft::MemoryUnmanaged, weft::RandomAccess, weft::Restrict,
    weft::Unmanaged;
using weft::create_mirror, weft::create_mirror_view, weft::create_mirror_view_and_copy, weft::deep_copy;
using weft::LayoutLeft, weft::LayoutRight, weft::LayoutStride;
using weft::realloc, weft::resize, weft::view_alloc, weft::WithoutInitializing;

using MemoryManaged = MemoryTraits<0>;
using MemoryRandomAccess = MemoryTraits<Unmanaged | RandomAccess>;

template <class DataType, class... Properties>
using ViewTraits = View<DataType, Properties...>;

template <class T>
inline constexpr bool is_view_v = weft::AnyView<T> && !std::is_reference_v<T>;
template <class T>
struct is_view : std::bool_constant<is_view_v<T>> {};

template <weft::AnyView V>
WEFT_FUNCTION constexpr std::size_t rank(const V& /*view*/) {
  return V::rank.value;
}

inline auto ViewAllocateWithoutInitializing(std::string_view label) {
  return view_alloc(label, WithoutInitializing);
}

namespace weft_detail {

// Asks only that memory be left unwritten, which zeroed memory also satisfies.
template <class T>
concept LeavesUnwritten = std::is_same_v<T, weft::WithoutInitializing_t> ||
                          std::is_same_v<T, decltype(view_alloc(WithoutInitializing))>;

// The views behind kokkos_malloc, by address.
template <class Memory>
struct RawBlocks {
  std::mutex mutex;
  std::map<void*, View<char*, Memory>> views;

  WEFT_SHARED_SYMBOL static RawBlocks& all() {
    static auto& blocks = *new RawBlocks;
    return blocks;
  }

  View<char*, Memory> find(const char* operation, void* data) {
    const std::lock_guard lock(mutex);
    if (const auto found = views.find(data); found != views.end()) return found->second;
    throw weft::Error(std::string(operation) + ": the pointer did not come from kokkos_malloc in " +
                      Memory::name());
  }
};

}  // namespace weft_detail

inline namespace WEFT_DETAIL_FILE_KIND {

template <weft_detail::LeavesUnwritten Option, class V, class... Extents>
void resize(const Option& /*option*/, V& view, const Extents&... extents) {
  Kokkos::resize(view, extents...);
}

template <weft_detail::LeavesUnwritten Option, class V, class... Extents>
void realloc(const Option& /*option*/, V& view, const Extents&... extents) {
  Kokkos::realloc(view, extents...);
}

template <weft::AnyView V>
auto create_mirror_view(const decltype(view_alloc(WithoutInitializing))& /*option*/, const V& view) {
  return weft::create_mirror_view(WithoutInitializing, view);
}

template <weft::AnySpace Space, weft::AnyView V>
auto create_mirror_view_and_copy(const Space& space, const V& view, std::string_view /*label*/) {
  return weft::create_mirror_view_and_copy(space, view);
}

template <weft::AnySpace Space = DefaultExecutionSpace>
void* kokkos_malloc(std::string_view label, std::size_t bytes) {
  const View<char*, typename Space::memory_space> view(view_alloc(label, WithoutInitializing), bytes);
  auto& blocks = weft_detail::RawBlocks<typename Space::memory_space>::all();
  const std::lock_guard lock(blocks.mutex);
  if (bytes > 0) blocks.views.emplace(view.data(), view);
  return view.data();
}

template <weft::AnySpace Space = DefaultExecutionSpace>
void* kokkos_malloc(std::size_t bytes) {
  return kokkos_malloc<Space>("no-label", bytes);
}

template <weft::AnySpace Space = DefaultExecutionSpace>
void kokkos_free(void* data) {
  if (data == nullptr) return;
  auto& blocks = weft_detail::RawBlocks<typename Space::memory_space>::all();
  const auto last = blocks.find("kokkos_free", data);
  const std::lock_guard lock(blocks.mutex);
  blocks.views.erase(last.data());
}

template <weft::AnySpace Space = DefaultExecutionSpace>
void* kokkos_realloc(void* data, std::size_t bytes) {
  if (data == nullptr) return kokkos_malloc<Space>(bytes);
  using Bytes = View<char*, typename Space::memory_space>;
  const Bytes old = weft_detail::RawBlocks<typename Space::memory_space>::all().find("kokkos_realloc", data);
  auto* const moved = static_cast<char*>(kokkos_malloc<Space>(old.label(), bytes));
  const std::size_t kept = weft::min(bytes, old.size());
  weft::deep_copy(Bytes(moved, kept), Bytes(old.data(), kept));
  kokkos_free<Space>(data);
  return moved;
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace Kokkos
// NOLINTEND(misc-unused-using-decls)
