// A product on a GPU, from its main loop up to its launch: a thread block computes a tile, a pipeline of
// blocks in shared memory feeds its warps' atoms, and the sums stay in registers.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/kernels/gpu/fragments.hpp"
#include "weft/kernels/gpu/loader.hpp"
#include "weft/kernels/gpu/warp_group_tiles.hpp"
#include "weft/kernels/gpu/warp_tile.hpp"

namespace WEFT_NAMESPACE::detail {

// The manifest's shape of this rank, for these types. Unless Segment is 0, it is the length of a chain.
template <class Sum, class Element, bool Tensor, Index Segment, int Rank>
struct TileChoice {
  using T = Sum;
  using Operand = Element;
  static constexpr Index segment = Segment;
  static constexpr TileFamily family = tile_family<T, Operand, Tensor>(Segment);
  static constexpr TileShape shape = GpuKernels::tile_shapes(family).at[Rank];
  static constexpr int threads =
      shape.rows / shape.warp_rows * (shape.columns / shape.warp_columns) * Gpu::warp_lanes;
  static constexpr bool in_quads =
      family == TileFamily::plain_floats || (family == TileFamily::complex_chains && !Tensor);

  static constexpr auto atom() {
    if constexpr (in_quads) {
      return FloatAtom{};
    } else if constexpr (std::is_same_v<T, float> && ShortReal<Operand>) {
      return typename ShortAtoms<Operand>::OfWarp{};
    } else {
      return AtomFor<T, Tensor, shape.atom_depth>{};
    }
  }

  template <int Outer, bool Left>
  using Block = SharedBlock<Operand, Outer, shape.depth, Left, in_quads>;

  // The room for an operand's block, whichever way it lies. The finished sums take the pipeline's place.
  template <int Outer>
  static constexpr Index room = max(Block<Outer, true>::size, Block<Outer, false>::size);
  static constexpr int staged_pitch = shape.rows + 16 / int{sizeof(T)};
  static constexpr std::size_t shared_bytes =
      max(shape.stages * (room<shape.rows> + room<shape.columns>)*sizeof(Operand),
          staged_pitch* shape.columns * sizeof(T));
};

template <class Choice>
class GpuTile : public StagesSums<GpuTile<Choice>> {
  using T = typename Choice::T;
  using Operand = typename Choice::Operand;
  static constexpr int tile_rows = Choice::shape.rows;
  static constexpr int tile_columns = Choice::shape.columns;
  static constexpr int depth = Choice::shape.depth;
  static constexpr int stages = Choice::shape.stages;
  static constexpr int warp_rows = Choice::shape.warp_rows;
  static constexpr int warp_columns = Choice::shape.warp_columns;
  using Instruction = decltype(Choice::atom());
  using Warp = WarpTile<T, Instruction, warp_rows, warp_columns>;

 public:
  using Totals = SegmentTotals<Warp, T, Choice::segment>;

  WEFT_DEVICE GpuTile(const TilePlace& place, void* scratch, typename Totals::Room& room)
      : place_(place), pipeline_(static_cast<Operand*>(scratch)), totals_(room) {}

  WEFT_FUNCTION const TilePlace& place() const { return place_; }

  template <bool ALeft, bool BLeft>
  WEFT_DEVICE void add_product(const Matrix<const Operand, ALeft>& a, const Matrix<const Operand, BLeft>& b) {
    if constexpr (Choice::segment > 0) {
      if (has_product_) totals_.take(warp_);
      has_product_ = true;
    }
    if (wide_lanes<Operand> == 1 || (allows_wide_copies(a) && allows_wide_copies(b))) {
      main_loop<wide_lanes<Operand>>(a, b);
    } else {
      main_loop<1>(a, b);
    }
  }

  WEFT_DEVICE void scale(T factor) {
    totals_.take(warp_);
    totals_.scale(factor);
    has_product_ = false;
  }

  template <class Use>
  WEFT_DEVICE void drain(const Use& use) {
    constexpr int pitch = Choice::staged_pitch;
    T* const staged = reinterpret_cast<T*>(pipeline_);
    const AtomPlace own = Instruction::c_place(lane(), 0);
    T* const first = staged + (warp_column() + own.column) * pitch + warp_row() + own.row;
    totals_.drain(warp_, [&](int e, T sum) {
      first[Warp::sum_place(e).column * pitch + Warp::sum_place(e).row] = sum;
    });
    has_product_ = false;
    Gpu::block_barrier();
    use(StagedSums<T, tile_rows, tile_columns, pitch, Choice::threads>{
        staged, place_.rows.begin, place_.columns.begin, static_cast<int>(place_.rows.size()),
        static_cast<int>(place_.columns.size()), static_cast<int>(Gpu::thread_index().x)});
    Gpu::block_barrier();
  }

 private:
  static WEFT_DEVICE int lane() { return Gpu::thread_index().x % Gpu::warp_lanes; }
  static WEFT_DEVICE int warp_row() {
    return Gpu::thread_index().x / Gpu::warp_lanes % (tile_rows / warp_rows) * warp_rows;
  }
  static WEFT_DEVICE int warp_column() {
    return Gpu::thread_index().x / Gpu::warp_lanes / (tile_rows / warp_rows) * warp_columns;
  }

  // While the atoms work on one set of fragments, the next is loaded. So the barrier that opens a stage comes
  // before the last atoms of the stage before, which hides it.
  template <int Width, bool ALeft, bool BLeft>
  WEFT_DEVICE void main_loop(const Matrix<const Operand, ALeft>& a, const Matrix<const Operand, BLeft>& b) {
    using ABlock = typename Choice::template Block<tile_rows, ALeft>;
    using BBlock = typename Choice::template Block<tile_columns, BLeft>;
    Loader<Operand, ABlock, Choice::threads, Width> a_loader(a);
    Loader<Operand, BBlock, Choice::threads, Width> b_loader(b);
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

    using AReader = FragmentReader<Instruction, ABlock, true>;
    using BReader = FragmentReader<Instruction, BBlock, false>;
    const Operand* const a_first = pipeline_ + ABlock::at(warp_row(), 0) + AReader::offset_of(lane());
    const Operand* const b_first =
        pipeline_ + ABlock::size + BBlock::at(warp_column(), 0) + BReader::offset_of(lane());
    int read_at = 0;
    typename Warp::template Fragments<Operand> fragments[2];
    const auto load = [&](auto& to, int k) {
      AReader::read(to.a, a_first + read_at, k);
      BReader::read(to.b, b_first + read_at, k);
    };

    WEFT_UNROLL_BY(1)
    for (int s = 0; s < stages - 1; ++s) stage(0, 1);
    wait_for_copies<stages - 2>();
    load(fragments[0], 0);
    constexpr Index end = -(stages - 1) * depth;
    WEFT_UNROLL_BY(1)
    while (unstaged > end) {
      const Index end_of_chain = Choice::segment > 0 ? max(unstaged - Choice::segment, end) : end;
      WEFT_UNROLL_BY(1)
      do {
        constexpr int steps = depth / Instruction::depth;
        static_assert(steps % 2 == 0 && Choice::segment % depth == 0);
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
      } while (unstaged > end_of_chain);
      if constexpr (Choice::segment > 0) {
        if (unstaged > end) totals_.take(warp_);
      }
    }
    wait_for_copies<0>();  // the sums or a next product may overwrite the pipeline
  }

  TilePlace place_;
  Operand* pipeline_;
  Warp warp_;
  Totals totals_;
  bool has_product_ = false;
};

template <class Choice, class Body>
struct GpuTileKernel {
  Body body;
  TileGrid<Choice::shape.rows, Choice::shape.columns> grid;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    typename GpuTile<Choice>::Totals::Room room;
    GpuTile<Choice> tile(grid.place(block.rank), block.scratch, room);
    body(tile);
  }
};

template <class Choice, class Body>
void launch_tiles_of(const Gpu::Space& space, std::string_view label, const Tiles& tiles, const Body& body) {
  const GpuTileKernel<Choice, Body> kernel{borrow(body), {label, tiles}};
  launch_blocks<Choice::threads, Choice::shape.blocks>(
      space, label, {kernel.grid.count() * tiles.batches, dim3_of(Choice::threads), Choice::shared_bytes},
      kernel);
}

template <class T, class Operand, bool Tensor, Index Segment, class Body, int... Rank>
void launch_fastest_tiles(const Gpu::Space& space, std::string_view label, const Tiles& tiles,
                          const Body& body, std::integer_sequence<int, Rank...> /*ranks*/) {
  constexpr TileFamily family = tile_family<T, Operand, Tensor>(Segment);
  constexpr std::size_t bytes[] = {TileChoice<T, Operand, Tensor, Segment, Rank>::shared_bytes...};
  const TimedShape best = fastest_shape<family>(
      tiles, [&](int rank) { return bytes[rank] <= Gpu::device().shared_bytes_per_block; });
  if constexpr (family == TileFamily::halves || family == TileFamily::halves_in_segments) {
    static_assert(Segment == 0 || Segment == Gpu::TensorCopy::box_edge);
    if constexpr (Segment == 0) {
      const double rival = std::min(best.time, warp_group_time(128, tiles));
      if (launch_warp_groups<Operand, 256, false>(space, label, tiles, body, rival)) return;
    }
    if (launch_warp_groups<Operand, 128, (Segment > 0)>(space, label, tiles, body, best.time)) return;
  }
  ((Rank == best.rank
        ? launch_tiles_of<TileChoice<T, Operand, Tensor, Segment, Rank>>(space, label, tiles, body)
        : void()),
   ...);
}

template <class T, class Operand, class Space, class Body>
void GpuKernels::tiles(const Space& space, std::string_view label, const Tiles& shape, const Body& body) {
  constexpr Index segment = has_fixed_order<T> ? product_segment : wanted_segment<Body>;
  choose_tensor_cores<T, Operand>([&]<class Tensor>(Tensor) {
    constexpr int count = tile_shapes(tile_family<T, Operand, Tensor::value>(segment)).count;
    launch_fastest_tiles<T, Operand, Tensor::value, segment>(space, label, shape, body,
                                                             std::make_integer_sequence<int, count>{});
  });
}

template <class T, class Operand, class Shape>
Index GpuKernels::tile_parts(const Shape& shape) {
  return choose_tensor_cores<T, Operand>([&]<class Tensor>(Tensor) {
    return fastest_parts<tile_family<T, Operand, Tensor::value>(0), T>(shape);
  });
}

// Below these sizes the splitting costs more than it gains. Or a vendor's product of floats has such short
// chains, with split-K, that it is the more accurate. Without warp groups, splitting is slower than the
// default.
template <class Shape>
bool GpuKernels::gains_by_splitting(const Shape& shape) {
  return Gpu::device().capability == 90 && shape.depth >= least_split_depth &&
         min(shape.rows, shape.columns) >= least_split_edge &&
         shape.rows * shape.columns >= least_split_result &&
         static_cast<double>(shape.rows * shape.columns) * static_cast<double>(shape.depth) >=
             least_split_product &&
         needs_on_gpu<WarpGroupProbe, Shape>("gemm").most_threads > Gpu::warp_lanes;
}

}  // namespace WEFT_NAMESPACE::detail
