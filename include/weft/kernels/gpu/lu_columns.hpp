// LU on a few columns of a panel, on a GPU: one kernel, in which each thread keeps a row in registers.
//
// Rows stay with their threads, which track where the interchanges would have put them. Each step rotates a
// row by one register, so the loop is not unrolled. The blocks exchange their best rows once for each column.
#pragma once

#include "weft/kernels/generic/interchanges.hpp"
#include "weft/kernels/generic/panel_columns.hpp"
#include "weft/kernels/gpu/exchange.hpp"

namespace WEFT_NAMESPACE::detail {

// Orders the candidates for a pivot by size, and then by place. All zeros stands for none.
struct PivotKey {
  unsigned high;
  unsigned low;
  unsigned tie;  // the place, counted down from `last_place`, and then the warp that holds the row

  static constexpr int warp_bits = 5;
  static constexpr int last_place = 1 << 24;

  template <class T>
  static WEFT_DEVICE PivotKey of(const T& element, int place, int warp) {
    const auto size = static_cast<std::uint64_t>(rank_of_size(sum_of_parts(element)));
    return {static_cast<unsigned>(size >> 32), static_cast<unsigned>(size),
            static_cast<unsigned>((last_place - place) << warp_bits | warp)};
  }

  WEFT_DEVICE int place() const { return last_place - static_cast<int>(tie >> warp_bits); }
  WEFT_DEVICE int warp() const { return static_cast<int>(tie % (1U << warp_bits)); }

  WEFT_DEVICE bool beats(const PivotKey& other) const {
    return high != other.high ? high > other.high : low != other.low ? low > other.low : tie > other.tie;
  }

  WEFT_DEVICE PivotKey best_in_warp() const {
    PivotKey best{Gpu::warp_maximum(high), 0, 0};
    best.low = Gpu::warp_maximum(high == best.high ? low : 0);
    best.tie = Gpu::warp_maximum(high == best.high && low == best.low ? tie : 0);
    return best;
  }
};

template <class T>
struct GpuLuColumns {
  static constexpr int width = FixedBlocks::leaf_columns<T>;
  static constexpr int most_threads = GpuKernels::lu_threads;
  static constexpr int most_warps = most_threads / Gpu::warp_lanes;
  static_assert(width <= Gpu::warp_lanes && most_warps <= Gpu::warp_lanes);

  struct Shared {
    alignas(16) T own_row[width];
    alignas(16) T heard_rows[most_warps][width];
    PivotKey own_keys[most_warps];
    PivotKey heard_keys[most_warps];
    int pivots[width];
  };

  struct Offer {
    T element;
    int place;  // negative if the block has no row left
  };

  LuColumns<T> job;

  static WEFT_DEVICE int lane() { return static_cast<int>(Gpu::thread_index().x % Gpu::warp_lanes); }
  static WEFT_DEVICE int warp() { return static_cast<int>(Gpu::thread_index().x / Gpu::warp_lanes); }
  static WEFT_DEVICE int warps() { return static_cast<int>(Gpu::block_size().x / Gpu::warp_lanes); }

  static WEFT_DEVICE PivotKey best_of(const PivotKey* keys) {
    return (lane() < warps() ? keys[lane()] : PivotKey{}).best_in_warp();
  }

  WEFT_DEVICE void operator()(const GpuBlock& /*block*/) const {
    Shared& shared = *static_cast<Shared*>(Gpu::dynamic_shared_memory());
    const Columns<T> a = job.panel.block({job.columns.begin, job.panel.rows}, job.columns);
    const int count = static_cast<int>(a.columns);
    int place = static_cast<int>(Gpu::block_index().x * Gpu::block_size().x + Gpu::thread_index().x);
    const bool has_row = place < a.rows;
    Gpu::await_earlier_kernels();
    T x[width];
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) x[k] = has_row && k < count ? a(place, k) : T{};

    WEFT_UNROLL_BY(1)
    for (int j = 0; j < count; ++j) {
      const PivotKey own = has_row && place >= j ? PivotKey::of(x[0], place, warp()) : PivotKey{};
      const PivotKey in_warp = own.best_in_warp();
      if (lane() == 0) shared.own_keys[warp()] = in_warp;
      Gpu::block_barrier();
      PivotKey best = best_of(shared.own_keys);
      if (warp() == best.warp()) offer(shared, x, own.tie == best.tie && own.tie != 0, best, j);
      const T* u = shared.own_row;
      if (Gpu::grid_size().x > 1) listen(shared, j);
      Gpu::block_barrier();
      if (Gpu::grid_size().x > 1) {
        best = best_of(shared.heard_keys);
        u = shared.heard_rows[best.warp()];
      }
      if (Gpu::thread_index().x == 0) shared.pivots[j] = best.place();
      place = after_swap(place, j, best.place());
      const T multiplier = place > j ? PivotDivisor<T>{u[0]}(x[0]) : T{};
      const T finished = place > j ? multiplier : x[0];
      WEFT_UNROLL
      for (int k = 1; k < width; ++k) x[k - 1] = x[k] - multiplier * u[k];
      x[width - 1] = finished;
    }

    WEFT_UNROLL
    for (int k = 0; k < width; ++k) {
      if (has_row && k + count >= width) a(place, k + count - width) = total_of(x[k]);
    }
    Gpu::block_barrier();
    if (Gpu::block_index().x == 0 && Gpu::thread_index().x < count) {
      job.pivots[job.columns.begin + Gpu::thread_index().x] =
          job.first_row + job.columns.begin + shared.pivots[Gpu::thread_index().x];
    }
    interchange_other_columns(shared.pivots, count);
  }

  WEFT_DEVICE unsigned round_of(int j) const { return job.exchange.round(job.columns.begin + j); }

  // By the warp with the block's best row. Zeros stand in for its finished columns.
  WEFT_DEVICE void offer(Shared& shared, const T (&x)[width], bool is_best, const PivotKey& best,
                         int j) const {
    if (is_best) {
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) shared.own_row[k] = x[k];
    }
    Gpu::warp_barrier();
    if (lane() >= width) return;
    const bool is_open = lane() + j < width && best.tie != 0;
    if (Gpu::grid_size().x == 1) {
      if (!is_open) shared.own_row[lane()] = T{};
      return;
    }
    exchanged<Offer, width>(job.exchange, round_of(j), Gpu::block_index().x, lane())
        .publish({is_open ? shared.own_row[lane()] : T{}, best.tie != 0 ? best.place() : -1}, round_of(j));
  }

  // Each warp keeps the best of some blocks' offers.
  WEFT_DEVICE void listen(Shared& shared, int j) const {
    PivotKey best{};
    for (unsigned block = warp(); block < Gpu::grid_size().x; block += warps()) {
      Offer heard{};
      exchanged<Offer, width>(job.exchange, round_of(j), block, lane() % width).wait_for(heard, round_of(j));
      const T first = shuffle(heard.element, 0);
      const PivotKey key = heard.place >= 0 ? PivotKey::of(first, heard.place, warp()) : PivotKey{};
      if (!key.beats(best)) continue;
      best = key;
      if (lane() < width) shared.heard_rows[warp()][lane()] = heard.element;
    }
    if (lane() == 0) shared.heard_keys[warp()] = best;
  }

  // A warp takes a few columns at a time, with a lane for each row that took a step.
  WEFT_DEVICE void interchange_other_columns(const int* pivots, int count) const {
    constexpr int together = 8;
    const Interchanges<T> others{
        job.panel.rows_in({job.columns.begin, job.panel.rows}), {}, {}, job.columns, {}};
    const int all_warps = static_cast<int>(Gpu::grid_size().x) * warps();
    int from = lane();
    int to = lane();
    for (int k = 0; k < count; ++k) {
      from = after_swap(from, count - 1 - k, pivots[count - 1 - k]);
      to = after_swap(to, k, pivots[k]);
    }
    const Index own_first = Gpu::block_index().x * warps() + warp();
    for (Index first = own_first; first < others.columns(); first += together * all_warps) {
      T fetched[together];
      T old[together];
      const auto for_each_column = [&](const auto& visit) {
        WEFT_UNROLL
        for (int c = 0; c < together; ++c) {
          if (lane() < count && first + c * all_warps < others.columns())
            visit(c, &others.a(0, others.column(first + c * all_warps)));
        }
      };
      for_each_column([&](int c, const T* column) {
        fetched[c] = column[from];
        old[c] = column[lane()];
      });
      Gpu::warp_barrier();
      for_each_column([&](int c, T* column) {
        column[lane()] = fetched[c];
        if (to >= count) column[to] = old[c];
      });
    }
  }
};

template <class Space, class Job>
void GpuKernels::lu_columns(const Space& space, std::string_view label, const Job& job) {
  using Kernel = GpuLuColumns<typename Job::value_type>;
  const Index rows = job.panel.rows - job.columns.begin;
  const Index blocks = ceil_div(rows, Kernel::most_threads);
  if (blocks > most_resident_blocks()) return GenericKernels::lu_columns(space, label, job);
  const Index threads = blocks > 1 ? Kernel::most_threads : round_up(rows, Gpu::warp_lanes);
  launch_resident_blocks<Kernel::most_threads>(
      space, label, {blocks, dim3_of(threads), sizeof(typename Kernel::Shared)}, Kernel{job});
}

}  // namespace WEFT_NAMESPACE::detail
