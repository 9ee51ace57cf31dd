// A tile on a CPU, and how a result is cut into tiles there.
#pragma once

#include "weft/tile/host/team.hpp"

namespace WEFT_NAMESPACE::detail {

// A copy where that is cheap: the compiler then knows that no store changes it.
template <class Function>
using Held = std::conditional_t<std::is_trivially_copyable_v<Function> && sizeof(Function) <= 256, Function,
                                const Function&>;

template <class T, class Value>
struct Store {
  Matrix<T, true> result;
  Held<Value> value;

  [[gnu::always_inline]] void operator()(Index i, Index j, T sum) const { result(i, j) = value(i, j, sum); }
};

// Compiled for each instruction set, so that the visitor vectorises as widely as the kernel.
template <class Isa, class T, class Visit>
[[gnu::always_inline]] inline void visit_block(const void* shared, Interval rows, Interval columns,
                                               const T* __restrict sums) {
  Held<Visit> visit = *static_cast<const Visit*>(shared);
  for (Index j = columns.begin; j < columns.end; ++j, sums += block_height<Isa, T>) {
    for (Index r = 0; r < rows.size(); ++r) visit(rows.begin + r, j, sums[r]);
  }
}

// A product is held back until the next call, so that the last one can be visited as it is computed.
template <class T, class Space>
class HostTile {
 public:
  using memory_space = HostSpace;
  static constexpr bool on_host = true;

  HostTile(const Space& space, std::string_view label, bool as_team, const HostAccumulator<T>& accumulator)
      : space_(space), label_(label), as_team_(as_team), accumulator_(accumulator) {}

  WEFT_FUNCTION const TilePlace& place() const { return accumulator_.place; }

  template <bool ALeft, bool BLeft>
  void add_product(const Matrix<const T, ALeft>& a, const Matrix<const T, BLeft>& b) {
    if (a_.columns > 0) run({});
    a_ = a.template with_layout<true>();
    b_ = b.template with_layout<true>();
  }

  template <class Visit>
  void for_each(const Visit& visit) {
    const auto call = for_instruction_set<Real<T>, VisitBlock<T>>([]<class Isa>(Isa) {
      return &Isa::template run<visit_block<Isa, T, Visit>, const void*, Interval, Interval, const T*>;
    });
    run({call, &visit});
  }

  template <bool Left, class Value>
  void store(const Matrix<T, Left>& result, const Value& value) {
    for_each(Store<T, Value>{result.template with_layout<true>(), value});
  }

 private:
  void run(BlockVisitor<T> visit) {
    if (a_.columns == 0) {
      a_ = {nullptr, place().rows.size()};
      b_ = {nullptr, place().columns.size()};
    }
    const HostProduct<T> product(accumulator_, a_, b_, visit);
    if (as_team_) {
      run_as_team(space_, label_, product);
    } else {
      product.run_alone();
    }
    accumulator_.empty = visit.call != nullptr;
    a_.columns = 0;
  }

  Space space_;
  std::string_view label_;
  bool as_team_;
  HostAccumulator<T> accumulator_;
  HostOperand<T> a_;
  HostOperand<T> b_;
};

struct HostTiling {
  Index down = 1;  // tiles along each side of a result
  Index across = 1;
  Index threads = 1;
  bool as_team = false;
};

// Large results go to one team of all threads, a large tile at a time, so that little is packed twice.
// Otherwise each thread has tiles of its own, as square as can be.
template <class T>
HostTiling choose_tiling(const HostKernels<T>& kernels, const Tiles& tiles, Index threads) {
  const double work = static_cast<double>(tiles.rows * tiles.columns * tiles.batches) *
                      static_cast<double>(tiles.depth + 8) * reals_in<T> * reals_in<T>;
  HostTiling tiling;
  tiling.threads = work < host_tuning::least_parallel_product ? 1 : threads;
  tiling.as_team = tiling.threads > 1 && tiles.batches < threads && tiles.columns >= 512 &&
                   tiles.depth >= 128 && tiles.rows >= max(512, 2 * kernels.rows * threads);
  const Index edge =
      tiling.as_team || threads == 1 ? host_tuning::team_tile_edge : host_tuning::solo_tile_edge;
  tiling.down = ceil_div(tiles.rows, edge);
  tiling.across = ceil_div(tiles.columns, edge * 8 / max(sizeof(T), 8));
  if (tiling.as_team || tiling.threads == 1) return tiling;
  // Until the threads have equal numbers of tiles, or plenty, cut the longer side.
  const auto count = [&] { return tiling.down * tiling.across * tiles.batches; };
  while (count() % tiling.threads != 0 && count() < 6 * tiling.threads) {
    const bool can_cut_rows = tiling.down < ceil_div(tiles.rows, kernels.rows);
    const bool can_cut_columns = tiling.across < ceil_div(tiles.columns, kernels.columns);
    if (!can_cut_rows && !can_cut_columns) break;
    // Threads that share rows each pack them, so a square is cut across its rows if it has enough of them.
    const Index excess = tiles.rows * tiling.across - tiles.columns * tiling.down;
    const bool taller = excess > 0 || (excess == 0 && tiles.rows >= 4 * kernels.rows * tiling.down);
    ++(can_cut_rows && (taller || !can_cut_columns) ? tiling.down : tiling.across);
  }
  return tiling;
}

template <class T, HostExecutionSpace Space, class Body>
void launch_tiles(const Space& space, std::string_view label, const Tiles& tiles, const Body& body) {
  const HostKernels<T>& kernels = host_kernels<T>();
  const HostTiling tiling = choose_tiling(kernels, tiles, space.concurrency());
  const Index count = tiling.down * tiling.across * tiles.batches;
  const Index depth = max(min(tiles.depth * reals_in<T>, kernels.blocks.depth), kernels.blocks.depth / 2);

  SharedCount claimed;
  const bool side_by_side = tiling.threads > 1 && !tiling.as_team && count > 1;
  run_workers(space, label, side_by_side, body, [&](const Body& own, int rank, int threads) {
    for (Index t = rank; t < count; t = threads == 1 ? t + 1 : threads + claimed.add_one()) {
      TilePlace place{{0, tiles.rows}, {0, tiles.columns}, t};
      if (count > tiles.batches) {
        place = {
            aligned_share_of(tiles.rows, kernels.lanes, t % tiling.down, tiling.down),
            aligned_share_of(tiles.columns, kernels.columns, t / tiling.down % tiling.across, tiling.across),
            t / (tiling.down * tiling.across)};
      }
      const Index slivers = ceil_div(place.rows.size(), kernels.rows);
      Index row_blocks = ceil_div(slivers * kernels.rows * depth * Index{sizeof(T)}, kernels.blocks.a_bytes);
      if (tiling.as_team) row_blocks = round_up(row_blocks, tiling.threads);
      const Workspace<HostSpace> sums(
          static_cast<std::size_t>(slivers * kernels.rows * (place.columns.size() + kernels.columns)) *
          sizeof(T));
      HostTile<T, Space> tile(space, label, tiling.as_team,
                              {kernels, place, min(slivers, row_blocks), sums.as<T>()});
      own(tile);
    }
  });
}

// Into how many parts to cut the depth of a product whose result alone has too little work for many threads.
// It ignores the thread count, so that the bits do too.
template <HostExecutionSpace Space>
Index gemm_split_k(const Space& /*space*/, const Tiles& tiles) {
  if (tiles.rows * tiles.columns > host_tuning::small_result) return 1;
  return min(ceil_power_of_two(tiles.depth / (2 * host_tuning::least_part_depth)), host_tuning::most_parts);
}

}  // namespace WEFT_NAMESPACE::detail
