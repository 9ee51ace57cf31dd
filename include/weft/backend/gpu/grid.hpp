// The plain structs that describe a GPU kernel's launch.
#pragma once

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

template <class... Sizes>
constexpr Dim3 dim3_of(Sizes... sizes) {
  return {static_cast<unsigned>(sizes)...};
}

inline constexpr Index most_threads_along_z = 64;

struct KernelNeeds {
  int registers;             // of each thread
  std::size_t shared_bytes;  // of its shared variables, without what a launch asks for
  int most_threads = 0;      // in a block
};

struct GpuGrid {
  Dim3 blocks;
  Dim3 threads;
  std::size_t shared_bytes = 0;
  unsigned cluster_blocks = 1;  // neighbours along x that run together, on a GPU that has a TensorCopy
};

// A kernel may start while the one before it ends, which saves about a microsecond. It must call
// Gpu::await_earlier_kernels before it touches memory. That rules out users' bodies: the compiler may move a
// read-only load ahead of the call. All blocks of a cooperative kernel are resident at once.
enum class KernelStart { in_order, early, cooperative };

}  // namespace WEFT_NAMESPACE::detail
