// The block sizes and thresholds of the CPU's tile kernels.
#pragma once

#include "weft/tile/host/instruction_sets.hpp"
#include "weft/tile/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

struct HostBlocks {
  Index depth;    // real numbers summed in registers before they join the accumulator; it decides the bits
  Index a_bytes;  // a packed block of A, which stays in the level-2 cache
};

template <class Isa>
inline constexpr HostBlocks host_blocks{256, 192 << 10};
#if defined(__x86_64__)
template <>
inline constexpr HostBlocks host_blocks<Avx512>{384, 512 << 10};
#endif

namespace host_tuning {

// The largest tile of one thread, and of all together, for 8-byte elements. They bound the
// workspace.
inline constexpr Index solo_tile_edge = 1024;
inline constexpr Index team_tile_edge = 2048;

// Less work than this, in real multiply-adds, runs on one thread.
inline constexpr Index least_parallel_product = 200'000;
inline constexpr Index least_parallel_rows = 32'000;

// Up to this edge and depth, a real product along the contiguous dimension runs with no tiles.
inline constexpr Index direct_product_edge = 96;

// An operand that spans at most this many bytes is read in place: it is in cache already.
inline constexpr Index compact_bytes = 160 << 10;

// So is a B whose columns are contiguous, unless more blocks of A than this pass over it. Packing only copies
// such a B, which gains nothing but fewer pages.
inline constexpr Index most_b_passes = 8;

// A product with a small result is cut along its depth, into parts that threads can share.
inline constexpr Index small_result = Index{128} * 128;
inline constexpr Index least_part_depth = 1024;
inline constexpr Index most_parts = 64;

// Products whose batch index is contiguous are packed this many bytes of each element at a time, and
// prefetched this many elements ahead. Longer runs push a sliver of B out of the level-1 cache, and its
// reloads then queue behind the prefetches, which costs a third of the speed.
inline constexpr std::size_t batch_run_bytes = 64;
inline constexpr Index batch_runs_ahead = 96;

// Each element lies in a page of its own, and 32×32 products touch more pages than a TLB has entries. So one
// visit to a page packs this many runs.
inline constexpr Index runs_fed_together = 2;

// Operands of more elements than this are not packed, which holds the workspace under 12 MB.
inline constexpr Index most_packed_runs = 32 << 10;

// A result of this size would only push the operands out of the caches.
inline constexpr Index least_streamed_bytes = 16 << 20;

// The sums of a strip of a matrix-vector product stay in the level-1 cache.
inline constexpr Index strip_bytes = 16 << 10;

// Such a strip is prefetched if its rows or columns are this short. At 16 doubles that gains a sixth to a
// third from memory, and costs up to a fifteenth from the level-3 cache.
inline constexpr Index short_line_bytes = 512;
inline constexpr Index least_fed_bytes = 64 << 10;
inline constexpr Index fed_bytes_ahead = 2048;

}  // namespace host_tuning
}  // namespace WEFT_NAMESPACE::detail
