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

/// The execution space of host memory: OpenMP where it exists, else Serial.
#ifdef WEFT_HAS_OPENMP
class OpenMP;
using DefaultHostExecutionSpace = OpenMP;
#else
using DefaultHostExecutionSpace = Serial;
#endif

/// Ordinary host memory.
struct HostSpace {
  using memory_space = HostSpace;
  using execution_space = DefaultHostExecutionSpace;
  using array_layout = LayoutRight;
  static constexpr const char* name() { return "HostSpace"; }
};

#ifdef WEFT_BACKEND_CUDA
class Cuda;

/// The GPU's own memory. Host code cannot touch it.
struct CudaSpace {
  using memory_space = CudaSpace;
  using execution_space = Cuda;
  using array_layout = LayoutLeft;
  static constexpr const char* name() { return "CudaSpace"; }
};

/// Where kernels run and views live unless told otherwise.
using DefaultExecutionSpace = Cuda;
#elif defined(WEFT_BACKEND_CHECKED)
class Checked;

/// The simulated GPU's memory. Host code must not touch it.
struct CheckedSpace {
  using memory_space = CheckedSpace;
  using execution_space = Checked;
  using array_layout = LayoutLeft;
  static constexpr const char* name() { return "CheckedSpace"; }
};

using DefaultExecutionSpace = Checked;
#else
using DefaultExecutionSpace = DefaultHostExecutionSpace;
#endif

/// Serial, OpenMP, Cuda or Checked.
template <class T>
concept ExecutionSpace = std::is_same_v<T, typename T::execution_space>;

/// HostSpace, CudaSpace or CheckedSpace.
template <class T>
concept MemorySpace = std::is_same_v<T, typename T::memory_space>;

/// Either kind of space. Each names its partner as `execution_space` or `memory_space`.
template <class T>
concept AnySpace = ExecutionSpace<T> || MemorySpace<T>;

namespace detail {

template <class T>
concept ViewSpace = AnySpace<T> || std::is_same_v<T, ScratchSpace<typename T::execution_space>>;

template <class Space>
inline constexpr bool on_host = std::is_same_v<typename Space::memory_space, HostSpace>;

// A space whose kernels run on this processor, as the simulated GPU's do too.
template <class T>
concept HostExecutionSpace = ExecutionSpace<T> && (on_host<T> || simulates_device);

// Whether kernels of Space can touch Memory.
template <class Space, class Memory>
inline constexpr bool can_access = on_host<Space> == on_host<Memory>;

// Whether the code now running can touch Memory.
template <class Memory>
WEFT_FORCE_INLINE bool accessible_here() {
  WEFT_IF_HOST(return on_host<Memory> != (simulates_device && on_simulated_device);)
  WEFT_IF_DEVICE(return !on_host<Memory>;)
}

}  // namespace detail
}  // namespace WEFT_NAMESPACE
