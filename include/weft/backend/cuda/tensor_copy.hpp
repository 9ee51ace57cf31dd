// Hopper's tensor copy engine, the barriers on which its copies arrive, and clusters of blocks.
#pragma once

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

// Where a word of shared memory lies, counted within the block's own.
using SharedAddress = unsigned;

// A matrix of 16-bit elements whose lines are contiguous. `data` and the step between lines are aligned to 16
// bytes.
struct TensorLines {
  const void* data;
  int length;
  int count;
  Index step_bytes;

  friend bool operator==(const TensorLines&, const TensorLines&) = default;
};

// What the engine reads in place of a pointer.
struct alignas(128) TensorMap {
  unsigned words[32];
};

struct CudaTensorCopy {
  // Only sm_90a lets a kernel write a map, and older compilers take its strides in another unit.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
  static constexpr bool is_compiled = true;
#else
  static constexpr bool is_compiled = false;
#endif

  // The engine copies a square box of this edge. Its lines of 128 bytes land one after another, but the
  // 16-byte units of line l are permuted by l % 8, so that reading across lines meets no bank conflict.
  static constexpr int box_edge = 64;
  static constexpr int box_bytes = box_edge * box_edge * 2;
  static constexpr int box_alignment = 1024;
  WEFT_FUNCTION static constexpr int place_in_box(int line, int unit) {
    return line * 128 + (unit ^ line % 8) * 16;
  }

  static WEFT_DEVICE SharedAddress address_of(const void* shared) {
    return static_cast<SharedAddress>(__cvta_generic_to_shared(shared));
  }

  // A whole warp writes a map in global memory, by way of `draft` in shared memory. What lies outside the
  // matrix will read as zero.
  static WEFT_DEVICE void write_map(TensorMap* map, TensorMap* draft, const TensorLines& lines) {
    const unsigned lane = threadIdx.x % 32;
    const SharedAddress at = address_of(draft);
    draft->words[lane] = 0;
    __syncwarp();
    if (lane == 0) {
      asm volatile(
          "tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;\n"
          "tensormap.replace.tile.rank.shared::cta.b1024.b32 [%0], 1;\n"  // one less than the rank
          "tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 0, %5;\n"
          "tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 1, %5;\n"
          "tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 0, %2;\n"
          "tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 1, %3;\n"
          "tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 0, %4;\n"
          "tensormap.replace.tile.element_stride.shared::cta.b1024.b32 [%0], 0, 1;\n"
          "tensormap.replace.tile.element_stride.shared::cta.b1024.b32 [%0], 1, 1;\n"
          "tensormap.replace.tile.elemtype.shared::cta.b1024.b32 [%0], 1;\n"  // any 16 bits
          "tensormap.replace.tile.interleave_layout.shared::cta.b1024.b32 [%0], 0;\n"
          "tensormap.replace.tile.swizzle_mode.shared::cta.b1024.b32 [%0], 3;\n"  // over 128 bytes
          "tensormap.replace.tile.fill_mode.shared::cta.b1024.b32 [%0], 0;"
          :
          : "r"(at), "l"(lines.data), "r"(lines.length), "r"(lines.count), "l"(lines.step_bytes),
            "n"(box_edge)
          : "memory");
    }
    __syncwarp();
    asm volatile(
        "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], "
        "128;\n"
        "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;\n"
        // The draft leaves as a bulk copy, and must have arrived before the map is used.
        "cp.async.bulk.commit_group;\n"
        "cp.async.bulk.wait_group 0;"
        :
        : "l"(map), "r"(at)
        : "memory");
    __syncwarp();
  }

  // Starts to copy the box with this corner. Its bytes count on `barrier`.
  static WEFT_DEVICE void start_box(SharedAddress to, const TensorMap* map, int along, int line,
                                    SharedAddress barrier) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], "
        "[%4];"
        :
        : "r"(to), "l"(map), "r"(along), "r"(line), "r"(barrier)
        : "memory");
  }

  // The same, to the same place and barrier in each of the cluster's blocks.
  template <int Blocks>
  static WEFT_DEVICE void start_box_for_cluster(SharedAddress to, const TensorMap* map, int along, int line,
                                                SharedAddress barrier) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1, {%2, %3}], [%4], %5;"
        :
        : "r"(to), "l"(map), "r"(along), "r"(line), "r"(barrier), "h"(std::uint16_t{(1U << Blocks) - 1})
        : "memory");
  }

  // A barrier is 8 bytes. It ends a phase once it has had this many arrivals, and all the bytes that it
  // expects. A cluster_barrier must follow.
  static WEFT_DEVICE void make_barrier(SharedAddress barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;\nfence.mbarrier_init.release.cluster;"
                 :
                 : "r"(barrier), "r"(arrivals)
                 : "memory");
  }

  static WEFT_DEVICE void arrive_and_expect(SharedAddress barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
  }

  // Arrives at the barrier that lies at this place in one of the cluster's blocks.
  static WEFT_DEVICE void arrive_in_block(SharedAddress barrier, int block) {
    asm volatile(
        "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; "
        "mbarrier.arrive.shared::cluster.b64 _, [there]; }"
        :
        : "r"(barrier), "r"(block)
        : "memory");
  }

  // Waits until the phase of this parity has ended. On a new barrier, the odd one has.
  static WEFT_DEVICE void wait(SharedAddress barrier, int parity) {
    asm volatile(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1; "
        "@!ended bra again; }"
        :
        : "r"(barrier), "r"(parity)
        : "memory");
  }

  // Lets the tensor cores see what this thread has stored in shared memory.
  static WEFT_DEVICE void publish_stores() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

  // Among the first Threads of the block alone.
  template <int Threads>
  static WEFT_DEVICE void first_threads_barrier() {
    asm volatile("barrier.sync 1, %0;" ::"n"(Threads) : "memory");
  }

  static WEFT_DEVICE void cluster_barrier() {
    asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
  }
};

}  // namespace WEFT_NAMESPACE::detail
