// Puts one kernel in a stream.
#pragma once

#include "weft/backend/cuda/instance.hpp"

namespace WEFT_NAMESPACE::detail {

struct CudaGrid {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
};

template <auto Kernel>
cudaFuncAttributes kernel_attributes(std::string_view label) {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, Kernel), "load the kernel", label);
  return attributes;
}

// What is kept for a kernel is hidden, because two shared libraries may each have a functor of one name.
#pragma GCC visibility push(hidden)

// Given a kernel's address, CUDA looks it up at each launch, which takes up to a twentieth of a small one.
template <auto Kernel>
const void* kernel_handle([[maybe_unused]] std::string_view label) {
#if CUDART_VERSION >= 13000
  static const cudaKernel_t handle = [&] {
    cudaKernel_t found = nullptr;
    check_cuda(cudaGetKernel(&found, Kernel), "launch the kernel", label);
    return found;
  }();
  return handle;
#else
  return reinterpret_cast<const void*>(Kernel);
#endif
}

// Whether await_earlier_kernels works: the GPU may be running code that was compiled for an older one.
template <auto Kernel>
bool awaits_earlier_kernels(std::string_view label) {
  static const bool waits = kernel_attributes<Kernel>(label).ptxVersion >= 90;
  return waits;
}

#pragma GCC visibility pop

// From sm_90 on, a kernel may start while the one before it ends, which saves about a microsecond. It must
// call await_earlier_kernels before it touches memory. That rules out users' bodies: the compiler may move a
// read-only load, such as __ldg, ahead of the call.
enum class KernelStart { in_turn, early };

WEFT_DEVICE void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

// This call returns the launch's own status, and copies the arguments' bytes without counting views.
template <auto Kernel, KernelStart Start = KernelStart::in_turn, class... Arguments>
void launch_kernel(const Cuda& space, std::string_view label, const CudaGrid& grid,
                   const Arguments&... arguments) {
  static_assert(std::is_same_v<decltype(Kernel), void (*)(Arguments...)>);
  static_assert((sizeof(Arguments) + ...) <= 32764,
                "weft: a GPU kernel's body can capture at most 32 KB; put large tables in a View");
  const CudaDeviceGuard device;
  const void* addresses[] = {__builtin_addressof(arguments)...};
  cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.shared_bytes, space.cuda_stream(), nullptr, 0};
  [[maybe_unused]] cudaLaunchAttribute early;
  if constexpr (Start == KernelStart::early) {
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    config.attrs = &early;
    config.numAttrs = awaits_earlier_kernels<Kernel>(label) ? 1 : 0;
  }
  check_cuda(cudaLaunchKernelExC(&config, kernel_handle<Kernel>(label), const_cast<void**>(addresses)),
             "launch the kernel", label);
}

}  // namespace WEFT_NAMESPACE::detail
