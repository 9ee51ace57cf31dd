// Kokkos's execution and memory spaces. All that this layer knows of back ends is here and in its macros.
#pragma once

#include <array>
#include <cstdio>
#include <vector>

#include "../Kokkos_Macros.hpp"
#include "weft/core.hpp"

// NOLINTBEGIN(misc-unused-using-decls)
namespace Kokkos {

using weft::DefaultExecutionSpace, weft::DefaultHostExecutionSpace, weft::Device, weft::HostSpace,
    weft::Serial;
using weft::SharedHostPinnedSpace, weft::SharedSpace;

template <class Space>
using ScratchMemorySpace = weft::ScratchSpace<Space>;

#ifdef WEFT_HAS_OPENMP
using weft::OpenMP;
#else
// Programs name it without asking whether it exists. One thread gives the same results.
using OpenMP = Serial;
#endif

#ifdef WEFT_BACKEND_CUDA
using weft::Cuda, weft::CudaSpace;
using CudaUVMSpace = SharedSpace;
using CudaHostPinnedSpace = SharedHostPinnedSpace;
#elif defined(WEFT_BACKEND_HIP)
using HIP = weft::Hip;
using HIPSpace = weft::HipSpace;
using HIPManagedSpace = SharedSpace;
using HIPHostPinnedSpace = SharedHostPinnedSpace;
namespace Experimental {
using Kokkos::HIP, Kokkos::HIPHostPinnedSpace, Kokkos::HIPManagedSpace, Kokkos::HIPSpace;
}  // namespace Experimental
#elif defined(WEFT_BACKEND_SYCL)
using SYCL = weft::Sycl;
using SYCLDeviceUSMSpace = weft::SyclSpace;
using SYCLSharedUSMSpace = SharedSpace;
using SYCLHostUSMSpace = SharedHostPinnedSpace;
namespace Experimental {
using Kokkos::SYCL, Kokkos::SYCLDeviceUSMSpace, Kokkos::SYCLHostUSMSpace, Kokkos::SYCLSharedUSMSpace;
}  // namespace Experimental
#endif

#ifdef WEFT_BACKEND_SYCL
template <class... Arguments>
WEFT_FORCE_INLINE int printf(const char* format, Arguments... arguments) {
  return sycl::ext::oneapi::experimental::printf(format, arguments...);
}
#else
using ::printf;  // std::printf lacks the overload that HIP adds for kernels
#endif

/// `Serial(NewInstance{})` is an instance of its own.
struct NewInstance {
  explicit operator Serial() const { return Serial::create_instance(); }
};

inline constexpr bool has_shared_space = true;
inline constexpr bool has_shared_host_pinned_space = true;

/// As a view's space, it stands for whichever memory the view was made from.
struct AnonymousSpace {
  using memory_space = AnonymousSpace;
  using execution_space = DefaultExecutionSpace;
  using device_type = Device<DefaultExecutionSpace, AnonymousSpace>;
  using size_type = std::size_t;
  using array_layout = DefaultExecutionSpace::memory_space::array_layout;
  static constexpr bool is_anonymous = true;
  static constexpr bool is_shared = true;
  static constexpr const char* name() { return "AnonymousSpace"; }
};

template <weft::detail::ViewSpace From, weft::detail::ViewSpace To>
struct SpaceAccessibility {
  static constexpr bool assignable = std::is_convertible_v<weft::View<int*, To>, weft::View<int*, From>>;
  static constexpr bool accessible =
      assignable ||
      std::is_convertible_v<weft::View<int*, To>, weft::View<int*, typename From::execution_space>>;
  static constexpr bool deepcopy = true;

  /// Where a copy of To's data must lie for From to touch it.
  using space =
      Device<typename From::execution_space, typename std::conditional_t<accessible, To, From>::memory_space>;
};

namespace weft_detail {

// Kokkos 4.6 returns a vector, and Kokkos 5 an array, which programs take apart in a structured binding.
template <class Space, std::size_t N>
struct Instances : std::vector<Space> {
  template <std::size_t I>
  Space& get() {
    return (*this)[I];
  }

  template <std::size_t I>
  const Space& get() const {
    return (*this)[I];
  }

  operator std::array<Space, N>() const {
    std::array<Space, N> instances;
    std::copy_n(this->begin(), N, instances.begin());
    return instances;
  }
};

}  // namespace weft_detail

namespace Experimental {

/// One independent instance for each weight. On a CPU each has all the threads, as launches there take turns.
template <weft::ExecutionSpace Space, class Weight>
std::vector<Space> partition_space(const Space& space, const std::vector<Weight>& weights) {
  space.fence();
  std::vector<Space> instances(weights.size());
  for (Space& instance : instances) instance = Space::create_instance();
  return instances;
}

template <weft::ExecutionSpace Space, class... Weights>
  requires(std::is_arithmetic_v<Weights> && ...)
weft_detail::Instances<Space, sizeof...(Weights)> partition_space(const Space& space,
                                                                  Weights... /*weights*/) {
  return {Experimental::partition_space(space, std::vector<int>(sizeof...(Weights)))};
}

}  // namespace Experimental

using Experimental::partition_space;

/// weft does not use hwloc, so these give what Kokkos gives without it.
namespace hwloc {

inline bool available() { return false; }
inline bool can_bind_threads() { return false; }
inline unsigned get_available_numa_count() { return 1; }
inline unsigned get_available_cores_per_numa() { return 1; }
inline unsigned get_available_threads_per_core() { return 1; }

}  // namespace hwloc

inline int num_devices() {
#ifdef WEFT_DETAIL_HAS_GPU
  using Runtime = weft::detail::GpuRuntime;
  int count = 0;
  return Runtime::count_devices(&count) == Runtime::Status{} ? count : 0;
#else
  return -1;
#endif
}

inline int num_threads() { return DefaultHostExecutionSpace{}.concurrency(); }

inline int device_id() {
#ifdef WEFT_DETAIL_HAS_GPU
  return weft::detail::GpuRuntime::device().id;
#else
  return -1;
#endif
}

namespace Impl {

/// A counter that only rises, for seeds and rough timings.
template <class = void>
WEFT_FUNCTION std::uint64_t clock_tic() {
  WEFT_IF_HOST(return static_cast<std::uint64_t>(weft::detail::steady_nanoseconds());)
  WEFT_IF_DEVICE(return weft::detail::Gpu::clock();)
}

}  // namespace Impl

namespace weft_detail {

inline void use_threads([[maybe_unused]] int count) {
#ifdef WEFT_HAS_OPENMP
  omp_set_num_threads(count);
#endif
}

inline void use_device([[maybe_unused]] int id, [[maybe_unused]] bool wraps_around) {
#ifdef WEFT_DETAIL_HAS_GPU
  using Space = DefaultExecutionSpace;
  Space::select_device(wraps_around ? id % weft::max(Space::device_count(), 1) : id);
#endif
}

}  // namespace weft_detail
}  // namespace Kokkos
// NOLINTEND(misc-unused-using-decls)

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for these
template <class Space, std::size_t N>
struct std::tuple_size<Kokkos::weft_detail::Instances<Space, N>> : std::integral_constant<std::size_t, N> {};
template <std::size_t I, class Space, std::size_t N>
struct std::tuple_element<I, Kokkos::weft_detail::Instances<Space, N>> : std::type_identity<Space> {};
// NOLINTEND(bugprone-std-namespace-modification)
