// A product on a CPU, from its steps along the depth up to its launch.
#pragma once

#include <optional>

#include "weft/kernels/cpu/micro_kernel.hpp"
#include "weft/kernels/cpu/shared_panels.hpp"
#include "weft/kernels/cpu/unpacked_product.hpp"
#include "weft/kernels/cpu/visitors.hpp"
#include "weft/kernels/update.hpp"

namespace WEFT_NAMESPACE::detail {

// The sums of one tile, a register tile after another in the order in which the micro-kernel meets them.
template <class T>
struct Accumulator {
  TilePlace place;
  Index row_blocks;
  T* sums;
  bool empty;
  Real<T> factor;   // by which the sums have yet to be multiplied
  Real<T>* chains;  // in the fixed order, laid out likewise, with room for a Chain<T> for each sum
};

// Adds a × bᵀ to an accumulator, in steps along the depth: each packs a panel of B, then multiplies it by
// blocks of A. Given a visitor, the last step hands its sums straight to that instead, so a
// shallow product never touches the accumulator's memory.
template <class T, class Operand>
class BlockedProduct {
 public:
  using value_type = T;

  BlockedProduct(const Accumulator<T>& tile, const CpuOperand<Operand>& a, const CpuOperand<Operand>& b,
                 BlockVisitor<T> visit)
      : tile_(tile),
        kernels_(micro_kernels<T, Operand>()),
        a_(a),
        b_(b),
        visit_(visit),
        chain_steps_(has_fixed_order<T> ? steps_for(product_segment) : 1),
        steps_(max(has_fixed_order<T>
                       ? a.columns / product_segment * chain_steps_ + steps_for(a.columns % product_segment)
                       : steps_for(a.columns),
                   1)),
        deepest_(has_fixed_order<T> ? min(a.columns, kernels_.blocks.depth) : depth_of(0).size()),
        a_unpacked_(is_readable(a) && a.row_stride == 1 && is_compact(a)),
        b_unpacked_(is_readable(b) && (is_compact(b) || (b.column_stride == 1 && has_few_blocks(tile)))) {}

  Index steps() const { return steps_; }
  Index row_blocks() const { return tile_.row_blocks; }

  std::size_t panel_bytes() const {
    return b_unpacked_ ? 0 : bytes_of(round_up(b_.rows, kernels_.columns) * packed_pitch<T>(deepest_));
  }

  std::size_t block_bytes() const {
    return bytes_of(round_up(rows_of(0).size(), kernels_.rows) * max(deepest_, 1));
  }

  // Packs one of `parts` parts of this step's panel of B.
  void stage(Index step, T* panel, Index part, Index parts) const {
    if (b_unpacked_) return;
    const Interval depth = depth_of(step);
    const Interval columns = aligned_share_of(b_.rows, kernels_.columns, part, parts);
    kernels_.pack_b(b_.rows_in(columns).columns_in(depth),
                    panel + columns.begin * packed_pitch<T>(depth.size()));
  }

  // Packs a block of A, and multiplies it by the whole panel.
  void multiply(Index step, const T* panel, Index block, T* packed) const {
    const Index height = kernels_.rows;
    const Index width = kernels_.columns;
    const Interval rows = rows_of(block);
    const CpuOperand<Operand> a = a_.rows_in(rows).columns_in(depth_of(step));
    // The kernel reads whole vectors, so a ragged last sliver is packed in any case.
    const Index unpacked = !a_unpacked_                           ? 0
                           : (a.rows & (kernels_.lanes - 1)) == 0 ? a.rows
                                                                  : a.rows / height * height;
    if (unpacked < a.rows) kernels_.pack_a(a.rows_in({unpacked, a.rows}), packed);
    const int lane_bits = __builtin_ctzll(static_cast<unsigned long long>(kernels_.lanes));

    Slivers<T> job{.depth = a.columns, .b_step = b_.column_stride, .b_stride = b_.row_stride};
    const Index b_pitch = b_unpacked_ ? b_.row_stride : packed_pitch<T>(job.depth);
    if (b_unpacked_) {
      panel = reinterpret_cast<const T*>(b_.columns_in(depth_of(step)).data);
    } else {
      job.expect_packed(b_, width);
    }

    const bool ends_chain = step == steps_ - 1 || (step + 1) % chain_steps_ == 0;
    const bool visits = visit_ && step == steps_ - 1;
    const bool adds = ends_chain && (step >= chain_steps_ || !tile_.empty);
    job.resumes = step % chain_steps_ > 0;
    job.factor = step < chain_steps_ ? tile_.factor : 1;
    alignas(cache_line_bytes) std::byte finished[largest_block_bytes];  // written as vectors, and read as T
    Index place = rows.begin == 0 ? 0 : rows.begin * round_up(b_.rows, width);
    for (Index j = 0; j < b_.rows; j += width) {
      job.b = job.depth > 0 ? panel + j * b_pitch : panel;
      job.columns = min(width, b_.rows - j);
      job.next_b = address_of(job.b, width * b_pitch);
      for (Index i = 0; i < a.rows; i += height, place += height * width) {
        job.a = i < unpacked ? reinterpret_cast<const T*>(a.data + (job.depth > 0 ? i : 0))
                             : packed + (i - unpacked) * job.depth;
        job.a_step = i < unpacked ? a.column_stride : height;
        job.earlier = adds ? tile_.sums + place : nullptr;
        job.sums = visits ? reinterpret_cast<T*>(finished) : ends_chain ? tile_.sums + place : nullptr;
        if (tile_.chains != nullptr) job.chains = tile_.chains + place * chain_reals<T>;
        const Index row = tile_.place.rows.begin + rows.begin + i;
        const Index column = tile_.place.columns.begin + j;
        const Interval own_rows{row, row + min(height, a.rows - i)};
        if (visits) visit_.expect(own_rows, {column, column + job.columns});
        kernels_.multiply[(own_rows.size() - 1) >> lane_bits](job);
        job.next_b += address_step<char>(job.depth * 16);
        if (visits) visit_(own_rows, {column, column + job.columns}, job.sums, height);
      }
    }
  }

  void multiply_alone() const {
    const Workspace<HostSpace> panel(panel_bytes());
    const Workspace<HostSpace> block(a_unpacked_ && (a_.rows & (kernels_.lanes - 1)) == 0 ? 0
                                                                                          : block_bytes());
    for (Index step = 0; step < steps_; ++step) {
      stage(step, panel.as<T>(), 0, 1);
      for (Index b = 0; b < row_blocks(); ++b) multiply(step, panel.as<T>(), b, block.as<T>());
    }
  }

 private:
  // A register tile cannot outgrow 32 registers of 64 bytes.
  static constexpr std::size_t largest_block_bytes = std::size_t{32} * 64;

  static std::size_t bytes_of(Index count) { return static_cast<std::size_t>(count) * sizeof(T); }

  static bool is_readable(const CpuOperand<Operand>& m) {
    return std::is_same_v<T, Operand> && !(is_complex<T> && m.conjugated);
  }

  static bool has_few_blocks(const Accumulator<T>& tile) {
    return tile.row_blocks <= CpuKernels::most_b_passes;
  }

  Index steps_for(Index depth) const { return ceil_div(depth, kernels_.blocks.depth); }

  Interval rows_of(Index block) const {
    return aligned_share_of(a_.rows, kernels_.rows, block, tile_.row_blocks);
  }

  // The steps depend on the depth alone, so the bits do not depend on the tiles or the threads.
  Interval depth_of(Index step) const {
    if constexpr (has_fixed_order<T>) {
      const Index first = step / chain_steps_ * product_segment;
      const Index length = min(product_segment, a_.columns - first);
      const Interval own = aligned_share_of(length, 16, step % chain_steps_, max(steps_for(length), 1));
      return {first + own.begin, first + own.end};
    } else {
      return aligned_share_of(a_.columns, 16, step, steps_);
    }
  }

  const Accumulator<T>& tile_;
  const MicroKernels<T, Operand>& kernels_;
  CpuOperand<Operand> a_;
  CpuOperand<Operand> b_;
  BlockVisitor<T> visit_;
  Index chain_steps_;
  Index steps_;
  Index deepest_;
  bool a_unpacked_;
  bool b_unpacked_;
};

// A product is held back until the next call, so that the last one can be visited as it is computed.
template <class T, class Operand, class Space>
class CpuTile {
 public:
  using memory_space = HostSpace;
  static constexpr bool runs_on_cpu = true;

  CpuTile(const Space& space, std::string_view label, const Tiles& shape, const CpuTiling& tiling,
          const TilePlace& place)
      : space_(space), label_(label), shape_(shape), tiling_(tiling), place_(place) {
    job_.alpha = job_.beta = {};
  }

  WEFT_FUNCTION const TilePlace& place() const { return place_; }

  template <bool ALeft, bool BLeft>
  [[gnu::always_inline]] void add_product(const Matrix<const Operand, ALeft>& a,
                                          const Matrix<const Operand, BLeft>& b) {
    if (job_.a.columns > 0) multiply_in_blocks({});
    job_.a = a.template with_layout<true>();
    job_.b = b.transposed().template with_layout<true>();
  }

  void scale(Real<T> factor) {
    if (job_.a.columns > 0) multiply_in_blocks({});
    factor_ *= factor;
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each(const Visit& visit) {
    const BlockVisitor<T> visitor(&visit);
    if (!visit_in_place(visitor)) multiply_in_blocks(visitor);
  }

  template <class Result, class Value>
  [[gnu::always_inline]] void store(const Matrix<Result, true>& result, const Value& value) {
    for_each(Store<Result, Value>{result, value});
  }

  template <class Result>
  [[gnu::always_inline]] void store(const Update<T, Result>& update) {
    if constexpr (may_stay_unpacked && std::is_same_v<Result, T>) {
      job_.alpha = update.alpha;
      job_.beta = update.beta;
      job_.out = update.out.block(place_.rows, place_.columns);
      if (has_lone_product()) {
        if (const UnpackedProduct<T> product(job_, shape_.rows, shape_.columns); product.beats_packing()) {
          product.multiply(job_);
          job_.a.columns = 0;
          return;
        }
      }
    }
    const Update<T, Result> own = update;
    if constexpr (std::is_same_v<Result, T>) {
      if (own.reads_out) return multiply_in_blocks(BlockVisitor<T>(&own, own.out));
    }
    multiply_in_blocks(BlockVisitor<T>(&own));
  }

 private:
  static constexpr bool may_stay_unpacked = std::is_floating_point_v<T> && std::is_same_v<T, Operand>;

  bool has_lone_product() const { return tiling_.unpacked && empty_ && job_.a.columns > 0; }

  // A few columns at a time go through the level-1 cache. Says whether the product suits that.
  [[gnu::always_inline]] bool visit_in_place([[maybe_unused]] const BlockVisitor<T>& visit) {
    if constexpr (may_stay_unpacked) {
      if (!has_lone_product() || shape_.rows > CpuKernels::in_place_edge) return false;
      constexpr Index room = 24 * CpuKernels::in_place_edge;
      alignas(cache_line_bytes) T sums[std::size_t{room}];
      const Index rows = job_.a.rows;
      job_.alpha = 1;
      job_.beta = 0;
      job_.out = {sums, rows, 0, 1, CpuKernels::in_place_edge};
      const UnpackedProduct<T> product(job_, shape_.rows, shape_.columns);
      if (!product.beats_packing()) return false;
      job_.out.column_stride = rows;
      for (Index j = place_.columns.begin;; job_.b.data += 24 * job_.b.column_stride) {
        const Index left = place_.columns.end - j;
        job_.b.columns = job_.out.columns = left * rows <= room ? left : 24;
        product.multiply(job_);
        visit(place_.rows, {j, j + job_.b.columns}, sums, rows);
        if (job_.b.columns == left) break;
        j += job_.b.columns;
      }
      job_.a.columns = 0;
    }
    return may_stay_unpacked;
  }

  [[gnu::noinline]] void multiply_in_blocks(BlockVisitor<T> visit) {
    const auto& kernels = micro_kernels<T, Operand>();
    const Index slivers = ceil_div(place_.rows.size(), kernels.rows);
    const Index depth = max(min(shape_.depth, kernels.blocks.depth), kernels.blocks.depth / 2);
    Index row_blocks = ceil_div(slivers * kernels.rows * depth * Index{sizeof(T)}, kernels.blocks.a_bytes);
    if (tiling_.shared) row_blocks = round_up(row_blocks, tiling_.threads);
    const auto count =
        static_cast<std::size_t>(slivers * kernels.rows * (place_.columns.size() + kernels.columns));
    if (!sums_) sums_.emplace(count * sizeof(T));
    std::optional<Workspace<HostSpace>> chains;
    if (has_fixed_order<T> && job_.a.columns > kernels.blocks.depth) chains.emplace(count * sizeof(Chain<T>));
    if (job_.a.columns == 0) {
      job_.a = {nullptr, place_.rows.size()};
      job_.b = {nullptr, 0, place_.columns.size()};
    }
    const Accumulator<T> accumulator{place_,
                                     min(slivers, row_blocks),
                                     sums_->template as<T>(),
                                     empty_,
                                     factor_,
                                     chains ? chains->template as<Real<T>>() : nullptr};
    const BlockedProduct<T, Operand> product(accumulator, job_.a,
                                             job_.b.transposed().template with_layout<true>(), visit);
    if (tiling_.shared) {
      multiply_with_shared_panels(space_, label_, product);
    } else {
      product.multiply_alone();
    }
    empty_ = static_cast<bool>(visit);
    factor_ = 1;
    job_.a.columns = 0;
  }

  const Space& space_;
  std::string_view label_;
  const Tiles& shape_;
  const CpuTiling& tiling_;
  TilePlace place_;
  SmallProducts<Operand> job_;  // a and b are the product that is held back, unless a has no columns
  std::optional<Workspace<HostSpace>> sums_;
  bool empty_ = true;
  Real<T> factor_ = 1;
};

template <class T, class Operand, class Space, class Body>
void CpuKernels::tiles(const Space& space, std::string_view label, const Tiles& shape, const Body& body) {
  const RegisterShape& registers = micro_kernels<T, Operand>();
  const CpuTiling tiling = choose_tiling<T>(registers, shape, space.concurrency());
  const Index count = tiling.down * tiling.across * shape.batches;
  SharedCount claimed;
  const bool side_by_side = tiling.threads > 1 && !tiling.shared && count > 1;
  run_workers(
      space, label, side_by_side, body, [=, &space, &claimed](const Body& own, int rank, int threads) {
        for (Index t = rank; t < count;
             t = threads == 1 || count <= threads ? t + threads : threads + claimed.add_one()) {
          CpuTile<T, Operand, Space> tile(space, label, shape, tiling, tiling.place(registers, shape, t));
          own(tile);
        }
      });
}

// The smallest products take less time than planning a launch would.
template <class T, class Operand, class Space, class Body>
[[gnu::always_inline]] inline bool CpuKernels::one_tile(const Space& space, std::string_view label,
                                                        const Tiles& shape, const Body& body) {
  if (shape.batches > 1 || shape.depth > product_segment || !may_skip_packing<T>(shape) ||
      is_worth_sharing<T>(shape))
    return false;
  static constexpr CpuTiling whole{.unpacked = true};
  const KernelScope scope(label, 0);
  CpuTile<T, Operand, Space> tile(space, label, shape, whole, {{0, shape.rows}, {0, shape.columns}});
  body(tile);
  return true;
}

}  // namespace WEFT_NAMESPACE::detail
