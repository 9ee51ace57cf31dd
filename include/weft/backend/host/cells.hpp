// The first stage of a reduction of small values over a box, as CPUs need it: many cells at a time.
#pragma once

#include "weft/backend/cells.hpp"
#include "weft/backend/host/loops.hpp"
#include "weft/backend/host/memory.hpp"

namespace WEFT_NAMESPACE::detail {

// Gives each cell of a batch its next point, over and over, so that the inner loop runs along the grain.
template <bool Left, int Rank, class Terms, class Joiner>
[[gnu::always_inline]] inline void accumulate_batch(const AccumulateCell<Rank, Terms, Joiner>& job,
                                                    const Point<Rank>& first_cell, Index count,
                                                    typename Joiner::Value* values) {
  constexpr int grain = Box<Rank, Left>::grain;
  const BoxOrder<Rank>& order = job.order;
  for (Index c = 0; c < count; ++c) job.joiner.init(values + c);

  Point<Rank> turn{};
  for (bool more = true; more;) {
    auto* run_values = values;
    for_each_run<Left>(order.cells, first_cell, count, [&](const Point<Rank>& cell, Index length) {
      Point<Rank> point;
      Index inside = length;
      for (int d = 0; d < Rank; ++d) {
        const Index offset = order.first(d, cell[d]) + turn[d] * order.step(d);
        if (d == grain) inside = smaller(inside, order.extent[d] - offset);
        if (offset >= order.extent[d]) inside = 0;
        point[d] = job.begin[d] + offset;
      }
      const Index start = point[grain];
      for_each_in_pieces({0, inside}, [&](Index c) WEFT_DETAIL_INLINED {
        auto value = run_values[c];
        point[grain] = start + c;
        call_at(job.terms, point, std::make_index_sequence<Rank>{}, &value);
        run_values[c] = value;
      });
      run_values += length;
    });
    more = false;
    for (int d = Rank - 1; d >= 0 && !more; --d) {
      more = ++turn[d] < order.turns[d];
      if (!more) turn[d] = 0;
    }
  }
}

template <HostExecutionSpace Space, int Rank, bool Left, class Terms, class Joiner>
  requires(Joiner::small)
void launch_box(const Space& space, std::string_view label, const Box<Rank, Left>& cells,
                const AccumulateCell<Rank, Terms, Joiner>& job) {
  using Value = typename Joiner::Value;
  run_workers(space, label, cells.count() > cells.serial_limit, job,
              [&](const auto& own, int rank, int count) {
                constexpr int grain = Box<Rank, Left>::grain;
                constexpr Index batch = 8192 / sizeof(Value);
                alignas(cache_line_bytes) Uninitialized<Value, batch> storage;
                const Interval mine = share_of(cells.count(), rank, count);
                for (Index done = mine.begin; done < mine.end;) {
                  const Point<Rank> first = point_at<Left>(cells.extent, done);
                  Index size = smaller(batch, mine.end - done);
                  // A long run is a batch of its own: one stream of memory at a time suits the prefetcher.
                  if (cells.extent[grain] >= 32) size = smaller(size, cells.extent[grain] - first[grain]);
                  accumulate_batch<Left>(own, first, size, storage.data());
                  const Value* value = storage.data();
                  for_each_run<Left>(cells.extent, first, size, [&](Point<Rank> cell, Index length) {
                    for (; length > 0; --length, ++cell[grain])
                      own.cells[own.order.position_of(cell)] = *value++;
                  });
                  done += size;
                }
              });
}

}  // namespace WEFT_NAMESPACE::detail
