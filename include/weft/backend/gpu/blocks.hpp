// Launches thread blocks of a chosen shape, each with its own shared memory.
#pragma once

#include "weft/backend/gpu/gpu.hpp"
#include "weft/backend/gpu/grid.hpp"
#include "weft/backend/gpu/launch.hpp"
#include "weft/base/integer.hpp"

namespace WEFT_NAMESPACE::detail {

// `count` blocks along x, for each of `count_y` along y.
struct GpuBlocks {
  Index count;
  Dim3 threads;
  std::size_t shared_bytes = 0;
  Index count_y = 1;  // at most Gpu::most_blocks_yz
};

struct GpuBlock {
  Index rank;  // along x; the other is Gpu::block_index().y
  void* scratch;
};

template <int MostThreads, int LeastBlocks>
struct BlockKernel {
  static constexpr int most_threads = MostThreads;
  static constexpr int least_blocks = min(LeastBlocks, Gpu::least_resident_threads / MostThreads);

  Index first;

  template <class Body>
  WEFT_DEVICE void operator()(const Body& body) const {
    body(GpuBlock{first + Gpu::block_index().x, Gpu::dynamic_shared_memory()});
  }
};

// Calls body(block) in each thread. The bounds tell the compiler how many registers a thread may use:
// LeastBlocks should fit on a multiprocessor, if it holds that many threads, and 0 leaves the choice to the
// compiler. They are part of the kernel's name, so they must not depend on the architecture.
template <int MostThreads, int LeastBlocks, KernelStart Start = KernelStart::in_order, class Body>
void launch_blocks(const Gpu::Space& space, std::string_view label, const GpuBlocks& blocks,
                   const Body& body) {
  for (Index done = 0; done < blocks.count; done += Gpu::most_blocks_x) {
    const Dim3 grid = dim3_of(min(blocks.count - done, Gpu::most_blocks_x), blocks.count_y);
    launch_on_gpu<Start>(space, label, {grid, blocks.threads, blocks.shared_bytes},
                         BlockKernel<MostThreads, LeastBlocks>{done}, body);
  }
}

// The same for blocks that wait for each other, of which each multiprocessor has room for one. The body must
// call Gpu::await_earlier_kernels.
template <int MostThreads, class Body>
void launch_resident_blocks(const Gpu::Space& space, std::string_view label, const GpuBlocks& blocks,
                            const Body& body) {
  if (blocks.count == 1) return launch_blocks<MostThreads, 1, KernelStart::early>(space, label, blocks, body);
  launch_blocks<MostThreads, 1, KernelStart::cooperative>(space, label, blocks, body);
}

}  // namespace WEFT_NAMESPACE::detail
