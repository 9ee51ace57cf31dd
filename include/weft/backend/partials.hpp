// The first stages of reductions, in their generic forms.
#pragma once

#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

// For large values over a range: one iteration per leaf.
template <class Terms, class Reducer>
struct AccumulateLeaf {
  Index begin;
  RangeOrder order;
  Terms terms;
  Reducer reducer;
  typename Reducer::Value* leaves;

  WEFT_FUNCTION void operator()(Index leaf) const {
    auto* const value = leaves + leaf * reducer.width();
    reducer.init(value);
    const Interval span = order.terms_of(leaf);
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
    unsigned last_turn[std::size_t{Rank}];
    Index count = 1;
    WEFT_UNROLL
    for (int d = 0; d < Rank; ++d) {
      const Index offset = order.first(d, partial[d]);
      const Index turns = min(order.turns[d], ceil_div(order.extent[d] - offset, order.step(d)));
      first[d] = begin[d] + offset;
      last_turn[d] = static_cast<unsigned>(turns - 1);
      count *= turns;
    }
    reducer.init(value);
    unsigned turn[std::size_t{Rank}] = {};
    for (; count > 0; count -= BoxOrder<Rank>::most_turns) {
      const auto batch = static_cast<int>(min(count, BoxOrder<Rank>::most_turns));
      WEFT_UNROLL_BY(8)
      for (int done = 0; done < batch; ++done) {
        Point<Rank> point;
        bool carry = true;
        WEFT_UNROLL
        for (int d = Rank - 1; d >= 0; --d) {
          point[d] = first[d] + Index{turn[d]} * static_cast<unsigned>(order.step(d));
          const bool wrap = carry && turn[d] == last_turn[d];
          turn[d] = wrap ? 0 : turn[d] + (carry ? 1 : 0);
          carry = wrap;
        }
        call_at(terms, point, std::make_index_sequence<std::size_t{Rank}>{}, value);
      }
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
