// A product on a CPU, from its innermost loop up to its launch: micro-kernel, steps along the depth, tile.
#pragma once

#include <optional>

#include "weft/kernels/cpu/in_place.hpp"
#include "weft/kernels/cpu/pack.hpp"
#include "weft/kernels/cpu/shared_panels.hpp"
#include "weft/kernels/cpu/tiling.hpp"
#include "weft/kernels/cpu/visitors.hpp"
#include "weft/kernels/update.hpp"

namespace WEFT_NAMESPACE::detail {

// The steps are free, so the same micro-kernel reads packed slivers and unpacked matrices.
template <class Real>
struct Slivers {
  Index depth;
  const Real* a;  // whole vectors, a_step apart along the depth
  Index a_step;
  const Real* b;  // `columns` columns, b_stride apart, whose elements are b_step apart
  Index b_step;
  Index b_stride;
  Index columns;
  const Real* earlier;  // sums to add to, or null
  Real* sums;           // a whole register tile, column after column
  Address next_b;       // what to fetch into the cache meanwhile
};

// The micro-kernel: a sliver of A times a sliver of B, summed in registers.
template <class Isa, class Real, int Vectors>
[[gnu::always_inline]] inline void multiply_slivers(const Slivers<Real>& job) {
  using V = SimdOf<Isa, Real>;
  constexpr int columns = CpuKernels::gemm_blocks<Isa>.columns;
  RegisterTile<V, Vectors, columns> tile;
  const Real* b[std::size_t{columns}];  // a missing column repeats the last
  unrolled<columns>([&](int j)
                        WEFT_DETAIL_INLINED { b[j] = job.b + min(j, job.columns - 1) * job.b_stride; });

  Address a = address_of(job.a);  // its last step may leave the matrix
  const Address a_step = address_step<Real>(job.a_step);
  const Index b_step = job.b_step;
  Index at = 0;
  const auto add_one = [&](int /*copy*/) WEFT_DETAIL_INLINED {
    tile.add_outer_product([&](int v)
                               WEFT_DETAIL_INLINED { return V::load(pointer_to<Real>(a) + v * V::size()); },
                           [&](int j) WEFT_DETAIL_INLINED { return V(b[j][at]); });
    a += a_step;
    at += b_step;
    // Hides their history, or GCC keeps a pointer for each copy and column, and spills them.
    asm("" : "+r"(a), "+r"(at));
  };

  const Real* const old = job.earlier != nullptr ? job.earlier : job.sums;
  Index done = 0;
  for (; done + 4 <= job.depth; done += 4) {
    prefetch<2>(job.next_b + address_step<char>(done * 16));
    prefetch<2>(address_of(old) + address_step<char>(done * 8));
    unrolled<4>(add_one);
  }
  for (; done < job.depth; ++done) add_one(0);

  constexpr Index height = block_height<Isa, Real>;
  if (const Real* const earlier = job.earlier)
    tile.for_each([&](int v, int j, V& sum)
                      WEFT_DETAIL_INLINED { sum += V::load(earlier + j * height + v * V::size()); });
  Real* const out = job.sums;
  tile.for_each([&](int v, int j, const V& sum)
                    WEFT_DETAIL_INLINED { sum.store(out + j * height + v * V::size()); });
}

// All that depends on the instruction set, so that the loops around it are compiled once.
template <class T, class Operand>
struct MicroKernels : RegisterShape {
  GemmBlocks blocks;
  void (*pack_a)(const CpuOperand<Operand>&, Real<T>*);
  void (*pack_b)(const CpuOperand<Operand>&, Real<T>*);
  void (*multiply[4])(const Slivers<Real<T>>&);  // for 1, 2, ... vectors of rows

  template <class Isa, int... V>
  static constexpr MicroKernels of(std::integer_sequence<int, V...> /*vectors*/) {
    return {{lanes_of<Isa, T>, block_height<Isa, T>, CpuKernels::gemm_blocks<Isa>.columns},
            CpuKernels::gemm_blocks<Isa>,
            Isa::template run<detail::pack_a<Isa, T, Operand>, const CpuOperand<Operand>&, Real<T>*>,
            Isa::template run<detail::pack_b<Isa, T, Operand>, const CpuOperand<Operand>&, Real<T>*>,
            {Isa::template run<multiply_slivers<Isa, Real<T>, V + 1>, const Slivers<Real<T>>&>...}};
  }
};

template <class T, class Operand = T>
const MicroKernels<T, Operand>& micro_kernels() {
  return *for_instruction_set<Real<T>, const MicroKernels<T, Operand>>([]<class Isa>(Isa) {
    static constexpr auto kernels = MicroKernels<T, Operand>::template of<Isa>(
        std::make_integer_sequence<int, CpuKernels::gemm_blocks<Isa>.vectors>{});
    return &kernels;
  });
}

// The sums of one tile, a register tile after another in the order in which the micro-kernel meets them.
template <class T>
struct Accumulator {
  TilePlace place;
  Index row_blocks;
  T* sums;
  bool empty;
};

// Adds a × bᵀ to an accumulator, in steps along the depth: each packs a panel of B, then multiplies it by
// blocks of A. Given a visitor, the last step hands its sums straight to that instead, so a
// shallow product never touches the accumulator's memory.
template <class T, class Operand>
class BlockedProduct {
  static constexpr Index reals = reals_in<T>;
  static constexpr bool reads_operands = !is_complex<T> && std::is_same_v<T, Operand>;  // or must pack them

 public:
  using R = Real<T>;

  BlockedProduct(const Accumulator<T>& tile, const CpuOperand<Operand>& a, const CpuOperand<Operand>& b,
                 BlockVisitor<T> visit)
      : tile_(tile),
        kernels_(micro_kernels<T, Operand>()),
        a_(a),
        b_(b),
        visit_(visit),
        steps_(max(ceil_div(a.columns * reals, kernels_.blocks.depth), 1)),
        deepest_(depth_of(0).size() * reals),
        a_unpacked_(reads_operands && a.row_stride == 1 && is_compact(a)),
        b_unpacked_(reads_operands && (is_compact(b) || (b.column_stride == 1 && has_few_blocks(tile)))) {}

  Index steps() const { return steps_; }
  Index row_blocks() const { return tile_.row_blocks; }

  std::size_t panel_bytes() const {
    return b_unpacked_ ? 0 : bytes_of(round_up(b_.rows, kernels_.columns) * packed_pitch<R>(deepest_));
  }

  std::size_t block_bytes() const {
    return bytes_of(round_up(rows_of(0).size(), kernels_.rows) * reals * max(deepest_, 1));
  }

  // Packs one of `parts` parts of this step's panel of B.
  void stage(Index step, R* panel, Index part, Index parts) const {
    if (b_unpacked_) return;
    const Interval depth = depth_of(step);
    const Interval columns = aligned_share_of(b_.rows, kernels_.columns, part, parts);
    kernels_.pack_b(b_.rows_in(columns).columns_in(depth),
                    panel + columns.begin * packed_pitch<R>(depth.size() * reals));
  }

  // Packs a block of A, and multiplies it by the whole panel.
  void multiply(Index step, const R* panel, Index block, R* packed) const {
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

    Slivers<R> job{};
    job.depth = a.columns * reals;
    const Index b_pitch = b_unpacked_ ? b_.row_stride : packed_pitch<R>(job.depth);
    job.b_step = b_unpacked_ ? b_.column_stride : packs_interleaved(b_) ? width : 1;
    job.b_stride = !b_unpacked_ && packs_interleaved(b_) ? 1 : b_pitch;
    if (b_unpacked_) panel = reinterpret_cast<const R*>(b_.columns_in(depth_of(step)).data);

    const bool visits = visit_ && step == steps_ - 1;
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
        visit_({row, row + min(height, a.rows - i)}, {column, column + job.columns},
               reinterpret_cast<T*>(finished), height);
      }
    }
  }

  void multiply_alone() const {
    const Workspace<HostSpace> panel(panel_bytes());
    const Workspace<HostSpace> block(a_unpacked_ && (a_.rows & (kernels_.lanes - 1)) == 0 ? 0
                                                                                          : block_bytes());
    for (Index step = 0; step < steps_; ++step) {
      stage(step, panel.as<R>(), 0, 1);
      for (Index b = 0; b < row_blocks(); ++b) multiply(step, panel.as<R>(), b, block.as<R>());
    }
  }

 private:
  // A register tile cannot outgrow 32 registers of 64 bytes.
  static constexpr std::size_t largest_block_bytes = std::size_t{32} * 64;

  static std::size_t bytes_of(Index count) { return static_cast<std::size_t>(count) * sizeof(R); }

  static bool is_compact(const CpuOperand<Operand>& m) {
    const Index span = (m.rows - 1) * m.row_stride + (m.columns - 1) * m.column_stride;
    return span < CpuKernels::compact_bytes / Index{sizeof(T)};
  }

  static bool has_few_blocks(const Accumulator<T>& tile) {
    return tile.row_blocks <= CpuKernels::most_b_passes;
  }

  Interval rows_of(Index block) const {
    return aligned_share_of(a_.rows, kernels_.rows, block, tile_.row_blocks);
  }

  // The steps depend on the depth alone, so the bits do not depend on the tiles or the threads.
  Interval depth_of(Index step) const { return aligned_share_of(a_.columns, 16, step, steps_); }

  const Accumulator<T>& tile_;
  const MicroKernels<T, Operand>& kernels_;
  CpuOperand<Operand> a_;
  CpuOperand<Operand> b_;
  BlockVisitor<T> visit_;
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

  CpuTile(const Space& space, std::string_view label, Index depth, const CpuTiling& tiling,
          const TilePlace& place)
      : space_(space), label_(label), depth_(depth), tiling_(tiling), place_(place) {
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

  template <class Visit>
  [[gnu::always_inline]] void for_each(const Visit& visit) {
    const BlockVisitor<T> visitor(&visit);
    if (!visit_in_place(visitor)) multiply_in_blocks(visitor);
  }

  template <class Result, class Value>
  [[gnu::always_inline]] void store(const Matrix<Result, true>& result, const Value& value) {
    for_each(Store<Result, Value>{result, value});
  }

  [[gnu::always_inline]] void store(const Update<T>& update) {
    if constexpr (may_stay_in_place) {
      job_.alpha = update.alpha;
      job_.beta = update.beta;
      job_.out = {&update.out(place_.rows.begin, place_.columns.begin), place_.rows.size(),
                  place_.columns.size(), update.out.row_stride, update.out.column_stride};
      if (is_small() && multiply_in_place<true>(job_)) {
        job_.a.columns = 0;
        return;
      }
    }
    const Update<T> own = update;
    multiply_in_blocks(BlockVisitor<T>(&own));
  }

 private:
  static constexpr bool may_stay_in_place = std::is_floating_point_v<T> && std::is_same_v<T, Operand>;

  bool is_small() const { return tiling_.in_place && empty_ && job_.a.columns <= CpuKernels::in_place_edge; }

  // A few columns at a time go through the level-1 cache. Says whether the product suits that.
  [[gnu::always_inline]] bool visit_in_place([[maybe_unused]] const BlockVisitor<T>& visit) {
    if constexpr (may_stay_in_place) {
      constexpr Index room = 24 * CpuKernels::in_place_edge;
      alignas(cache_line_bytes) T sums[std::size_t{room}];
      const Index rows = job_.a.rows;
      job_.alpha = 1;
      job_.beta = 0;
      job_.out = {sums, rows, 0, 1, rows};
      const auto multiply = is_small() ? in_place_kernel<true>(job_) : nullptr;
      if (multiply == nullptr) return false;
      for (Index j = place_.columns.begin;; job_.b.data += 24 * job_.b.column_stride) {
        const Index left = place_.columns.end - j;
        job_.b.columns = left * rows <= room ? left : 24;
        multiply(job_, {});
        visit(place_.rows, {j, j + job_.b.columns}, sums, rows);
        if (job_.b.columns == left) break;
        j += job_.b.columns;
      }
      job_.a.columns = 0;
    }
    return may_stay_in_place;
  }

  [[gnu::noinline]] void multiply_in_blocks(BlockVisitor<T> visit) {
    const auto& kernels = micro_kernels<T, Operand>();
    const Index slivers = ceil_div(place_.rows.size(), kernels.rows);
    const Index depth = max(min(depth_ * reals_in<T>, kernels.blocks.depth), kernels.blocks.depth / 2);
    Index row_blocks = ceil_div(slivers * kernels.rows * depth * Index{sizeof(T)}, kernels.blocks.a_bytes);
    if (tiling_.shared) row_blocks = round_up(row_blocks, tiling_.threads);
    if (!sums_)
      sums_.emplace(
          static_cast<std::size_t>(slivers * kernels.rows * (place_.columns.size() + kernels.columns)) *
          sizeof(T));
    if (job_.a.columns == 0) {
      job_.a = {nullptr, place_.rows.size()};
      job_.b = {nullptr, 0, place_.columns.size()};
    }
    const Accumulator<T> accumulator{place_, min(slivers, row_blocks), sums_->template as<T>(), empty_};
    const BlockedProduct<T, Operand> product(accumulator, job_.a,
                                             job_.b.transposed().template with_layout<true>(), visit);
    if (tiling_.shared) {
      multiply_with_shared_panels(space_, label_, product);
    } else {
      product.multiply_alone();
    }
    empty_ = static_cast<bool>(visit);
    job_.a.columns = 0;
  }

  const Space& space_;
  std::string_view label_;
  Index depth_;  // a hint
  const CpuTiling& tiling_;
  TilePlace place_;
  SmallProducts<Operand> job_;  // a and b are the product that is held back, unless a has no columns
  std::optional<Workspace<HostSpace>> sums_;
  bool empty_ = true;
};

template <class T, class Operand, class Space, class Body>
void CpuKernels::tiles(const Space& space, std::string_view label, const Tiles& shape, const Body& body) {
  const RegisterShape& registers = micro_kernels<T, Operand>();
  const CpuTiling tiling = choose_tiling<T>(registers, shape, space.concurrency());
  const Index count = tiling.down * tiling.across * shape.batches;
  SharedCount claimed;
  const bool side_by_side = tiling.threads > 1 && !tiling.shared && count > 1;
  run_workers(space, label, side_by_side, body,
              [=, &space, &claimed](const Body& own, int rank, int threads) {
                for (Index t = rank; t < count;
                     t = threads == 1 || count <= threads ? t + threads : threads + claimed.add_one()) {
                  CpuTile<T, Operand, Space> tile(space, label, shape.depth, tiling,
                                                  tiling.place(registers, shape, t));
                  own(tile);
                }
              });
}

// The smallest products take less time than planning a launch would.
template <class T, class Operand, class Space, class Body>
[[gnu::always_inline]] inline bool CpuKernels::one_tile(const Space& space, std::string_view label,
                                                        const Tiles& shape, const Body& body) {
  if (!is_small_product<T>(shape) || shape.rows * shape.columns * shape.depth >= least_parallel_product)
    return false;
  static constexpr CpuTiling whole{.in_place = true};
  const KernelScope scope(label, 0);
  CpuTile<T, Operand, Space> tile(space, label, shape.depth, whole, {{0, shape.rows}, {0, shape.columns}});
  body(tile);
  return true;
}

}  // namespace WEFT_NAMESPACE::detail
