// HIP's `Gpu`: all that a kernel needs from its vendor. cuda/gpu.hpp says what each member does.
#pragma once

#include <hip/hip_runtime.h>

#include "weft/backend/gpu/portable_gpu.hpp"
#include "weft/backend/hip/atomics.hpp"
#include "weft/backend/hip/kernel.hpp"

// The host chooses the shapes of blocks, so one build has one width.
#if defined(__HIP_DEVICE_COMPILE__) && defined(__GFX9__) != (WEFT_HIP_WARP_LANES == 64)
#error "weft: WEFT_HIP_WARP_LANES must be 64 for gfx9 and 32 for later GPUs, so one build cannot hold both"
#endif

namespace WEFT_NAMESPACE::detail {

struct Gpu : PortableGpu<Gpu> {
  using Runtime = GpuRuntime;
  using Atomics = HipAtomics;
  using Space = Hip;
  using Memory = HipSpace;
  using LaneMask = WordOf<WEFT_HIP_WARP_LANES / 8>;

  static constexpr int warp_lanes = WEFT_HIP_WARP_LANES;
  static constexpr LaneMask whole_warp = ~LaneMask{0};
  static constexpr Index most_blocks_x = UINT32_MAX / 1024;  // an axis has fewer than 2^32 threads
  static constexpr Index most_blocks_yz = 65535;
  static constexpr std::size_t most_argument_bytes = 4096 - 256;  // the runtime adds its own
  static constexpr bool blocks_can_wait = true;
  static constexpr int least_resident_threads = 1024;

  static const GpuDevice& device() { return gpu_device(); }

  template <KernelStart Start = KernelStart::in_order, class Kernel, class... Bodies>
  static void launch(const Hip& space, std::string_view label, const GpuGrid& grid, const Kernel& kernel,
                     const Bodies&... bodies) {
    launch_kernel<Start>(space, label, grid, kernel, bodies...);
  }

  template <class Kernel, class Body>
  static KernelNeeds needs_of(std::string_view label) {
    return kernel_needs<Kernel, Body>(label);
  }

  static WEFT_DEVICE Dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
  static WEFT_DEVICE Dim3 block_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  static WEFT_DEVICE Dim3 block_size() { return {blockDim.x, blockDim.y, blockDim.z}; }
  static WEFT_DEVICE Dim3 grid_size() { return {gridDim.x, gridDim.y, gridDim.z}; }

  template <class T, class Tag>
  static WEFT_DEVICE T& shared_variable() {
    alignas(T) __shared__ unsigned char bytes[sizeof(T)];
    return *reinterpret_cast<T*>(bytes);
  }

  static WEFT_DEVICE void* dynamic_shared_memory() {
    alignas(128) extern __shared__ unsigned char block_scratch[];
    return block_scratch;
  }

  static WEFT_DEVICE void block_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  }

  // The lanes are in step already, so this only keeps their accesses in order.
  static WEFT_DEVICE void warp_barrier(LaneMask /*mask*/ = whole_warp) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }

  static WEFT_DEVICE unsigned shuffle(unsigned word, int lane, LaneMask /*mask*/) {
    return static_cast<unsigned>(
        __builtin_amdgcn_ds_bpermute(4 * (lane & (warp_lanes - 1)), static_cast<int>(word)));
  }
  static WEFT_DEVICE unsigned shuffle_up(unsigned word, int distance, LaneMask mask) {
    return shuffle(word, own_lane() >= distance ? own_lane() - distance : own_lane(), mask);
  }
  static WEFT_DEVICE unsigned shuffle_down(unsigned word, int distance, LaneMask mask) {
    return shuffle(word, own_lane() + distance < warp_lanes ? own_lane() + distance : own_lane(), mask);
  }

  static WEFT_DEVICE LaneMask lanes_where(bool condition) {
    return static_cast<LaneMask>(__builtin_amdgcn_ballot_w64(condition));
  }

  static WEFT_DEVICE std::uint64_t clock() { return __builtin_readcyclecounter(); }

 private:
  static WEFT_DEVICE int own_lane() {
    const unsigned among_32 = __builtin_amdgcn_mbcnt_lo(~0U, 0);
    return static_cast<int>(warp_lanes == 32 ? among_32 : __builtin_amdgcn_mbcnt_hi(~0U, among_32));
  }
};

}  // namespace WEFT_NAMESPACE::detail
