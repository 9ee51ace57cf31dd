// What one thread knows of its team on the GPU, and how the team's threads work together.
#pragma once

#include "weft/backend/gpu/warp.hpp"
#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

// How many threads share a nested loop. Dividing a number under 2^21 by it costs one multiplication.
class ThreadCount {
 public:
  WEFT_FUNCTION constexpr explicit ThreadCount(int count)
      : count_(count), reciprocal_(0x7fffffffU / static_cast<unsigned>(count) + 1) {}

  WEFT_FORCE_INLINE constexpr int value() const { return count_; }

  // How many rounds they need for `indices`, which is positive.
  WEFT_FORCE_INLINE constexpr std::uint64_t rounds_for(Index indices) const {
    const auto before_last = static_cast<std::uint64_t>(indices - 1);
    if (count_ == Gpu::warp_lanes) return before_last / Gpu::warp_lanes + 1;
    if (before_last >> 21 != 0) return before_last / static_cast<unsigned>(count_) + 1;
    return (std::uint64_t{static_cast<unsigned>(before_last)} * reciprocal_ >> 31) + 1;
  }

 private:
  int count_;
  unsigned reciprocal_;
};

struct GpuTeamShape {
  WEFT_FUNCTION constexpr GpuTeamShape(int team_size, int vector_lanes, bool within_warp)
      : members(team_size), lanes(vector_lanes), all(team_size * vector_lanes), in_warp(within_warp) {}

  ThreadCount members;
  ThreadCount lanes;
  ThreadCount all;
  bool in_warp;  // whether the team lies in one warp, and may share its block with other teams
};

// Whether a team can spare the shared memory for one value of each of its warps.
template <class Value>
inline constexpr bool fits_for_each_warp = sizeof(Value) * (most_team_threads / Gpu::warp_lanes) <= 16384;

// Host code sees these functions too, inside users' kernels, but never runs them.
#define WEFT_DETAIL_ON_DEVICE(...) WEFT_IF_DEVICE(__VA_ARGS__) WEFT_IF_HOST(std::abort();)

class GpuTeam {
 public:
  struct Place {
    Index team;
    Index team_count;
    int rank;
    int lane;
    int lane_in_warp;
  };

  WEFT_DEVICE GpuTeam(const GpuTeamShape& shape, const Place& place, char* near, char* far)
      : shape_(shape), place_(place), near_(near), far_(far) {}

  WEFT_FORCE_INLINE Index team_index() const { return place_.team; }
  WEFT_FORCE_INLINE int rank() const { return place_.rank; }
  WEFT_FORCE_INLINE int size() const { return shape_.members.value(); }
  WEFT_FORCE_INLINE int lane() const { return place_.lane; }
  WEFT_FORCE_INLINE int lanes() const { return shape_.lanes.value(); }
  WEFT_FORCE_INLINE char* scratch(int level) const { return level == 0 ? near_ : far_; }

  WEFT_FORCE_INLINE void barrier() const {
    WEFT_DETAIL_ON_DEVICE(if (!shape_.in_warp) return Gpu::block_barrier();
                          segment<TeamLevel::all>().barrier();)
  }

  // A member's lanes act as one thread outside its vector loops, so they must see each other's writes.
  WEFT_FORCE_INLINE void join_lanes() const {
    WEFT_DETAIL_ON_DEVICE(if (lanes() > 1) segment<TeamLevel::lanes>().barrier();)
  }

  template <class Visit>
  WEFT_FORCE_INLINE void for_own_league_ranks(Index league_size, const Visit& visit) const {
    for (Index team = team_index();; barrier()) {
      visit(team);
      team += place_.team_count;
      if (team >= league_size) return;
    }
  }

  // The compiler unrolls a loop, and so keeps several loads in flight, only if it knows how long that is.
  template <TeamLevel Level, class Counter, class Visit>
  WEFT_FORCE_INLINE void for_own_share(Interval range, const Visit& visit) const {
    const ThreadCount step = threads<Level>();
    const Index left = range.size() - place<Level>();
    if (left <= 0) return;
    auto rounds = static_cast<std::make_unsigned_t<Counter>>(step.rounds_for(left));
    for (auto i = static_cast<Counter>(static_cast<Counter>(range.begin) + place<Level>());;
         i += step.value()) {
      visit(Index{i});
      if (--rounds == 0) break;
    }
  }

  template <TeamLevel Level>
  WEFT_FORCE_INLINE int place() const {
    return Level == TeamLevel::lanes ? lane() : Level == TeamLevel::members ? rank() : thread();
  }

  template <TeamLevel Level>
  WEFT_FORCE_INLINE int count() const {
    return threads<Level>().value();
  }

  template <TeamLevel Level, class Reducer, class Value>
  WEFT_FORCE_INLINE Value reduce([[maybe_unused]] const Reducer& reducer,
                                 [[maybe_unused]] const Value& value) const {
    WEFT_DETAIL_ON_DEVICE(return reduce_threads<Level>(reducer, value);)
  }

  template <TeamLevel Level, class Reducer, class Value>
  WEFT_FORCE_INLINE Scanned<Value> scan([[maybe_unused]] const Reducer& reducer,
                                        [[maybe_unused]] const Value& value) const {
    WEFT_DETAIL_ON_DEVICE(if (is_alone<Level>()) return scan_alone(reducer, value);
                          return scan_threads<Level>(reducer, value);)
  }

  template <TeamLevel Level, class Value>
  WEFT_FORCE_INLINE void broadcast([[maybe_unused]] Value& value, [[maybe_unused]] int source) const {
    WEFT_DETAIL_ON_DEVICE(broadcast_threads<Level>(value, source);)
  }

 private:
  // Those who share a value and lie in this thread's warp. The last of a team's warps may be partial.
  struct Segment {
    int first_lane;
    int length;
    int position;  // this thread's
    int step;      // from one value to the next

    WEFT_DEVICE Gpu::LaneMask mask() const {
      return static_cast<Gpu::LaneMask>(Gpu::whole_warp >> (Gpu::warp_lanes - length) << first_lane);
    }

    // A whole warp's is nearly free. A mask that the compiler does not know costs a vote among the lanes.
    WEFT_DEVICE void barrier() const {
      if (length == Gpu::warp_lanes) return Gpu::warp_barrier();
      Gpu::warp_barrier(mask());
    }
  };

  WEFT_FORCE_INLINE int thread() const { return rank() * lanes() + lane(); }

  template <TeamLevel Level>
  WEFT_FORCE_INLINE ThreadCount threads() const {
    return Level == TeamLevel::lanes     ? shape_.lanes
           : Level == TeamLevel::members ? shape_.members
                                         : shape_.all;
  }

  // Members with one lane may be in different branches, where only a loose block can shuffle.
  template <TeamLevel Level>
  WEFT_DEVICE bool is_alone() const {
    return !GpuRuntime::has_loose_blocks && Level == TeamLevel::lanes && lanes() == 1;
  }

  template <TeamLevel Level>
  WEFT_DEVICE bool spans_warps() const {
    return Level != TeamLevel::lanes && !shape_.in_warp;
  }

  template <TeamLevel Level>
  WEFT_DEVICE Segment segment() const {
    if constexpr (Level == TeamLevel::lanes) {
      return {place_.lane_in_warp - lane(), lanes(), lane(), 1};
    } else {
      const int position = shape_.in_warp ? thread() : place_.lane_in_warp;
      const int rest = shape_.all.value() - (thread() - position);
      return {place_.lane_in_warp - position, rest < Gpu::warp_lanes ? rest : Gpu::warp_lanes, position,
              Level == TeamLevel::members ? lanes() : 1};
    }
  }

  // Members that have exchanged values see each other's earlier writes. A shuffle alone does not promise
  // that.
  template <TeamLevel Level>
  WEFT_DEVICE void order_writes() const {
    if (Level != TeamLevel::lanes && shape_.in_warp) barrier();
  }

  template <class Value, int Count>
  static WEFT_DEVICE Value* shared_values() {
    return Gpu::shared_variable<Uninitialized<Value, Count>, GpuTeam>().data();
  }

  // Joins the totals that the warps' first threads hold. Calls before(value) with that of the earlier warps.
  template <class Reducer, class Value, class Before>
    requires fits_for_each_warp<Value>
  WEFT_DEVICE Value join_warps(const Reducer& reducer, Value total, const Before& before) const {
    auto* const of_warp = shared_values<Value, most_team_threads / Gpu::warp_lanes>();
    const int own = thread() / Gpu::warp_lanes;
    if (place_.lane_in_warp == 0) of_warp[own] = total;
    Gpu::block_barrier();
    total = of_warp[0];
    WEFT_UNROLL_BY(1)
    for (int warp = 1; warp * Gpu::warp_lanes < shape_.all.value(); ++warp) {
      if (warp == own) before(total);
      reducer.join(&total, of_warp + warp);
    }
    Gpu::block_barrier();
    return total;
  }

  // The same for larger values. The warps take turns to join theirs to one shared total.
  template <class Reducer, class Value, class Before>
    requires(!fits_for_each_warp<Value>)
  WEFT_DEVICE Value join_warps(const Reducer& reducer, const Value& of_own, const Before& before) const {
    auto* const shared = shared_values<Value, 1>();
    const int own = thread() / Gpu::warp_lanes;
    if (thread() == 0) *shared = of_own;
    Gpu::block_barrier();
    WEFT_UNROLL_BY(1)
    for (int warp = 1; warp * Gpu::warp_lanes < shape_.all.value(); ++warp) {
      if (warp == own) before(*shared);
      Gpu::block_barrier();
      if (warp == own && place_.lane_in_warp == 0) reducer.join(shared, &of_own);
      Gpu::block_barrier();
    }
    const Value total = *shared;
    Gpu::block_barrier();
    return total;
  }

  // One thread makes the total and hands it round. Each could make its own, but a join that keeps either of
  // two equal values would leave them with different ones.
  template <TeamLevel Level, class Reducer, class Value>
  WEFT_DEVICE Value reduce_threads(const Reducer& reducer, Value value) const {
    if (is_alone<Level>()) return value;
    const Segment own = segment<Level>();
    order_writes<Level>();
    if (is_worth_unrolling<Value> && own.length == Gpu::warp_lanes && own.step == 1) {
      WEFT_UNROLL
      for (int distance = 1; distance < Gpu::warp_lanes; distance *= 2)
        value = joined(reducer, value, shuffle_down(value, distance));
      if (!spans_warps<Level>()) return shuffle(value, 0);
    } else {
      for (int distance = own.step; distance < own.length; distance *= 2) {
        const Value later = shuffle_down(value, distance, own.mask());
        if (own.position + distance < own.length) reducer.join(&value, &later);
      }
      if (!spans_warps<Level>()) return shuffle(value, own.first_lane, own.mask());
    }
    return join_warps(reducer, value, [](const Value& /*earlier*/) {});
  }

  template <class Reducer, class Value>
  static WEFT_DEVICE Scanned<Value> scan_alone(const Reducer& reducer, const Value& value) {
    Scanned<Value> result{value, value};
    reducer.init(&result.before);
    return result;
  }

  // It joins in place, as each temporary value has a part of the stack to itself.
  template <TeamLevel Level, class Reducer, class Value>
  WEFT_DEVICE Scanned<Value> scan_threads(const Reducer& reducer, Value value) const {
    const Segment own = segment<Level>();
    order_writes<Level>();
    for (int distance = own.step; distance < own.length; distance *= 2) {
      Value earlier = shuffle_up(value, distance, own.mask());
      if (own.position >= distance) {
        reducer.join(&earlier, &value);
        value = earlier;
      }
    }
    Scanned<Value> result{shuffle_up(value, own.step, own.mask()),
                          shuffle(value, own.first_lane + own.length - own.step, own.mask())};
    if (own.position < own.step) reducer.init(&result.before);
    if (spans_warps<Level>()) {
      result.total = join_warps(reducer, result.total, [&](const Value& earlier) {
        value = earlier;
        reducer.join(&value, &result.before);
        result.before = value;
      });
    }
    return result;
  }

  template <TeamLevel Level, class Value>
  WEFT_DEVICE void broadcast_threads(Value& value, int source) const {
    if (is_alone<Level>()) return;
    const Segment own = segment<Level>();
    order_writes<Level>();
    if (!spans_warps<Level>()) {
      const int from = own.first_lane + source * own.step;
      if constexpr (is_worth_unrolling<Value>) {
        value = shuffle(value, from, own.mask());
      } else {
        Uninitialized<Value, 1> given;
        move_in_loop<alignof(Value)>(given.data(), &value,
                                     [&](unsigned word) { return Gpu::shuffle(word, from, own.mask()); });
        value = *given.data();
      }
      return;
    }
    auto* const shared = shared_values<Value, 1>();
    if (rank() == source && lane() == 0) copy_value(*shared, value);
    Gpu::block_barrier();
    value = *shared;
    Gpu::block_barrier();
  }

  GpuTeamShape shape_;
  Place place_;
  char* near_;
  char* far_;
};

#undef WEFT_DETAIL_ON_DEVICE

template <>
struct TeamOf<Gpu::Space> {
  using type = GpuTeam;
};

}  // namespace WEFT_NAMESPACE::detail
