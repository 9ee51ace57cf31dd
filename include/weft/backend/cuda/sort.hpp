// Stable sorting on the GPU, through Thrust, for comparisons that are known to be orders. In other builds and
// files it is empty.
#pragma once

#include "weft/base/config.hpp"

#if defined(WEFT_DETAIL_NVCC)
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>

#include "weft/backend/gpu/memory.hpp"

namespace WEFT_NAMESPACE::detail {

// Gives Thrust its temporary memory from the pool, so that a sort neither waits nor calls cudaMalloc.
struct PoolAllocator {
  using value_type = char;

  char* allocate(std::size_t bytes) const {
    void* const data = detail::allocate(CudaSpace{}, max(bytes, 1));
    if (data == nullptr)
      throw_error(Message() << "CudaSpace has no room for a sort's workspace of " << bytes << " bytes");
    return static_cast<char*>(data);
  }

  void deallocate(char* data, std::size_t /*bytes*/) const { release(CudaSpace{}, data); }
};

template <class Sort>
void run_thrust(const Cuda& space, std::string_view label, const Sort& sort) {
  const CudaDeviceGuard device;
  // Thrust would take an earlier error of the user's for its own. One that has broken the GPU comes back.
  static_cast<void>(cudaGetLastError());
  PoolAllocator allocator;
  try {
    sort(thrust::cuda::par_nosync(allocator).on(space.cuda_stream()));
  } catch (const thrust::system_error& error) {
    throw_cuda_failure(static_cast<cudaError_t>(error.code().value()), "run", label);
  }
}

// Thrust sorts by radix only if it recognises the comparison.
template <class Key, class Less>
auto comparison_for_thrust(const Less& less) {
  if constexpr (std::is_integral_v<Key> && requires { typename Less::is_ascending; }) {
    return ::cuda::std::less<Key>{};
  } else {
    return less;
  }
}

template <class T, class Less>
void sort_stably(const Cuda& space, std::string_view label, T* data, Index count, const Less& less) {
  run_thrust(space, label, [&](const auto& policy) {
    thrust::stable_sort(policy, data, data + count, comparison_for_thrust<T>(less));
  });
}

template <class Key, class Value, class Less>
void sort_stably(const Cuda& space, std::string_view label, Key* keys, Value* values, Index count,
                 const Less& less) {
  run_thrust(space, label, [&](const auto& policy) {
    thrust::stable_sort_by_key(policy, keys, keys + count, values, comparison_for_thrust<Key>(less));
  });
}

}  // namespace WEFT_NAMESPACE::detail

#elif defined(WEFT_BACKEND_CUDA)
#include "weft/backend/gpu/no_kernels.hpp"

namespace WEFT_NAMESPACE::detail {

template <class... Arguments>
void sort_stably(const Cuda& /*space*/, const Arguments&... /*arguments*/) {
  refuse_launch<Arguments...>();
}

}  // namespace WEFT_NAMESPACE::detail
#endif
