// One tile's product on a CPU, in steps along the depth: stage a panel of B, then multiply blocks of
// A.
#pragma once

#include "weft/backend/host/workspace.hpp"
#include "weft/tile/host/kernel.hpp"
#include "weft/tile/host/pack.hpp"
#include "weft/tile/host/tuning.hpp"

namespace WEFT_NAMESPACE::detail {

// All that depends on the instruction set, so that the loops around it are compiled once.
template <class T>
struct HostKernels {
  Index lanes;  // these three count elements of T
  Index rows;
  Index columns;
  HostBlocks blocks;
  void (*pack_a)(const HostOperand<T>&, Real<T>*);
  void (*pack_b)(const HostOperand<T>&, Real<T>*);
  void (*multiply[4])(const Slivers<Real<T>>&);  // for 1, 2, ... vectors of rows
};

template <class Isa, class T, int... V>
constexpr HostKernels<T> make_host_kernels(std::integer_sequence<int, V...> /*vectors*/) {
  constexpr Index lanes = Isa::vector_bytes / sizeof(T);
  return {lanes,
          block_height<Isa, T>,
          Isa::columns,
          host_blocks<Isa>,
          Isa::template run<pack_a<Isa, T>, const HostOperand<T>&, Real<T>*>,
          Isa::template run<pack_b<Isa, T>, const HostOperand<T>&, Real<T>*>,
          {Isa::template run<multiply_slivers<Isa, Real<T>, V + 1>, const Slivers<Real<T>>&>...}};
}

template <class T>
const HostKernels<T>& host_kernels() {
  return *for_instruction_set<Real<T>, const HostKernels<T>>([]<class Isa>(Isa) {
    static constexpr auto kernels =
        make_host_kernels<Isa, T>(std::make_integer_sequence<int, Isa::vectors>{});
    return &kernels;
  });
}

// Takes one register block of finished sums.
template <class T>
using VisitBlock = void(const void* visitor, Interval rows, Interval columns, const T* sums);

// A visitor with its type forgotten.
template <class T>
struct BlockVisitor {
  VisitBlock<T>* call = nullptr;
  const void* visitor = nullptr;
};

// The sums of one tile, a register block after another in the order in which the kernel meets them.
template <class T>
struct HostAccumulator {
  const HostKernels<T>& kernels;
  TilePlace place;
  Index row_blocks;
  T* sums;
  bool empty = true;

  Interval rows_of(Index block) const {
    return aligned_share_of(place.rows.size(), kernels.rows, block, row_blocks);
  }
};

// Adds a × bᵀ to an accumulator. Given a visitor, the last step hands its sums straight to that instead, so a
// shallow product never touches the accumulator's memory.
template <class T>
class HostProduct {
  using R = Real<T>;
  static constexpr Index reals = reals_in<T>;

 public:
  HostProduct(const HostAccumulator<T>& tile, const HostOperand<T>& a, const HostOperand<T>& b,
              BlockVisitor<T> visit)
      : tile_(tile),
        kernels_(tile.kernels),
        a_(a),
        b_(b),
        visit_(visit),
        steps_(max(ceil_div(a.columns * reals, kernels_.blocks.depth), 1)),
        deepest_(depth_of(0).size() * reals),
        a_in_place_(!is_complex<T> && a.row_stride == 1 && is_compact(a)),
        b_in_place_(!is_complex<T> && (is_compact(b) || (b.column_stride == 1 && has_few_blocks(tile)))) {}

  Index steps() const { return steps_; }
  Index row_blocks() const { return tile_.row_blocks; }

  std::size_t panel_bytes() const {
    return b_in_place_ ? 0 : bytes_of(round_up(b_.rows, kernels_.columns) * packed_pitch<R>(deepest_));
  }

  std::size_t block_bytes() const {
    return bytes_of(round_up(tile_.rows_of(0).size(), kernels_.rows) * reals * max(deepest_, 1));
  }

  // Packs one of `pieces` parts of this step's panel of B.
  void stage(Index step, R* panel, Index piece, Index pieces) const {
    if (b_in_place_) return;
    const Interval depth = depth_of(step);
    const Interval columns = aligned_share_of(b_.rows, kernels_.columns, piece, pieces);
    kernels_.pack_b(b_.rows_in(columns).columns_in(depth),
                    panel + columns.begin * packed_pitch<R>(depth.size() * reals));
  }

  // Packs a block of A, and multiplies it by the whole panel.
  void multiply(Index step, const R* panel, Index block, R* packed) const {
    const Index height = kernels_.rows;
    const Index width = kernels_.columns;
    const Interval rows = tile_.rows_of(block);
    const HostOperand<T> a = a_.rows_in(rows).columns_in(depth_of(step));
    // The kernel reads whole vectors, so a ragged last sliver is packed in any case.
    const Index unpacked = !a_in_place_                           ? 0
                           : (a.rows & (kernels_.lanes - 1)) == 0 ? a.rows
                                                                  : a.rows / height * height;
    if (unpacked < a.rows) kernels_.pack_a(a.rows_in({unpacked, a.rows}), packed);
    const int lane_bits = __builtin_ctzll(static_cast<unsigned long long>(kernels_.lanes));

    Slivers<R> job{};
    job.depth = a.columns * reals;
    const Index b_pitch = b_in_place_ ? b_.row_stride : packed_pitch<R>(job.depth);
    job.b_step = b_in_place_ ? b_.column_stride : packs_interleaved(b_) ? width : 1;
    job.b_stride = !b_in_place_ && packs_interleaved(b_) ? 1 : b_pitch;
    if (b_in_place_) panel = reinterpret_cast<const R*>(b_.columns_in(depth_of(step)).data);

    const bool visits = visit_.call != nullptr && step == steps_ - 1;
    const bool adds = step > 0 || !tile_.empty;
    alignas(cache_line_bytes) std::byte finished[largest_block_bytes];  // written as vectors, and read as T
    Index place = rows.begin == 0 ? 0 : rows.begin * round_up(b_.rows, width);
    for (Index j = 0; j < b_.rows; j += width) {
      job.b = job.depth > 0 ? panel + j * b_pitch : panel;
      job.columns = min(width, b_.rows - j);
      job.next_b = address_of(job.b, width * b_pitch);
      for (Index i = 0; i < a.rows; i += height, place += height * width) {
        R* const sums = adds || !visits ? reinterpret_cast<R*>(tile_.sums + place) : nullptr;
        job.a = i < unpacked ? reinterpret_cast<const R*>(a.data + (job.depth > 0 ? i : 0))
                             : packed + (i - unpacked) * reals * job.depth;
        job.a_step = i < unpacked ? a.column_stride : height * reals;
        job.earlier = adds ? sums : nullptr;
        job.sums = visits ? reinterpret_cast<R*>(finished) : sums;
        kernels_.multiply[(min(height, a.rows - i) - 1) >> lane_bits](job);
        job.next_b += address_step<char>(job.depth * 16);
        if (!visits) continue;
        const Index row = tile_.place.rows.begin + rows.begin + i;
        const Index column = tile_.place.columns.begin + j;
        visit_.call(visit_.visitor, {row, row + min(height, a.rows - i)}, {column, column + job.columns},
                    reinterpret_cast<T*>(finished));
      }
    }
  }

  void run_alone() const {
    const Workspace<HostSpace> panel(panel_bytes());
    const Workspace<HostSpace> block(a_in_place_ && (a_.rows & (kernels_.lanes - 1)) == 0 ? 0
                                                                                          : block_bytes());
    for (Index step = 0; step < steps_; ++step) {
      stage(step, panel.as<R>(), 0, 1);
      for (Index b = 0; b < row_blocks(); ++b) multiply(step, panel.as<R>(), b, block.as<R>());
    }
  }

 private:
  // A register block cannot outgrow 32 registers of 64 bytes.
  static constexpr std::size_t largest_block_bytes = std::size_t{32} * 64;

  static std::size_t bytes_of(Index count) { return static_cast<std::size_t>(count) * sizeof(R); }

  static bool is_compact(const HostOperand<T>& m) {
    const Index span = (m.rows - 1) * m.row_stride + (m.columns - 1) * m.column_stride;
    return span < host_tuning::compact_bytes / Index{sizeof(T)};
  }

  static bool has_few_blocks(const HostAccumulator<T>& tile) {
    return tile.row_blocks <= host_tuning::most_b_passes;
  }

  // The steps depend on the depth alone, so the bits do not depend on the tiles or the threads.
  Interval depth_of(Index step) const { return aligned_share_of(a_.columns, 16, step, steps_); }

  const HostAccumulator<T>& tile_;
  const HostKernels<T>& kernels_;
  HostOperand<T> a_;
  HostOperand<T> b_;
  BlockVisitor<T> visit_;
  Index steps_;
  Index deepest_;
  bool a_in_place_;
  bool b_in_place_;
};

}  // namespace WEFT_NAMESPACE::detail
