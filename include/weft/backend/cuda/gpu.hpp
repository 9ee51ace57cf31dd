// CUDA's `Gpu`: all that a kernel needs from its vendor.
#pragma once

#include <cstring>

#include "weft/backend/cuda/atomics.hpp"
#include "weft/backend/cuda/kernel.hpp"
#include "weft/backend/cuda/tensor_copy.hpp"
#include "weft/base/address.hpp"

namespace WEFT_NAMESPACE::detail {

struct Gpu {
  using Runtime = GpuRuntime;
  using Atomics = CudaAtomics;
  using TensorCopy = CudaTensorCopy;
  using Space = Cuda;
  using Memory = CudaSpace;
  using LaneMask = unsigned;

  static constexpr int warp_lanes = 32;
  static constexpr LaneMask whole_warp = 0xffffffffU;
  static constexpr Index most_blocks_x = INT32_MAX;
  static constexpr Index most_blocks_yz = 65535;
  static constexpr std::size_t most_argument_bytes = 32764;
  // Whether a thread may spin on what another block writes: a block that has started makes progress whatever
  // the others do, and there are cooperative launches.
  static constexpr bool blocks_can_wait = true;

  // These describe the architecture that is being compiled, so host code and kernels' names must not depend
  // on them. Each of its multiprocessors holds at least `least_resident_threads`.
#if __CUDA_ARCH__ >= 800
  static constexpr int least_resident_threads = 1536;
  static constexpr bool has_async_copies = true;
#else
  static constexpr int least_resident_threads = 1024;
  static constexpr bool has_async_copies = false;
#endif

  static const GpuDevice& device() { return gpu_device(); }

  // Calls kernel(body), or kernel(terms, reducer), in each thread. Those are read where they lie, and are not
  // copied on the host. Kernel has the launch bounds `most_threads` and `least_blocks`.
  template <KernelStart Start = KernelStart::in_order, class Kernel, class... Bodies>
  static void launch(const Cuda& space, std::string_view label, const GpuGrid& grid, const Kernel& kernel,
                     const Bodies&... bodies) {
    launch_kernel<kernel_entry<Kernel, Bodies...>(), Start>(space, label, grid, kernel, bodies...);
  }

  template <class Kernel, class Body>
  static KernelNeeds needs_of(std::string_view label) {
    return kernel_needs<kernel_entry<Kernel, Body>()>(label);
  }

  static WEFT_DEVICE void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
  }

  static WEFT_DEVICE Dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
  static WEFT_DEVICE Dim3 block_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  static WEFT_DEVICE Dim3 block_size() { return {blockDim.x, blockDim.y, blockDim.z}; }
  static WEFT_DEVICE Dim3 grid_size() { return {gridDim.x, gridDim.y, gridDim.z}; }

  // The block's one variable of type T for this Tag. No constructor runs.
  template <class T, class Tag>
  static WEFT_DEVICE T& shared_variable() {
    __shared__ T variable;
    return variable;
  }

  static WEFT_DEVICE void* dynamic_shared_memory() {
    extern __shared__ __align__(128) unsigned char block_scratch[];
    return block_scratch;
  }

  // The same memory, for users' teams. Unoptimised, all kernels that name one array keep room before it for
  // the shared variables of the largest.
  static WEFT_DEVICE void* team_scratch() {
    extern __shared__ __align__(128) unsigned char scratch_of_teams[];
    return scratch_of_teams;
  }

  static WEFT_DEVICE void block_barrier() { __syncthreads(); }
  static WEFT_DEVICE void warp_barrier(LaneMask mask = whole_warp) { __syncwarp(mask); }

  // `lane` counts modulo warp_lanes. A lane with no other at that distance keeps its own word.
  static WEFT_DEVICE unsigned shuffle(unsigned word, int lane, LaneMask mask) {
    return __shfl_sync(mask, word, lane);
  }
  static WEFT_DEVICE unsigned shuffle_up(unsigned word, int distance, LaneMask mask) {
    return __shfl_up_sync(mask, word, distance);
  }
  static WEFT_DEVICE unsigned shuffle_down(unsigned word, int distance, LaneMask mask) {
    return __shfl_down_sync(mask, word, distance);
  }

  // The largest of a whole warp's words, in every lane.
  static WEFT_DEVICE unsigned warp_maximum(unsigned word) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(whole_warp, word);
#else
    for (int half = warp_lanes / 2; half > 0; half /= 2)
      word = ::umax(word, __shfl_xor_sync(whole_warp, word, half));
    return word;
#endif
  }

  // Whether the condition holds in any lane of a whole warp.
  static WEFT_DEVICE bool any_lane(bool condition) { return __any_sync(whole_warp, condition) != 0; }

  // The lanes of a whole warp for which a condition holds, as bits.
  static WEFT_DEVICE LaneMask lanes_where(bool condition) { return __ballot_sync(whole_warp, condition); }

  // A counter that only rises.
  static WEFT_DEVICE std::uint64_t clock() { return static_cast<std::uint64_t>(clock64()); }

  // 1 / x and 1 / √x to about one unit in the last place, with no branch. Where x or 1 / x is subnormal, the
  // first may give NaN or zero.
  static WEFT_DEVICE float reciprocal(float x) { return __fdividef(1, x); }
  static WEFT_DEVICE float reciprocal_root(float x) { return __frsqrt_rn(x); }

  static WEFT_DEVICE double reciprocal(double x) {
    double guess = 0;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const double error = ::fma(-x, guess, 1.0);
    return ::fma(::fma(error, error, error), guess, guess);
  }

  static WEFT_DEVICE double reciprocal_root(double x) {
    const double scale = __double2hiint(x) < 0x00200000 ? 0x1p60 : 1;
    const double normal = x * (scale * scale);
    double guess = 0;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(normal));
    const double error = ::fma(-normal * guess, guess, 1.0);
    return ::fma(::fma(error, 0.375, 0.5), error * (guess * scale), guess * scale);
  }

  // The place of a bit in a word that is not zero.
  static WEFT_DEVICE int lowest_bit(unsigned word) { return __ffs(word) - 1; }
  static WEFT_DEVICE int highest_bit(unsigned word) { return 31 - __clz(word); }

  template <std::size_t Bytes>
  static constexpr bool copies_async = has_async_copies && (Bytes == 4 || Bytes == 8 || Bytes == 16);

  // Starts a copy from global to shared memory if `present`, and else writes zeros, whatever `from` is.
  template <std::size_t Bytes>
  static WEFT_DEVICE void start_copy(void* to, Address from, bool present) {
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
    if constexpr (Bytes == 16) {  // only these may bypass the L1 cache
      asm volatile("{ .reg .pred p; setp.eq.b32 p, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, p; }"
                   :
                   : "r"(address), "l"(from), "r"(int{present})
                   : "memory");
    } else {
      asm volatile("{ .reg .pred p; setp.eq.b32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], %3, p; }"
                   :
                   : "r"(address), "l"(from), "r"(int{present}), "n"(Bytes)
                   : "memory");
    }
  }

  // Starts a copy of 16 bytes, of which all but the first `count` elements are zeros.
  template <class T>
  static WEFT_DEVICE void start_partial_copy(T* to, Address from, int count) {
    const int present = count * int{sizeof(T)};
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))), "l"(from), "r"(present)
                 : "memory");
  }

  // Closes a group of copies.
  static WEFT_DEVICE void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
  }

  // Waits until this thread's groups have arrived, but for the latest Pending.
  template <int Pending>
  static WEFT_DEVICE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
  }

  // One access to 16 aligned bytes. nvcc splits a memcpy into bytes, and only sometimes joins the elements'
  // own accesses, whatever it is told of the alignment. Unless `Global`, they may also be in shared memory.
  template <class Unit, bool Global>
  static WEFT_DEVICE Unit load_16_bytes(const void* from) {
    Wide<std::uint64_t> words;
    if constexpr (Global) {
      asm volatile("ld.global.v2.b64 {%0,%1}, [%2];"
                   : "=l"(words.at[0]), "=l"(words.at[1])
                   : "l"(from)
                   : "memory");
    } else {
      asm volatile("ld.v2.b64 {%0,%1}, [%2];" : "=l"(words.at[0]), "=l"(words.at[1]) : "l"(from) : "memory");
    }
    return __builtin_bit_cast(Unit, words);
  }

  template <bool Global, class Unit>
  static WEFT_DEVICE void store_16_bytes(void* to, const Unit& unit) {
    const auto words = __builtin_bit_cast(Wide<std::uint64_t>, unit);
    if constexpr (Global) {
      asm volatile("st.global.v2.b64 [%0], {%1,%2};" ::"l"(to), "l"(words.at[0]), "l"(words.at[1])
                   : "memory");
    } else {
      asm volatile("st.v2.b64 [%0], {%1,%2};" ::"l"(to), "l"(words.at[0]), "l"(words.at[1]) : "memory");
    }
  }

  // Loads global memory past the L1 cache, and has the L2 cache fetch the 256 bytes around it.
  template <class Unit>
  static WEFT_DEVICE Unit load_16_bytes_once(const void* from) {
#if __CUDA_ARCH__ >= 800
    Wide<unsigned> words;
    asm volatile("ld.global.L1::no_allocate.L2::256B.v4.u32 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words.at[0]), "=r"(words.at[1]), "=r"(words.at[2]), "=r"(words.at[3])
                 : "l"(from));
    Unit unit;
    memcpy(&unit, &words, sizeof unit);
    return unit;
#else
    return load_16_bytes<Unit, true>(from);
#endif
  }

  // Two aligned doubles in global memory that the kernel never writes. The load need not be kept in order
  // with other accesses, which saves registers.
  template <class Pair>
  static WEFT_DEVICE Pair load_constant_pair(const double* first) {
    Pair pair;
    asm("ld.global.v2.f64 {%0,%1}, [%2];"
        : "=d"(pair[0]), "=d"(pair[1])
        : "l"(__cvta_generic_to_global(first)));
    return pair;
  }

  // Asks the L2 cache for a line. It does nothing to shared memory.
  static WEFT_DEVICE void prefetch(Address line) { asm volatile("prefetch.L2 [%0];" ::"l"(line)); }

 private:
  template <class Word>
  struct alignas(16) Wide {
    Word at[16 / sizeof(Word)];
  };
};

}  // namespace WEFT_NAMESPACE::detail
