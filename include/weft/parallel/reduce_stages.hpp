// The reductions that are written once on the back ends' loops: large values, and boxes.
#pragma once

#include "weft/backend/backend.hpp"

namespace WEFT_NAMESPACE::detail {

// Memory for `count` partial results, and for at least one.
template <class Space, class Joiner>
class Partials {
 public:
  using Value = typename Joiner::Value;

  Partials(const Joiner& joiner, Index count)
      : workspace_(static_cast<std::size_t>(larger(count, 1) * larger(joiner.width(), 1)) * sizeof(Value)) {}

  Value* data() const { return workspace_.template as<Value>(); }

 private:
  Workspace<typename Space::memory_space> workspace_;
};

template <class Joiner>
std::size_t value_bytes(const Joiner& joiner) {
  return static_cast<std::size_t>(joiner.width()) * sizeof(typename Joiner::Value);
}

// One round of a fold; or, with a half of 0, its end.
template <class Joiner>
struct FoldRound {
  Joiner joiner;
  typename Joiner::Value* values;
  Index half;
  bool empty;

  WEFT_FUNCTION void operator()(Index i) const {
    if (half > 0) return joiner.join(values + i * joiner.width(), values + (i + half) * joiner.width());
    if (empty) joiner.init(values);
    joiner.finish(values);
  }
};

template <class Space, class Joiner>
void fold_large_values(const Space& space, std::string_view label, const Joiner& joiner,
                       typename Joiner::Value* values, Index count) {
  const auto serial_limit = static_cast<Index>(serial_bytes_limit / (value_bytes(joiner) + 1));
  for_each_fold(count, [&](Index half, Index pairs) {
    launch_range(space, label, Range{0, pairs, serial_limit}, FoldRound<Joiner>{joiner, values, half, false});
  });
  launch_range(space, label, Range{0, 1}, FoldRound<Joiner>{joiner, values, 0, count == 0});
  if constexpr (on_host<Space>) {
    joiner.deliver(values);
  } else if (joiner.waits()) {
    refuse_capture(space, "wait for the result of the reduction", label);
    const Partials<HostSpace, Joiner> total(joiner, 1);
    copy_bytes(space, total.data(), values, value_bytes(joiner));
    space.fence(label);
    joiner.deliver(total.data());
  }
}

template <class Space, class Terms, class Joiner>
void run_reduce(const Space& space, std::string_view label, const Range& range, const Terms& terms,
                const Joiner& joiner) {
  if constexpr (Joiner::small) {
    launch_reduce(space, label, range, terms, joiner);
  } else {
    const RangeOrder order = large_value_order(range.count, value_bytes(joiner));
    const Partials<Space, Joiner> leaves(joiner, order.groups());
    launch_range(space, label, Range{0, order.groups()},
                 AccumulateLeaf<Terms, Joiner>{range.begin, order, terms, joiner, leaves.data()});
    fold_large_values(space, label, joiner, leaves.data(), order.groups());
  }
}

// Stored partial results as the terms of a second stage.
template <class Joiner>
struct PartialTerms {
  Joiner joiner;
  const typename Joiner::Value* partials;

  WEFT_FORCE_INLINE void operator()(typename Joiner::Value* value, Index i) const {
    joiner.join(value, partials + i);
  }
};

template <class Space, class Joiner>
void join_partials(const Space& space, std::string_view label, const Joiner& joiner,
                   typename Joiner::Value* partials, Index count) {
  if constexpr (Joiner::small) {
    launch_reduce(space, label, Range{0, count, 8192}, PartialTerms<Joiner>{joiner, partials}, joiner);
  } else {
    fold_large_values(space, label, joiner, partials, count);
  }
}

template <class Space, int Rank, bool Left, class Terms, class Joiner>
void run_reduce(const Space& space, std::string_view label, const Box<Rank, Left>& box, const Terms& terms,
                const Joiner& joiner) {
  if (box.count() == 0)
    return join_partials(space, label, joiner, Partials<Space, Joiner>(joiner, 0).data(), 0);
  const BoxOrder<Rank> order = Joiner::small
                                   ? small_value_order<Rank>(box.extent, box.count())
                                   : large_value_order<Rank>(box.extent, box.count(), value_bytes(joiner));
  const Partials<Space, Joiner> cells(joiner, order.cell_count());
  launch_box(space, label, Box<Rank, Left>{{}, order.cells},
             AccumulateCell<Rank, Terms, Joiner>{box.begin, order, terms, joiner, cells.data()});
  join_partials(space, label, joiner, cells.data(), order.cell_count());
}

}  // namespace WEFT_NAMESPACE::detail
