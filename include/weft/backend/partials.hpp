// The first stages of reductions, in their generic forms.
#pragma once

#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

// For large values over a range: one iteration per accumulator.
template <class Terms, class Reducer>
struct AccumulateGroup {
  Index begin;
  RangeOrder order;
  Terms terms;
  Reducer reducer;
  typename Reducer::Value* accumulators;

  WEFT_FUNCTION void operator()(Index accumulator) const {
    auto* const value = accumulators + accumulator * reducer.width();
    reducer.init(value);
    const Interval span = order.terms_of(accumulator);
    for (Index i = span.begin; i < span.end; ++i) terms(value, begin + i);
  }
};

// For a box: one iteration per partial result.
template <int Rank, class Terms, class Reducer>
struct AccumulatePartial {
  using Value = typename Reducer::Value;

  Point<Rank> begin;
  BoxOrder<Rank> order;
  Terms terms;
  Reducer reducer;
  Value* partials;

  template <class... I>
  WEFT_FUNCTION void operator()(I... indices) const {
    const Point<Rank> partial{indices...};
    Value* const home = partials + order.position_of(partial) * reducer.width();
    if constexpr (Reducer::small) {
      Value value;
      accumulate(partial, &value);
      *home = value;
    } else {
      accumulate(partial, home);
    }
  }

  // One flat loop, not a nest, so that unrolling keeps several loads in flight whichever dimension is long.
  // Its counters have 32 bits: with 64, their arithmetic cost a GPU a tenth of its speed.
  WEFT_FORCE_INLINE void accumulate(const Point<Rank>& partial, Value* value) const {
    Point<Rank> first;
    unsigned last_pass[std::size_t{Rank}];
    Index count = 1;
    WEFT_UNROLL
    for (int d = 0; d < Rank; ++d) {
      const Index offset = order.first(d, partial[d]);
      const Index passes = min(order.passes[d], ceil_div(order.extent[d] - offset, order.step(d)));
      first[d] = begin[d] + offset;
      last_pass[d] = static_cast<unsigned>(passes - 1);
      count *= passes;
    }
    reducer.init(value);
    unsigned pass[std::size_t{Rank}] = {};
    for (; count > 0; count -= BoxOrder<Rank>::most_passes) {
      const auto batch = static_cast<int>(min(count, BoxOrder<Rank>::most_passes));
      WEFT_UNROLL_BY(8)
      for (int done = 0; done < batch; ++done) {
        Point<Rank> point;
        bool carry = true;
        WEFT_UNROLL
        for (int d = Rank - 1; d >= 0; --d) {
          point[d] = first[d] + Index{pass[d]} * static_cast<unsigned>(order.step(d));
          const bool wrap = carry && pass[d] == last_pass[d];
          pass[d] = wrap ? 0 : pass[d] + (carry ? 1 : 0);
          carry = wrap;
        }
        call_at(terms, point, std::make_index_sequence<std::size_t{Rank}>{}, value);
      }
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
