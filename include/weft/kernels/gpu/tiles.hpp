// A product on a GPU, from its main loop up to its launch: a thread block computes a tile, a pipeline of
// blocks in shared memory feeds its warps' atoms, and the sums stay in registers.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/kernels/gpu/loader.hpp"
#include "weft/kernels/gpu/manifest.hpp"
#include "weft/kernels/gpu/warp_tile.hpp"
#include "weft/kernels/update.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Operand>
constexpr TileShape tile_shape(int rank) {
  return GpuKernels::tile_shape(is_complex<Operand>, sizeof(Real<Operand>), rank);
}

// The manifest's shape of this rank, for these types.
template <class Sum, class Element, int Rank, bool Tensor>
struct TileChoice {
  using T = Sum;
  using Operand = Element;
  static constexpr TileShape shape = tile_shape<Operand>(Rank);
  static constexpr bool tensor = Tensor;
  static constexpr int threads =
      shape.rows / shape.warp_rows * (shape.columns / shape.warp_columns) * Gpu::warp_lanes;

  // The room for an operand's block, whichever way it lies.
  template <int Outer>
  static constexpr std::size_t room = max(SharedBlock<Operand, Outer, shape.depth, true>::size,
                                          SharedBlock<Operand, Outer, shape.depth, false>::size);
  static constexpr std::size_t pipeline_bytes =
      shape.stages * (room<shape.rows> + room<shape.columns>)*sizeof(Operand);
};

template <class Choice>
class GpuTile {
  using T = typename Choice::T;
  using Operand = typename Choice::Operand;
  static constexpr int tile_rows = Choice::shape.rows;
  static constexpr int tile_columns = Choice::shape.columns;
  static constexpr int depth = Choice::shape.depth;
  static constexpr int stages = Choice::shape.stages;
  static constexpr int warp_rows = Choice::shape.warp_rows;
  static constexpr int warp_columns = Choice::shape.warp_columns;
  using Instruction = AtomFor<T, Choice::tensor, Choice::shape.atom_depth>;
  using Warp = WarpTile<T, Instruction, warp_rows, warp_columns>;

 public:
  using memory_space = Gpu::Memory;
  static constexpr bool runs_on_cpu = false;

  WEFT_DEVICE GpuTile(const TilePlace& place, void* scratch)
      : place_(place), pipeline_(static_cast<Operand*>(scratch)) {}

  WEFT_FUNCTION const TilePlace& place() const { return place_; }

  template <bool ALeft, bool BLeft>
  WEFT_DEVICE void add_product(const Matrix<const Operand, ALeft>& a, const Matrix<const Operand, BLeft>& b) {
    if (wide_lanes<Operand> == 1 || (allows_wide_copies(a) && allows_wide_copies(b))) {
      main_loop<wide_lanes<Operand>>(a, b);
    } else {
      main_loop<1>(a, b);
    }
  }

  template <class Visit>
  WEFT_DEVICE void for_each(const Visit& visit) {
    const int rows_left = static_cast<int>(place_.rows.end - row_of(0));
    const int columns_left = static_cast<int>(place_.columns.end - column_of(0));
    WEFT_UNROLL
    for (int e = 0; e < Warp::sum_count; ++e) {
      if (Warp::sum_place(e).row < rows_left && Warp::sum_place(e).column < columns_left)
        visit(row_of(e), column_of(e), warp_.sum(e));
    }
    warp_ = {};
  }

  // `value` may read the result. The compiler cannot move such a load past a store, so a thread computes
  // several values before it stores any, or it would wait for each load in turn.
  template <class Result, class Function>
  WEFT_DEVICE void store(const Matrix<Result, true>& result, const Function& value) {
    if (place_.rows.size() < tile_rows || place_.columns.size() < tile_columns)
      return for_each([&](Index i, Index j, T sum) { result(i, j) = static_cast<Result>(value(i, j, sum)); });
    constexpr int batch = min(Warp::sum_count, 16 / reals_in<T>);
    WEFT_UNROLL
    for (int first = 0; first < Warp::sum_count; first += batch) {
      Result values[batch];
      WEFT_UNROLL
      for (int e = first; e < first + batch; ++e)
        values[e - first] = static_cast<Result>(value(row_of(e), column_of(e), warp_.sum(e)));
      WEFT_UNROLL
      for (int e = first; e < first + batch; ++e) result(row_of(e), column_of(e)) = values[e - first];
    }
    warp_ = {};
  }

  WEFT_DEVICE void store(const Update<T>& update) {
    store(update.out, [update](Index i, Index j, T sum) { return update.value(i, j, sum); });
  }

 private:
  static WEFT_DEVICE int lane() { return Gpu::thread_index().x % Gpu::warp_lanes; }
  static WEFT_DEVICE int warp_row() {
    return Gpu::thread_index().x / Gpu::warp_lanes % (tile_rows / warp_rows) * warp_rows;
  }
  static WEFT_DEVICE int warp_column() {
    return Gpu::thread_index().x / Gpu::warp_lanes / (tile_rows / warp_rows) * warp_columns;
  }

  // Where this thread's sums lie in the result.
  WEFT_DEVICE Index row_of(int e) const {
    return place_.rows.begin + (warp_row() + Instruction::c_place(lane(), 0).row) + Warp::sum_place(e).row;
  }
  WEFT_DEVICE Index column_of(int e) const {
    return place_.columns.begin + (warp_column() + Instruction::c_place(lane(), 0).column) +
           Warp::sum_place(e).column;
  }

  // While the atoms work on one set of fragments, the next is loaded. So the barrier that opens a stage comes
  // before the last atoms of the stage before, which hides it.
  template <int Width, bool ALeft, bool BLeft>
  WEFT_DEVICE void main_loop(const Matrix<const Operand, ALeft>& a, const Matrix<const Operand, BLeft>& b) {
    Loader<Operand, tile_rows, depth, Choice::threads, ALeft, Width> a_loader(a);
    Loader<Operand, tile_columns, depth, Choice::threads, BLeft, Width> b_loader(b);
    using ABlock = typename decltype(a_loader)::Block;
    using BBlock = typename decltype(b_loader)::Block;
    constexpr int stage_size = ABlock::size + BBlock::size;
    const auto after = [](int offset) {
      return offset == (stages - 1) * stage_size ? 0 : offset + stage_size;
    };

    Index unstaged = a.columns;
    int write_at = 0;
    const auto stage = [&](int part, int parts) {
      const int inside = static_cast<int>(min(unstaged, depth));
      a_loader.stage(pipeline_ + write_at, inside, part, parts);
      b_loader.stage(pipeline_ + write_at + ABlock::size, inside, part, parts);
      if (part < parts - 1) return;
      Gpu::commit_copies();
      unstaged -= depth;
      write_at = after(write_at);
    };

    const AtomPlace a_lane = Instruction::a_place(lane(), 0);
    const AtomPlace b_lane = Instruction::b_place(lane(), 0);
    const Operand* const a_first = pipeline_ + ABlock::at(warp_row() + a_lane.row, a_lane.column);
    const Operand* const b_first =
        pipeline_ + ABlock::size + BBlock::at(warp_column() + b_lane.column, b_lane.row);
    int read_at = 0;
    typename Warp::template Fragments<Operand> fragments[2];
    const auto load = [&](auto& to, int k) {
      WEFT_UNROLL
      for (int e = 0; e < Warp::a_count; ++e)
        to.a[e] = a_first[read_at + ABlock::at(Warp::a_place(e).row, k + Warp::a_place(e).column)];
      WEFT_UNROLL
      for (int e = 0; e < Warp::b_count; ++e)
        to.b[e] = b_first[read_at + BBlock::at(Warp::b_place(e).column, k + Warp::b_place(e).row)];
    };

    WEFT_UNROLL_BY(1)
    for (int s = 0; s < stages - 1; ++s) stage(0, 1);
    wait_for_copies<stages - 2>();
    load(fragments[0], 0);
    WEFT_UNROLL_BY(1)
    while (unstaged > -(stages - 1) * depth) {
      constexpr int steps = depth / Instruction::depth;
      static_assert(steps % 2 == 0);
      WEFT_UNROLL
      for (int step = 0; step < steps; ++step) {
        if (step == steps - 1) {
          wait_for_copies<stages - 2>();
          read_at = after(read_at);
        }
        load(fragments[(step + 1) % 2], (step + 1) % steps * Instruction::depth);
        if (step < steps - 1) stage(step, steps - 1);
        warp_.add(fragments[step % 2], a.conjugated, b.conjugated);
      }
    }
    wait_for_copies<0>();  // a next product may overwrite the pipeline
  }

  TilePlace place_;
  Operand* pipeline_;
  Warp warp_;
};

template <class Choice, class Body>
struct GpuTileKernel {
  Body body;
  Index rows;
  Index columns;
  unsigned down;  // tiles along each side
  unsigned across;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    constexpr unsigned band_tiles = GpuKernels::band_tiles;
    constexpr Index height = Choice::shape.rows;
    constexpr Index width = Choice::shape.columns;
    const Index batch = block.rank < down * across ? 0 : block.rank / (down * across);
    const auto in_batch = static_cast<unsigned>(block.rank - batch * (down * across));
    const unsigned band_top = in_batch / (band_tiles * across) * band_tiles;
    const unsigned in_band = in_batch - band_top * across;
    const unsigned band_height = down - band_top < band_tiles ? down - band_top : band_tiles;
    const Index i = (band_top + in_band % band_height) * height;
    const Index j = in_band / band_height * width;
    GpuTile<Choice> tile({{i, min(i + height, rows)}, {j, min(j + width, columns)}, batch}, block.scratch);
    body(tile);
  }
};

template <class Choice, class Body>
void launch_tiles_of(const Gpu::Space& space, std::string_view label, const Tiles& tiles, const Body& body) {
  constexpr TileShape shape = Choice::shape;
  const Index down = ceil_div(tiles.rows, shape.rows);
  const Index across = ceil_div(tiles.columns, shape.columns);
  if (max(down, GpuKernels::band_tiles) * across > INT32_MAX) {
    throw_error(Message() << "kernel " << in_quotes(label) << ": a result of " << tiles.rows << "×"
                          << tiles.columns << " has more than 2^31 tiles");
  }
  launch_blocks<Choice::threads, shape.blocks>(
      space, label, {down * across * tiles.batches, dim3_of(Choice::threads), Choice::pipeline_bytes},
      GpuTileKernel<Choice, Body>{borrow(body), tiles.rows, tiles.columns, static_cast<unsigned>(down),
                                  static_cast<unsigned>(across)});
}

// The time of the busiest multiprocessor, in arbitrary units.
inline double estimated_time(const TileShape& shape, const Tiles& tiles) {
  const Index count =
      ceil_div(tiles.rows, shape.rows) * ceil_div(tiles.columns, shape.columns) * tiles.batches;
  const Index waves = ceil_div(count, Gpu::device().processors);
  const Index depth = tiles.depth + GpuKernels::tile_overhead_depth / shape.blocks;
  const Index speed = shape.speed * (waves == 1 && shape.blocks > 1 ? GpuKernels::lone_block_speed : 100);
  return static_cast<double>(waves * shape.rows * shape.columns) * static_cast<double>(depth) /
         static_cast<double>(speed);
}

// Takes the shape of this rank unless a smaller one is faster, or the card lacks the shared memory.
template <class T, class Operand, bool Tensor, int Rank = 0, class Body>
void launch_best_tiles(const Gpu::Space& space, std::string_view label, const Tiles& tiles,
                       const Body& body) {
  using Choice = TileChoice<T, Operand, Rank, Tensor>;
  if constexpr (Rank + 1 < GpuKernels::tile_shape_count) {
    bool best = Choice::pipeline_bytes <= Gpu::device().shared_bytes_per_block;
    for (int other = Rank + 1; other < GpuKernels::tile_shape_count; ++other) {
      best = best && estimated_time(tile_shape<Operand>(Rank), tiles) <=
                         estimated_time(tile_shape<Operand>(other), tiles);
    }
    if (!best) return launch_best_tiles<T, Operand, Tensor, Rank + 1>(space, label, tiles, body);
  }
  launch_tiles_of<Choice>(space, label, tiles, body);
}

template <class T, class Operand, class Space, class Body>
void GpuKernels::tiles(const Space& space, std::string_view label, const Tiles& shape, const Body& body) {
  choose_tensor_cores<T>(
      [&]<class Tensor>(Tensor) { launch_best_tiles<T, Operand, Tensor::value>(space, label, shape, body); });
}

// One, unless the result alone would leave most of the GPU idle.
template <class Shape>
Index GpuKernels::tile_parts(const Shape& shape) {
  const Index room =
      Index{2} * Gpu::device().processors / (ceil_div(shape.rows, 64) * ceil_div(shape.columns, 64));
  const Index parts = min(room, shape.depth / least_part_depth);
  return parts >= 4 ? parts : 1;
}

}  // namespace WEFT_NAMESPACE::detail
