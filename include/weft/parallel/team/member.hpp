// The handle through which a kernel knows its place in a team, and works with the other members.
#pragma once

#include "weft/parallel/team/reducer.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// The scratch of one level: the team's, followed by each member's.
struct ScratchSizes {
  Index per_team = 0;
  Index per_thread = 0;

  WEFT_FUNCTION Index total(int team_size) const { return per_team + team_size * per_thread; }
};

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_team_argument(const char* what,
                                                                                    int value, int end) {
  fail(Message() << what << " " << value << " is not in [0, " << end << ")");
}

}  // namespace detail

/// What a TeamPolicy passes to its kernel. Every member of the team must make the same `team_` calls that
/// exchange values or wait, in the same order.
template <ExecutionSpace Space>
class TeamMember {
  using Team = typename detail::TeamOf<Space>::type;

 public:
  /// Where the team runs.
  using execution_space = Space;
  /// What team_scratch returns, and the space of views in scratch.
  using scratch_memory_space = ScratchSpace<Space>;

  WEFT_FORCE_INLINE TeamMember(const Team& team, Index league_rank, Index league_size,
                               const detail::ScratchSizes (&sizes)[2])
      : team_(team), league_rank_(league_rank), league_size_(league_size) {
    WEFT_UNROLL
    for (int level = 0; level < 2; ++level) {
      of_team_[level] = {team.scratch(level), sizes[level].per_team};
      of_thread_[level] = {team.scratch(level) + sizes[level].total(team.rank()), sizes[level].per_thread};
    }
  }

  /// This team's number, from 0.
  WEFT_FORCE_INLINE Index league_rank() const { return league_rank_; }
  /// The number of teams.
  WEFT_FORCE_INLINE Index league_size() const { return league_size_; }
  /// This member's number in its team, from 0.
  WEFT_FORCE_INLINE int team_rank() const { return team_.rank(); }
  /// The number of members in each team.
  WEFT_FORCE_INLINE int team_size() const { return team_.size(); }

  /// Scratch that the team shares. Level 0 is small and fast, and 1 is large.
  WEFT_FORCE_INLINE const scratch_memory_space& team_scratch(int level) const {
    return checked("scratch level", level, 2) == front_level_ ? of_team_[0] : of_team_[1];
  }
  /// Scratch that this member has to itself.
  WEFT_FORCE_INLINE const scratch_memory_space& thread_scratch(int level) const {
    return checked("scratch level", level, 2) == 0 ? of_thread_[0] : of_thread_[1];
  }
  /// Kokkos's other name for `team_scratch(0)`.
  WEFT_FORCE_INLINE const scratch_memory_space& team_shmem() const { return team_scratch(0); }

  /// Waits for all members. Each then sees what the others wrote before.
  WEFT_FORCE_INLINE void team_barrier() const { team_.barrier(); }

  /// Gives every member the `value` of member `source`.
  template <std::copyable T>
  WEFT_FORCE_INLINE void team_broadcast(T& value, int source) const {
    team_.template broadcast<detail::TeamLevel::members>(
        value, checked("team_broadcast: member", source, team_size()));
  }

  /// Joins the values that the members' reducers refer to, and gives each the result.
  template <Reducer R>
  WEFT_FORCE_INLINE void team_reduce(const R& own_reducer) const {
    const auto reducer = detail::team_reducer<Team>(detail::reducer_in_kernel(own_reducer));
    const auto own = reducer.value_of(own_reducer.reference());
    const auto total = team_.template reduce<detail::TeamLevel::members>(reducer, own);
    reducer.store(false, &total);
  }

  /// The sum of the values of the members before this one.
  template <std::copyable T>
  WEFT_FORCE_INLINE T team_scan(T value) const {
    const auto reducer = detail::team_reducer<Team>(detail::reducer_in_kernel(value));
    const auto own = reducer.value_of(value);
    return detail::get_at<0>(team_.template scan<detail::TeamLevel::members>(reducer, own).before);
  }

  WEFT_FORCE_INLINE friend const Team& backend_of(const TeamMember& member) { return member.team_; }

 protected:
  // The team's scratch of this level, at an address that does not depend on the level. One that did would
  // move the whole member from a GPU's registers to memory, wherever the level is known only at run time.
  WEFT_FORCE_INLINE const scratch_memory_space& bring_to_front(int level) const {
    if (checked("scratch level", level, 2) != front_level_) {
      const scratch_memory_space front = of_team_[0];
      of_team_[0] = of_team_[1];
      of_team_[1] = front;
      front_level_ = level;
    }
    return of_team_[0];
  }

 private:
  WEFT_FORCE_INLINE static int checked(const char* what, int value, int end) {
    if (value < 0 || value >= end) detail::fail_team_argument(what, value, end);
    return value;
  }

  Team team_;
  Index league_rank_;
  Index league_size_;
  mutable int front_level_ = 0;
  mutable scratch_memory_space of_team_[2];
  scratch_memory_space of_thread_[2];
};

}  // namespace WEFT_NAMESPACE
