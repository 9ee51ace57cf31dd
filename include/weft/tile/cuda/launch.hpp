// Chooses a tile shape for a result on the GPU, and launches a thread block for each tile.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/tile/cuda/tile.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T, int Rank, bool Tensor>
struct CudaChoice {
  static constexpr CudaShape shape = cuda_shape<T>(Rank);
  static constexpr bool tensor = Tensor;
};

template <class T, class Choice, class Body>
struct CudaTileKernel {
  Body body;
  Index rows;
  Index columns;
  unsigned down;  // tiles along each side
  unsigned across;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    constexpr unsigned band_tiles = cuda_tuning::band_tiles;
    constexpr Index height = Choice::shape.rows;
    constexpr Index width = Choice::shape.columns;
    const Index batch = block.rank < down * across ? 0 : block.rank / (down * across);
    const auto in_batch = static_cast<unsigned>(block.rank - batch * (down * across));
    const unsigned band_top = in_batch / (band_tiles * across) * band_tiles;
    const unsigned in_band = in_batch - band_top * across;
    const unsigned band_height = ::min(band_tiles, down - band_top);
    const Index i = (band_top + in_band % band_height) * height;
    const Index j = in_band / band_height * width;
    CudaTile<T, Choice> tile({{i, min(i + height, rows)}, {j, min(j + width, columns)}, batch},
                             block.scratch);
    body(tile);
  }
};

template <class T, class Choice>
inline constexpr std::size_t pipeline_bytes = Choice::shape.stages * stage_size<T, Choice::shape> * sizeof(T);

template <class T, class Choice, class Body>
void launch_tiles_of(const Gpu::Space& space, std::string_view label, const Tiles& tiles, const Body& body) {
  constexpr CudaShape shape = Choice::shape;
  const Index down = ceil_div(tiles.rows, shape.rows);
  const Index across = ceil_div(tiles.columns, shape.columns);
  if (max(down, cuda_tuning::band_tiles) * across > INT32_MAX) {
    throw_error(Message() << "kernel " << in_quotes(label) << ": a result of " << tiles.rows << "×"
                          << tiles.columns << " has more than 2^31 tiles");
  }
  launch_blocks<shape.threads(), shape.blocks>(
      space, label, {down * across * tiles.batches, dim3_of(shape.threads()), pipeline_bytes<T, Choice>},
      CudaTileKernel<T, Choice, Body>{body, tiles.rows, tiles.columns, static_cast<unsigned>(down),
                                      static_cast<unsigned>(across)});
}

// The time of the busiest multiprocessor, in arbitrary units.
inline double estimated_time(const CudaShape& shape, const Tiles& tiles) {
  const Index count =
      ceil_div(tiles.rows, shape.rows) * ceil_div(tiles.columns, shape.columns) * tiles.batches;
  const Index turns = ceil_div(count, Gpu::device().processors);
  const Index depth = tiles.depth + cuda_tuning::tile_overhead_depth / shape.blocks;
  const Index speed = shape.speed * (turns == 1 && shape.blocks > 1 ? cuda_tuning::lone_block_speed : 100);
  return static_cast<double>(turns * shape.rows * shape.columns) * static_cast<double>(depth) /
         static_cast<double>(speed);
}

// Takes the shape of this rank unless a smaller one is faster, or the card lacks the shared memory.
template <class T, bool Tensor, int Rank = 0, class Body>
void launch_best_tiles(const Gpu::Space& space, std::string_view label, const Tiles& tiles,
                       const Body& body) {
  using Choice = CudaChoice<T, Rank, Tensor>;
  if constexpr (Rank + 1 < cuda_shape_count) {
    bool best = pipeline_bytes<T, Choice> <= Gpu::device().shared_bytes_per_block;
    for (int other = Rank + 1; other < cuda_shape_count; ++other) {
      best =
          best && estimated_time(cuda_shape<T>(Rank), tiles) <= estimated_time(cuda_shape<T>(other), tiles);
    }
    if (!best) return launch_best_tiles<T, Tensor, Rank + 1>(space, label, tiles, body);
  }
  launch_tiles_of<T, Choice>(space, label, tiles, body);
}

template <class T, class Body>
void launch_tiles(const Gpu::Space& space, std::string_view label, const Tiles& tiles, const Body& body) {
  if constexpr (std::is_same_v<Real<T>, float>) {
    if (sums_floats_as_doubles(Gpu::device().capability))
      return launch_best_tiles<T, true>(space, label, tiles, body);
  }
  launch_best_tiles<T, std::is_same_v<Real<T>, double>>(space, label, tiles, body);
}

// Into how many parts to cut the depth of a product whose result alone would leave most of the GPU idle.
inline Index gemm_split_k(const Gpu::Space& /*space*/, const Tiles& tiles) {
  const Index room =
      Index{2} * Gpu::device().processors / (ceil_div(tiles.rows, 64) * ceil_div(tiles.columns, 64));
  const Index parts = min(room, tiles.depth / cuda_tuning::least_part_depth);
  return parts >= 4 ? parts : 1;
}

}  // namespace WEFT_NAMESPACE::detail
