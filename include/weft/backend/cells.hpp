// The first stage of a reduction over a box, in its generic form: one iteration per cell.
#pragma once

#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

template <int Rank, class Terms, class Joiner>
struct AccumulateCell {
  using Value = typename Joiner::Value;

  Point<Rank> begin;
  BoxOrder<Rank> order;
  Terms terms;
  Joiner joiner;
  Value* cells;

  template <class... I>
  WEFT_FUNCTION void operator()(I... indices) const {
    const Point<Rank> cell{indices...};
    Value* const home = cells + order.position_of(cell) * joiner.width();
    if constexpr (Joiner::small) {
      Value value;
      accumulate(cell, &value);
      *home = value;
    } else {
      accumulate(cell, home);
    }
  }

  // One flat loop, not a nest, so that unrolling keeps several loads in flight whichever dimension is long.
  WEFT_FORCE_INLINE void accumulate(const Point<Rank>& cell, Value* value) const {
    Point<Rank> first;
    Point<Rank> last;
    Index count = 1;
    WEFT_UNROLL
    for (int d = 0; d < Rank; ++d) {
      const Index offset = order.first(d, cell[d]);
      const Index turns = smaller(order.turns[d], ceil_div(order.extent[d] - offset, order.step(d)));
      first[d] = begin[d] + offset;
      last[d] = first[d] + (turns - 1) * order.step(d);
      count *= turns;
    }
    joiner.init(value);
    Point<Rank> point = first;
    WEFT_UNROLL_BY(8)
    for (Index done = 0; done < count; ++done) {
      call_at(terms, point, std::make_index_sequence<Rank>{}, value);
      bool carry = true;
      WEFT_UNROLL
      for (int d = Rank - 1; d >= 0; --d) {
        const bool wrap = carry && point[d] == last[d];
        point[d] = wrap ? first[d] : point[d] + (carry ? order.step(d) : 0);
        carry = wrap;
      }
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
