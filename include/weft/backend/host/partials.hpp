// The first stage of a reduction of small values over a box, as CPUs need it: many partial results at a time.
#pragma once

#include "weft/backend/host/loops.hpp"
#include "weft/backend/host/memory.hpp"
#include "weft/backend/partials.hpp"

WEFT_DETAIL_FIXED_LOOPS_BEGIN
namespace WEFT_NAMESPACE::detail {

// With eight, a kernel that reads two arrays has too many streams of memory, and loses a twentieth.
inline constexpr Index turns_together = 4;

// Gives `count` neighbouring partial results one term each, from `point` on along the contiguous dimension.
// With several `Turns` of the last dimension, `step` apart, a partial result takes a term from each and is
// stored once for all.
template <bool Left, Index Turns = 1, std::size_t Rank, class Terms, class Value>
[[gnu::always_inline]] inline void add_points(const Terms& terms, const Array<Index, Rank>& point,
                                              Index count, Value* values, Index step = 0) {
  using Counter = CounterOf<Terms>;
  constexpr int contiguous = Box<Rank, Left>::contiguous;
  for_each_in_pieces<Value, Counter, Turns == 1 ? reduction_vector_bytes : cache_line_bytes>(
      {0, count}, point[contiguous], [&](Index c, Index i) WEFT_DETAIL_INLINED {
        Value value = values[c];
        Array<Index, Rank> own = point;
        for (Index turn = 0; turn < Turns; ++turn) {
          own[Rank - 1] = index_after<Counter>(point[Rank - 1], turn * step);
          own[contiguous] = i;
          call_at(terms, own, std::make_index_sequence<Rank>{}, &value);
        }
        values[c] = value;
      });
}

// The same for each whole turn of a row that wraps around the fewest partial results, which then stay in
// registers. Moves `point` on to the row's last turn.
template <std::size_t Rank, class Terms, class Value>
[[gnu::always_inline]] inline void add_whole_turns(const Terms& terms, Array<Index, Rank>& point, Index end,
                                                   Value* values) {
  Value held[least_wrapped_partials];
  for (Index c = 0; c < least_wrapped_partials; ++c) held[c] = values[c];
  for (; least_wrapped_partials < end - point[Rank - 1]; point[Rank - 1] += least_wrapped_partials) {
    Array<Index, Rank> own = point;
    for (Index c = 0; c < least_wrapped_partials; ++c) {
      own[Rank - 1] = index_after<CounterOf<Terms>>(point[Rank - 1], c);
      call_at(terms, own, std::make_index_sequence<Rank>{}, held + c);
    }
  }
  for (Index c = 0; c < least_wrapped_partials; ++c) values[c] = held[c];
}

// Gives each partial result of one run along the contiguous dimension its points of one turn along the first
// dimension.
template <bool Left, int Rank, class Terms, class Reducer>
[[gnu::always_inline]] inline void accumulate_run(const AccumulatePartial<Rank, Terms, Reducer>& job,
                                                  const Point<Rank>& first_partial, Index count, Index turn,
                                                  typename Reducer::Value* values) {
  constexpr int contiguous = Box<Rank, Left>::contiguous;
  const BoxOrder<Rank>& order = job.order;
  Point<Rank> first;
  Point<Rank> end;
  for (int d = 0; d < Rank; ++d) {
    const Index offset = order.first(d, first_partial[d]) + (d == 0 ? turn * order.step(d) : 0);
    if (offset >= order.extent[d]) return;
    first[d] = job.begin[d] + offset;
    end[d] = first[d] + min(order.extent[d] - offset, (d == 0 ? 1 : order.turns[d]) * order.step(d));
  }
  Point<Rank> point = first;
  for (bool more = true; more;) {
    constexpr int last = Rank - 1;
    if constexpr (!Left) {
      if (count == least_wrapped_partials && order.step(contiguous) == count)
        add_whole_turns(job.terms, point, end[contiguous], values);
    }
    const Index inside = min(count, end[contiguous] - point[contiguous]);
    const Index further = (turns_together - 1) * order.step(last);
    if (contiguous != last && further < end[last] - point[last]) {
      add_points<Left, turns_together>(job.terms, point, inside, values, order.step(last));
      point[last] += further;
    } else {
      add_points<Left>(job.terms, point, inside, values);
    }
    more = false;
    for (int d = Rank - 1; d >= 0 && !more; --d) {
      more = order.step(d) < end[d] - point[d];
      point[d] = more ? point[d] + order.step(d) : first[d];
    }
  }
}

// Long runs go one after another, so that a thread reads one long stream of memory for each such turn.
template <bool Left, int Rank, class Terms, class Reducer>
[[gnu::always_inline]] inline void accumulate_long_runs(const AccumulatePartial<Rank, Terms, Reducer>& job,
                                                        const Point<Rank>& first_partial, Index count,
                                                        typename Reducer::Value* values) {
  for (Index turn = 0; turn < job.order.turns[0]; ++turn) {
    auto* run_values = values;
    for_each_run<Left>(job.order.partials, first_partial, count,
                       [&](const Point<Rank>& partial, Index length) WEFT_DETAIL_INLINED {
                         accumulate_run<Left>(job, partial, length, turn, run_values);
                         run_values += length;
                       });
  }
}

// Gives one term each to the partial results of `runs` short runs that follow one another along the next
// dimension.
template <bool Left, int Rank, class Terms, class Reducer>
[[gnu::always_inline]] inline void add_sheet(const AccumulatePartial<Rank, Terms, Reducer>& job,
                                             const Point<Rank>& first_partial, const Point<Rank>& turn,
                                             Index runs, typename Reducer::Value* values) {
  constexpr int contiguous = Box<Rank, Left>::contiguous;
  constexpr int next = Box<Rank, Left>::dimension(1);
  const BoxOrder<Rank>& order = job.order;
  Point<Rank> point;
  for (int d = 0; d < Rank; ++d) {
    const Index offset = order.first(d, first_partial[d]) + turn[d] * order.step(d);
    if (offset >= order.extent[d]) return;
    if (d == next) runs = min(runs, ceil_div(order.extent[d] - offset, order.first(d, 1)));
    point[d] = job.begin[d] + offset;
  }
  const Index length = order.extent[contiguous];
  const Index first = point[next];
  for (Index run = 0; run < runs; ++run) {
    point[next] = first + run * order.first(next, 1);
    add_points<Left>(job.terms, point, length, values + run * length);
  }
}

// Short runs never wrap, and take all their turns together. `count` is a number of whole runs.
template <bool Left, int Rank, class Terms, class Reducer>
[[gnu::always_inline]] inline void accumulate_short_runs(const AccumulatePartial<Rank, Terms, Reducer>& job,
                                                         const Point<Rank>& first_partial, Index count,
                                                         typename Reducer::Value* values) {
  const BoxOrder<Rank>& order = job.order;
  Point<Rank> turn{};
  for (bool more = true; more;) {
    auto* sheet_values = values;
    for_each_run<Left, 1>(order.partials, first_partial, count,
                          [&](const Point<Rank>& partial, Index runs) WEFT_DETAIL_INLINED {
                            add_sheet<Left>(job, partial, turn, runs, sheet_values);
                            sheet_values += runs * order.partials[Box<Rank, Left>::contiguous];
                          });
    more = false;
    for (int d = Rank - 1; d >= 0 && !more; --d) {
      more = ++turn[d] < order.turns[d];
      if (!more) turn[d] = 0;
    }
  }
}

template <HostExecutionSpace Space, int Rank, bool Left, class Terms, class Reducer>
  requires(Reducer::small)
void launch_box(const Space& space, std::string_view label, const Box<Rank, Left>& partials,
                const AccumulatePartial<Rank, Terms, Reducer>& job) {
  using Value = typename Reducer::Value;
  run_workers<ReductionTask>(
      space, label, partials.count() > partials.serial_limit, job,
      [partials](const auto& own, int rank, int count) WEFT_DETAIL_INLINED {
        constexpr int contiguous = Box<Rank, Left>::contiguous;
        constexpr Index batch = 65536 / sizeof(Value);
        alignas(cache_line_bytes) Uninitialized<Value, batch> storage;
        // Threads take short runs whole, if there are enough to keep them all busy.
        const bool short_runs = Rank > 1 && partials.extent[contiguous] < least_wrapped_partials &&
                                partials.count() >= 16 * partials.extent[contiguous] * count;
        const Interval mine =
            piece_of(partials.count(), short_runs ? partials.extent[contiguous] : 1, rank, count);
        for (Index done = mine.begin; done < mine.end;) {
          const Point<Rank> first = point_at<Left>(partials.extent, done);
          Index size = min(batch, mine.end - done);
          const Index cut_off = (first[contiguous] + size) % partials.extent[contiguous];
          if (cut_off < size) size -= cut_off;  // so that the batch ends with a whole run
          for (Index c = 0; c < size; ++c) own.reducer.init(storage.data() + c);
          if (!short_runs) {
            accumulate_long_runs<Left>(own, first, size, storage.data());
          } else if constexpr (Rank > 1) {
            accumulate_short_runs<Left>(own, first, size / partials.extent[contiguous], storage.data());
          }
          const Value* value = storage.data();
          for_each_run<Left>(partials.extent, first, size, [&](Point<Rank> partial, Index length) {
            for (; length > 0; --length, ++partial[contiguous])
              own.partials[own.order.position_of(partial)] = *value++;
          });
          done += size;
        }
      });
}

}  // namespace WEFT_NAMESPACE::detail
WEFT_DETAIL_FIXED_LOOPS_END
