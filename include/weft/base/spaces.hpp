// Names the memory spaces, the execution spaces and their defaults.
#pragma once

#include <type_traits>

#include "weft/base/kernel_scope.hpp"

namespace WEFT_NAMESPACE {

struct LayoutLeft;
struct LayoutRight;

class Serial;

template <class Space>
class ScratchSpace;

#ifdef WEFT_HAS_OPENMP
class OpenMP;
/// The execution space of host memory: OpenMP where it exists, else Serial.
using DefaultHostExecutionSpace = OpenMP;
#else
using DefaultHostExecutionSpace = Serial;
#endif

/// An execution space and a memory space, as one template argument of a view.
template <class Execution, class Memory>
struct Device {
  /// The types through which generic code reads a space, under the names that Kokkos gives them.
  /// @{
  using execution_space = Execution;
  using memory_space = Memory;
  using device_type = Device;
  /// @}
};

// A namespace of its own: argument-dependent lookup on a memory space would otherwise search all of `detail`.
namespace detail::raw {

template <class Memory>
struct Blocks;

// What all memory spaces share.
template <class Memory>
struct Allocator {
  using index_type = std::ptrdiff_t;

  /// Bytes that no view owns, and that are not initialised. Throws Error if they cannot be had.
  void* allocate(std::size_t bytes) const { return allocate("", bytes); }
  void* allocate(const char* label, std::size_t bytes) const { return Blocks<Memory>::take(label, bytes); }

  void deallocate(void* data, std::size_t bytes) const { deallocate("", data, bytes); }
  void deallocate(const char* label, void* data, std::size_t bytes) const {
    Blocks<Memory>::give_back(label, data, bytes);
  }
};

}  // namespace detail::raw

/// Ordinary host memory.
struct HostSpace : detail::raw::Allocator<HostSpace> {
  /// The types through which generic code reads a space, under the names that Kokkos gives them.
  /// @{
  using memory_space = HostSpace;
  using execution_space = DefaultHostExecutionSpace;
  using device_type = Device<DefaultHostExecutionSpace, HostSpace>;
  using size_type = std::size_t;
  using array_layout = LayoutRight;
  /// @}
  /// The name that messages and profiles show.
  static constexpr const char* name() { return "HostSpace"; }
};

#ifdef WEFT_BACKEND_CUDA
class Cuda;

/// The GPU's own memory. Host code cannot touch it.
struct CudaSpace : detail::raw::Allocator<CudaSpace> {
  /// The types through which generic code reads a space, under the names that Kokkos gives them.
  /// @{
  using memory_space = CudaSpace;
  using execution_space = Cuda;
  using device_type = Device<Cuda, CudaSpace>;
  using size_type = std::size_t;
  using array_layout = LayoutLeft;
  /// @}
  /// The name that messages and profiles show.
  static constexpr const char* name() { return "CudaSpace"; }
};

/// Where kernels run and views live unless told otherwise.
using DefaultExecutionSpace = Cuda;
#elif defined(WEFT_BACKEND_HIP)
class Hip;

/// The GPU's own memory. Host code cannot touch it.
struct HipSpace : detail::raw::Allocator<HipSpace> {
  /// The types through which generic code reads a space, under the names that Kokkos gives them.
  /// @{
  using memory_space = HipSpace;
  using execution_space = Hip;
  using device_type = Device<Hip, HipSpace>;
  using size_type = std::size_t;
  using array_layout = LayoutLeft;
  /// @}
  /// The name that messages and profiles show.
  static constexpr const char* name() { return "HipSpace"; }
};

using DefaultExecutionSpace = Hip;
#elif defined(WEFT_BACKEND_SYCL)
class Sycl;

/// The SYCL device's own memory. Host code cannot touch it.
struct SyclSpace : detail::raw::Allocator<SyclSpace> {
  /// The types through which generic code reads a space, under the names that Kokkos gives them.
  /// @{
  using memory_space = SyclSpace;
  using execution_space = Sycl;
  using device_type = Device<Sycl, SyclSpace>;
  using size_type = std::size_t;
  using array_layout = LayoutLeft;
  /// @}
  /// The name that messages and profiles show.
  static constexpr const char* name() { return "SyclSpace"; }
};

using DefaultExecutionSpace = Sycl;
#elif defined(WEFT_BACKEND_CHECKED)
class Checked;

/// The simulated GPU's memory. Host code must not touch it.
struct CheckedSpace : detail::raw::Allocator<CheckedSpace> {
  /// The types through which generic code reads a space, under the names that Kokkos gives them.
  /// @{
  using memory_space = CheckedSpace;
  using execution_space = Checked;
  using device_type = Device<Checked, CheckedSpace>;
  using size_type = std::size_t;
  using array_layout = LayoutLeft;
  /// @}
  /// The name that messages and profiles show.
  static constexpr const char* name() { return "CheckedSpace"; }
};

using DefaultExecutionSpace = Checked;
#else
using DefaultExecutionSpace = DefaultHostExecutionSpace;
#endif

namespace detail {

// Compilers' messages show these names.
enum class Sharing : unsigned char { shared, host_pinned };

template <Sharing Kind>
struct BothSidesSpace : raw::Allocator<BothSidesSpace<Kind>> {
  using memory_space = BothSidesSpace;
  using execution_space = DefaultExecutionSpace;
  using device_type = Device<DefaultExecutionSpace, BothSidesSpace>;
  using size_type = std::size_t;
  using array_layout = LayoutLeft;
  static constexpr bool is_shared = true;
  static constexpr const char* name() {
    return Kind == Sharing::shared ? "SharedSpace" : "SharedHostPinnedSpace";
  }
};

}  // namespace detail

#if defined(WEFT_DETAIL_HAS_GPU) || defined(WEFT_BACKEND_CHECKED)
/// Memory that kernels and, after a fence, host code can both touch. It moves to the side that uses it.
/// Without a GPU it is HostSpace.
using SharedSpace = detail::BothSidesSpace<detail::Sharing::shared>;
/// Like SharedSpace, but the memory stays on the host.
using SharedHostPinnedSpace = detail::BothSidesSpace<detail::Sharing::host_pinned>;
#else
using SharedSpace = HostSpace;
using SharedHostPinnedSpace = HostSpace;
#endif

/// Serial, OpenMP, Cuda, Hip, Sycl or Checked.
template <class T>
concept ExecutionSpace = std::is_same_v<T, typename T::execution_space>;

/// HostSpace, CudaSpace, HipSpace, SyclSpace, CheckedSpace or a shared one.
template <class T>
concept MemorySpace = std::is_same_v<T, typename T::memory_space>;

/// Either kind of space, or a Device. Each names an `execution_space` and a `memory_space`.
template <class T>
concept AnySpace = ExecutionSpace<T> || MemorySpace<T> ||
                   std::is_same_v<T, Device<typename T::execution_space, typename T::memory_space>>;

namespace detail {

template <class T>
concept ViewSpace = AnySpace<T> || std::is_same_v<T, ScratchSpace<typename T::execution_space>>;

template <class Space>
inline constexpr bool on_host = std::is_same_v<typename Space::memory_space, HostSpace>;

// A space whose kernels run on this processor, as the simulated GPU's do too.
template <class T>
concept HostExecutionSpace = ExecutionSpace<T> && (on_host<T> || simulates_device);

// The library's own kernels and copies treat such memory as the device's.
template <class Space>
concept OnBothSides = Space::memory_space::is_shared;

// Stands for whichever memory a view was made from.
template <class Space>
concept Anonymous = Space::memory_space::is_anonymous;

// Whether kernels of Space can touch Memory.
template <class Space, class Memory>
inline constexpr bool can_access = on_host<Space> == on_host<Memory>;  // NOLINT(misc-redundant-expression)

// Whether the code now running can touch Memory.
template <class Memory>
WEFT_FORCE_INLINE bool accessible_here() {
  if (OnBothSides<Memory>) return true;
  WEFT_IF_HOST(return on_host<Memory> != (simulates_device && on_simulated_device);)
  WEFT_IF_DEVICE(return !on_host<Memory>;)
}

}  // namespace detail
}  // namespace WEFT_NAMESPACE
