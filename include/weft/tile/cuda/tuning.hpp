// The block sizes and thresholds of the GPU's tile kernels.
#pragma once

#include "weft/backend/gpu/gpu.hpp"
#include "weft/tile/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

struct CudaShape {
  int rows;  // a tile, which one thread block computes
  int columns;
  int depth;      // of one stage in shared memory
  int warp_rows;  // one warp's part of the tile
  int warp_columns;
  int stages;
  int atom_depth;
  int blocks;  // how many should fit on a multiprocessor
  int speed;   // on a full H100, in percent of the first shape's

  WEFT_FUNCTION constexpr int threads() const {
    return rows / warp_rows * (columns / warp_columns) * Gpu::warp_lanes;
  }
};

inline constexpr int cuda_shape_count = 3;

// From large to small. Sums are doubles on the tensor cores, so a warp has registers for 2,048 real ones.
template <class T>
constexpr CudaShape cuda_shape(int rank) {
  constexpr int depth = sizeof(Real<T>) == 8 ? 16 : 32;
  constexpr CudaShape real[] = {sizeof(T) == 8 ? CudaShape{128, 128, 32, 64, 32, 3, 4, 1, 100}
                                               : CudaShape{128, 128, 32, 32, 64, 4, 4, 1, 100},
                                {64, 64, depth, 32, 32, 3, 8, 3, 92},
                                {32, 32, 32, 16, 16, 3, 8, 3, 58}};
  constexpr CudaShape complex[] = {{64, 64, depth / 2, 32, 32, 3, 4, 2, 100},
                                   {64, 32, depth / 2, 32, 16, 3, 4, 3, 90},
                                   {32, 16, 16, 16, 8, 3, 4, 3, 60}};
  return is_complex<T> ? complex[rank] : real[rank];
}

// Only on sm_80 and sm_90 are the FP64 tensor cores as fast as the FP32 units. On sm_100 they have half the
// rate.
constexpr bool sums_floats_as_doubles(int capability) { return capability == 80 || capability == 90; }

// For products whose batch index is contiguous.
struct InterleavedShape {
  int run;   // neighbouring products that one thread block computes
  int edge;  // its square of their results
  int thread_rows;
  int thread_columns;
  int depth;  // of one stage in shared memory
  int stages;
  int blocks;  // how many should fit on a multiprocessor
};

// Runs of 64 bytes reach two thirds of the speed of runs of 128. Longer runs and deeper pipelines gain
// nothing.
template <class T>
inline constexpr InterleavedShape interleaved_shape =
    sizeof(T) == 16 ? InterleavedShape{8, 32, 4, 4, 4, 3, 1} : InterleavedShape{16, 32, 8, 4, 4, 3, 1};

namespace cuda_tuning {

// Interleaved products with fewer rows or columns than this are not staged in shared memory.
inline constexpr Index least_staged_edge = 13;

// In percent. A block that is alone on its multiprocessor has nothing to hide its stalls behind.
inline constexpr Index lone_block_speed = 85;

// Filling the pipeline and storing the sums take as long as this much depth, shared among the resident
// blocks.
inline constexpr Index tile_overhead_depth = 128;

// Blocks walk the result in bands of this many tile rows, so that neighbours share operands in the L2 cache.
inline constexpr int band_tiles = 8;

// A product with a small result is cut along its depth, into parts at least this deep.
inline constexpr Index least_part_depth = 256;

// In a matrix-vector product: the threads of a block, and the loads that each keeps in flight.
inline constexpr int row_threads = 256;
inline constexpr int row_loads = 4;

// How many blocks that walk rows share a multiprocessor, at least.
inline constexpr int row_blocks = 6;

}  // namespace cuda_tuning
}  // namespace WEFT_NAMESPACE::detail
