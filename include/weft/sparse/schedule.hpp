// Level scheduling: visits the rows of a triangle in parallel, each after those that it has entries for.
#pragma once

#include <vector>

#include "weft/kernels/sparse_arrays.hpp"

namespace WEFT_NAMESPACE::detail::sparse {

// The same array if the host can read it, and otherwise a copy.
template <class Space, class T, class Memory>
View<const T*, HostSpace> on_cpu(const Space& space, const View<T*, Memory>& array) {
  if constexpr (std::is_same_v<Memory, HostSpace>) {
    return array;
  } else {
    return copied<HostSpace>(space, array.label(), array.data(), array.size());
  }
}

// Consecutive rows that one thread takes in order, from `first` up to but not including `end`, which may be
// less.
struct RowChain {
  Index first;
  Index end;
};

template <class Body>
struct VisitChains {
  const RowChain* chains;
  Body body;

  WEFT_FORCE_INLINE void operator()(Index k) const {
    const RowChain chain = chains[k];
    for (Index row = chain.first; row != chain.end; row += chain.first < chain.end ? 1 : -1) body(row);
  }
};

// One team takes several narrow levels, with a barrier in place of a launch between them.
template <class Space, class Body>
struct VisitLevels {
  VisitChains<Body> visit;
  const Index* starts;
  Interval levels;

  WEFT_FORCE_INLINE void operator()(const TeamMember<Space>& member) const {
    for (Index level = levels.begin; level < levels.end; ++level) {
      for (Index k = starts[level] + member.team_rank(); k < starts[level + 1]; k += member.team_size())
        visit(k);
      member.team_barrier();
    }
  }
};

template <class Memory>
class LevelSchedule {
  using Sizes = Kernels<Memory>;

 public:
  LevelSchedule() = default;

  // The sorted pattern and the places of its diagonal are in host memory.
  template <class Space, class Rows>
  LevelSchedule(const Space& space, const Rows& pattern, const Index* diagonal, bool lower) {
    if (pattern.rows == 0) return;
    std::vector<RowChain> chains;
    std::vector<Index> level_of(static_cast<std::size_t>(pattern.rows));
    const auto level = [&](Index row) -> Index& { return level_of[static_cast<std::size_t>(row)]; };
    const Index step = lower ? 1 : -1;
    const auto needs = [&](Index row) {
      return lower ? Interval{pattern.start_of(row), diagonal[row]}
                   : Interval{diagonal[row] + 1, pattern.start_of(row + 1)};
    };
    const auto follows = [&](Index row) {
      return needs(row).size() > 0 && pattern.column(diagonal[row] - step) == row - step;
    };
    const RowChain all = lower ? RowChain{0, pattern.rows} : RowChain{pattern.rows - 1, -1};
    Index levels = 0;
    for (Index row = all.first; row != all.end;) {
      RowChain chain{row, row};
      Index own = 0;
      do {
        for (Index e = needs(row).begin; e < needs(row).end; ++e) own = max(own, level(pattern.column(e)));
        row += step;
      } while (row != all.end && (row - chain.first) * step < Sizes::longest_row_chain && follows(row));
      for (; chain.end != row; chain.end += step) level(chain.end) = own + 1;
      chains.push_back(chain);
      levels = max(levels, own + 1);
    }
    if (Sizes::longest_row_chain > 1 &&
        (space.concurrency() == 1 || pattern.entries / levels < Sizes::least_parallel_level)) {
      chains = {all};
      level(all.first) = levels = 1;
    }

    starts_.assign(static_cast<std::size_t>(levels) + 2, 0);
    work_.assign(static_cast<std::size_t>(levels), 0);
    for (const RowChain& chain : chains) {
      const auto own = static_cast<std::size_t>(level(chain.first));
      ++starts_[own + 1];
      work_[own - 1] += (chain.end - chain.first) * step * ceil_div(pattern.entries, pattern.rows);
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<RowChain> sorted(chains.size());
    for (const RowChain& chain : chains)
      sorted[static_cast<std::size_t>(starts_[static_cast<std::size_t>(level(chain.first))]++)] = chain;
    chains_ = copied<Memory>(space, "levels", sorted.data(), sorted.size());
    starts_there_ = copied<Memory>(space, "levels", starts_.data(), starts_.size());
  }

  // Calls body(row) for each row.
  template <class Space, class Body>
  void run(const Space& space, const char* label, const Body& body) const {
    const Index* const starts = starts_.data();
    const auto is_narrow = [&](Index level) {
      return starts[level + 1] - starts[level] <= Sizes::level_team_size ||
             work_[static_cast<std::size_t>(level)] < Sizes::least_parallel_level;
    };
    for (Interval levels{}; levels.end < std::ssize(work_); levels.begin = levels.end) {
      while (levels.end < std::ssize(work_) && is_narrow(levels.end)) ++levels.end;
      if (levels.size() > 0) {
        weft::parallel_for(label, TeamPolicy<Space>(space, 1, Sizes::level_team_size),
                           VisitLevels<Space, Body>{{chains_.data(), body}, starts_there_.data(), levels});
      } else {
        const Index first = starts[levels.end++];
        launch_loop(space, label, starts[levels.end] - first, VisitChains<Body>{chains_.data() + first, body},
                    1);
      }
    }
  }

 private:
  View<RowChain*, Memory> chains_;  // level by level
  std::vector<Index> starts_;       // of each level among them
  View<Index*, Memory> starts_there_;
  std::vector<Index> work_;  // about how many entries each level has
};

}  // namespace WEFT_NAMESPACE::detail::sparse
