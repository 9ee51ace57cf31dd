// Lists the kernels and block sizes with which a GPU overrides those of generic/manifest.hpp.
//
// atoms/choose.hpp lists its matrix instructions.
#pragma once

#include "weft/kernels/generic/manifest.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Key, class Value>
struct GpuSort;  // gpu/sort.hpp

template <class Plan>
class GpuFft;     // gpu/fft.hpp
class CufftPlan;  // backend/cuda/cufft.hpp

struct TileShape {
  int rows;  // a tile, which one thread block computes
  int columns;
  int depth;      // of one stage in shared memory
  int warp_rows;  // one warp's part of the tile
  int warp_columns;
  int stages;
  int atom_depth;
  int blocks;      // how many should fit on a multiprocessor
  int speed;       // multiply-adds in a nanosecond, on one multiprocessor of a full H100
  int stage_time;  // the nanoseconds for which a block waits at each stage
};

// Products that take the same shapes. The reals are doubles or floats on the FP64 tensor cores, or integers.
enum class TileFamily {
  wide_reals,
  narrow_reals,
  plain_floats,
  complex_doubles,
  complex_floats,
  complex_chains,
  halves,
  halves_in_segments
};

// From large to small.
struct TileShapes {
  int count;
  TileShape at[6];
};

struct InterleavedShape {
  int products;  // neighbours that one thread block computes
  int edge;      // its square of their results
  int thread_rows;
  int thread_columns;
  int depth;  // of one stage in shared memory
  int stages;
  int blocks;  // how many should fit on a multiprocessor
};

struct GpuBlockSizes : GenericKernels {
  using Fft = GpuFft<CufftPlan>;

  // Row sums: the threads of a block, the loads that each keeps in flight, and the blocks that walk rows on
  // one multiprocessor.
  static constexpr int row_threads = 256;
  static constexpr int row_loads = 4;
  static constexpr int row_blocks = 6;

  // Tiles. A warp has registers for 2,048 real sums of doubles, or twice as many floats.
  static constexpr TileShapes tile_shapes(TileFamily family) {
    constexpr TileShape small_reals{32, 32, 32, 16, 16, 3, 8, 3, 150, 150};
    constexpr TileShape small_complex{32, 16, 16, 16, 8, 3, 4, 3, 36, 150};
    switch (family) {
      case TileFamily::wide_reals:
        return {
            3,
            {{128, 128, 32, 64, 32, 3, 4, 1, 230, 0}, {64, 64, 16, 32, 32, 3, 8, 3, 225, 60}, small_reals}};
      case TileFamily::narrow_reals:
        return {
            3,
            {{128, 128, 32, 32, 64, 4, 4, 1, 240, 0}, {64, 64, 32, 32, 32, 3, 8, 3, 235, 120}, small_reals}};
      case TileFamily::plain_floats:
        return {3,
                {{128, 128, 16, 64, 32, 4, 4, 1, 190, 0},
                 {64, 64, 16, 32, 32, 4, 4, 3, 170, 80},
                 {32, 32, 32, 32, 16, 3, 4, 6, 110, 300}}};
      case TileFamily::complex_doubles:
        return {3,
                {{64, 64, 8, 32, 32, 3, 4, 2, 60, 50}, {64, 32, 8, 32, 16, 3, 4, 3, 55, 60}, small_complex}};
      case TileFamily::complex_floats:
        return {
            3,
            {{64, 64, 16, 32, 32, 3, 4, 2, 60, 100}, {64, 32, 16, 32, 16, 3, 4, 3, 55, 120}, small_complex}};
      case TileFamily::complex_chains:
        return {2, {{64, 64, 16, 32, 16, 4, 4, 1, 55, 0}, {32, 32, 8, 32, 16, 4, 4, 4, 50, 150}}};
      case TileFamily::halves:
        return {2, {{128, 128, 32, 64, 64, 4, 16, 2, 1600, 80}, {64, 64, 32, 32, 32, 4, 16, 4, 1000, 80}}};
      default:
        return {2, {{128, 128, 32, 64, 32, 4, 16, 1, 1300, 0}, {64, 64, 32, 32, 32, 4, 16, 3, 900, 80}}};
    }
  }
  // The tile of a cluster of two blocks, and the speed of both. Chains of their own take as many registers
  // again as the sums.
  static constexpr TileShape warp_group_shape(int rows) {
    return rows == 128 ? TileShape{128, 256, 64, 128, 16, 6, 16, 1, 4200, 0}
                       : TileShape{256, 256, 64, 256, 16, 4, 16, 1, 5000, 0};
  }
  // Filling the pipeline and storing the sums take as long as this much depth, shared among the resident
  // blocks.
  static constexpr Index tile_overhead_depth = 128;
  // Blocks walk the result in bands of this many tile rows, so that neighbours share operands in the L2
  // cache.
  static constexpr int band_tiles = 8;
  // The parts of a depth that is cut are at least this deep, and take at most this much workspace. Adding
  // them takes these nanoseconds, and one more for each so many of their bytes.
  static constexpr Index least_part_depth = 64;
  static constexpr Index most_parts_bytes = Index{64} << 20;
  static constexpr Index launch_time = 3000;
  static constexpr Index parts_bandwidth = 1500;

  // Floats that are split into halves.
  static constexpr Index least_split_depth = 1024;
  static constexpr Index least_split_edge = 512;
  static constexpr Index least_split_result = Index{1024} * 1024;
  static constexpr double least_split_product = 0x1p33;

  // Interleaved products. 64 bytes of neighbours reach two thirds of the speed of 128, and more gain nothing.
  template <class T>
  static constexpr InterleavedShape interleaved_shape =
      sizeof(T) == 16 ? InterleavedShape{8, 32, 4, 4, 4, 3, 1} : InterleavedShape{16, 32, 8, 4, 4, 3, 1};
  // Those with fewer rows or columns than this are not staged in shared memory.
  static constexpr Index least_staged_edge = 13;
};

// A file that cannot launch on the GPU has the block sizes alone. The generic kernels then say what is wrong.
struct GpuKernels : GpuBlockSizes {
  template <class Space, class Job>
  static void transform(const Space& space, std::string_view label, const Job& job);

  template <class Space, class Job, class Visit>
  static void row_sums(const Space& space, std::string_view label, const Job& job, Index parts,
                       const Visit& visit);
  template <class Job>
  static Index row_sum_parts(const Job& job);

  template <class T, class Operand, class Space, class Body>
  static void tiles(const Space& space, std::string_view label, const Tiles& shape, const Body& body);
  template <class T, class Operand, class Shape>
  static Index tile_parts(const Shape& shape);
  static constexpr bool aligns_halves = true;
  static constexpr bool splits_floats = !strict_fp;
  template <class Shape>
  static bool gains_by_splitting(const Shape& shape);

  template <class Space, class Job>
  static void small_products(const Space& space, std::string_view label, const Job& job);

  template <class Space, class Job>
  static void interleaved_products(const Space& space, std::string_view label, const Job& job);

  template <class Member, class Job>
  WEFT_FORCE_INLINE static void team_product(const Member& member, const Job& job);

  template <bool Solves, class Space, class Job>
  static void triangles(const Space& space, std::string_view label, const Job& job);
  template <class T>
  static constexpr Index triangle_size(Index /*columns*/) {
    return FixedBlocks::triangle<T>;
  }

  template <class Space, class Job, class Output>
  static void triangle_product(const Space& space, std::string_view label, const Job& job,
                               const Output& update);
  template <class Space, class Job>
  static void vector_solve(const Space& space, std::string_view label, const Job& job);
  static constexpr Index longest_vector_solve = Index{1} << 30;

  template <class Space, class Job>
  static Rounds line_rounds(const Space& space, const Job& job);
  template <class Space, class Job>
  static void fold_lines(const Space& space, std::string_view label, const Job& job, Rounds rounds);
  template <class Space, class Job, class Segments>
  static void scan_lines(const Space& space, std::string_view label, const Job& job,
                         const Segments& segments);
  static constexpr int line_threads = 256;
  static constexpr Index line_shared_bytes = 32 << 10;   // of a reduction's block
  static constexpr std::size_t largest_line_value = 16;  // larger ones take the portable kernels

  template <class Key, class Value>
  using Sort = GpuSort<Key, Value>;
};

}  // namespace WEFT_NAMESPACE::detail
