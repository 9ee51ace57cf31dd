// Kokkos's execution and memory spaces. All that this layer knows of back ends is here and in its macros.
#pragma once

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
#endif

inline constexpr bool has_shared_space = true;
inline constexpr bool has_shared_host_pinned_space = true;

template <class T>
inline constexpr bool is_execution_space_v = weft::ExecutionSpace<std::remove_cv_t<T>>;
template <class T>
inline constexpr bool is_memory_space_v = weft::MemorySpace<std::remove_cv_t<T>>;
template <class T>
struct is_execution_space : std::bool_constant<is_execution_space_v<T>> {};
template <class T>
struct is_memory_space : std::bool_constant<is_memory_space_v<T>> {};

template <weft::AnySpace From, weft::AnySpace To>
struct SpaceAccessibility {
  static constexpr bool assignable = std::is_convertible_v<weft::View<int*, To>, weft::View<int*, From>>;
  static constexpr bool accessible =
      assignable ||
      std::is_convertible_v<weft::View<int*, To>, weft::View<int*, typename From::execution_space>>;
  static constexpr bool deepcopy = true;
};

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
std::vector<Space> partition_space(const Space& space, Weights... /*weights*/) {
  return Experimental::partition_space(space, std::vector<int>(sizeof...(Weights)));
}

}  // namespace Experimental

inline int num_threads() { return DefaultHostExecutionSpace{}.concurrency(); }

inline int device_id() {
#ifdef WEFT_BACKEND_CUDA
  return Cuda::cuda_device();
#else
  return -1;
#endif
}

namespace weft_detail {

inline void use_threads([[maybe_unused]] int count) {
#ifdef WEFT_HAS_OPENMP
  omp_set_num_threads(count);
#endif
}

inline void use_device([[maybe_unused]] int id, [[maybe_unused]] bool wraps_around) {
#ifdef WEFT_BACKEND_CUDA
  Cuda::select_device(wraps_around ? id % weft::max(Cuda::device_count(), 1) : id);
#endif
}

}  // namespace weft_detail
}  // namespace Kokkos
// NOLINTEND(misc-unused-using-decls)
