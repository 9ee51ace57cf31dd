// Runs team launches on the simulated GPU: the CPU's fibers, with a GPU's shares of work and watched
// barriers.
#pragma once

#include "weft/backend/checked/captures.hpp"
#include "weft/backend/checked/watcher.hpp"
#include "weft/backend/host/teams.hpp"

namespace WEFT_NAMESPACE::detail {

// Where a member can wait for the others.
enum class Meeting { barrier, join, broadcast, end };

// What the members of a launch share.
struct CheckedLeague {
  Watcher& running;
  void* scratch;
  std::size_t scratch_bytes;
  Meeting first_member_is_at = Meeting::end;
};

// A member's own code runs once, not once for each lane. Only vector loops are told apart by lane.
class CheckedTeam : public HostTeam {
 public:
  CheckedTeam(const HostTeam& team, CheckedLeague& league) : HostTeam(team), league_(&league) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): kernels get the derived type
  void barrier() const {
    arrive(Meeting::barrier);
    resume();
  }

  template <class Visit>
  void for_own_league_ranks(Index league_size, const Visit& visit) const {
    const Interval own = own_league_ranks(league_size);
    for (Index team = own.begin; team < own.end; ++team) {
      if (rank() == 0) {
        running().leave();
        mark_unwritten(league_->scratch, league_->scratch_bytes);
        running().schedule.enter_team();
      }
      resume();
      visit(team);
      arrive(Meeting::end);
    }
  }

  WEFT_DETAIL_CONVERTS_INDICES_BEGIN
  // Neighbouring indices go to neighbouring threads, as on a GPU.
  template <TeamLevel Level, class Counter, class Visit>
  void for_own_share(Interval range, const Visit& visit) const {
    const int lanes = Level == TeamLevel::members ? 1 : running().schedule.lanes();
    const bool outer = std::exchange(running().in_nested_loop, true);
    for (int lane = 0; lane < lanes; ++lane) {
      if (lanes > 1) {
        running().settle();
        running().schedule.enter_lane(lane);
      }
      for (Index i = range.begin + Index{place<Level>()} * lanes + lane; i < range.end;
           i += Index{count<Level>()} * lanes)
        visit(i);
    }
    if (lanes > 1) {
      running().settle();
      running().schedule.leave_lanes();
    }
    running().in_nested_loop = outer;
  }
  WEFT_DETAIL_CONVERTS_INDICES_END

  template <TeamLevel Level, class Reducer, class Value>
  Scanned<Value> scan(const Reducer& reducer, const Value& value) const {
    if (count<Level>() > 1) arrive(Meeting::join);
    const Scanned<Value> result = HostTeam::scan<Level>(reducer, value);
    if (count<Level>() > 1) resume();
    return result;
  }

  template <TeamLevel Level, class Reducer, class Value>
  Value reduce(const Reducer& reducer, const Value& value) const {
    return scan<Level>(reducer, value).total;
  }

  template <TeamLevel Level, class Value>
  void broadcast(Value& value, int source) const {
    if (count<Level>() == 1) return;
    arrive(Meeting::broadcast);
    HostTeam::broadcast<Level>(value, source);
    resume();
  }

 private:
  Watcher& running() const { return league_->running; }

  void arrive(Meeting meeting) const {
    running().settle();
    if (rank() == 0) league_->first_member_is_at = meeting;
    if (meeting != league_->first_member_is_at) fail_to_meet(meeting);
    const bool nested = std::exchange(running().in_nested_loop, false);
    HostTeam::barrier();
    running().in_nested_loop = nested;
  }

  void resume() const { running().schedule.enter_member(rank()); }

  [[noreturn, gnu::cold, gnu::noinline]] void fail_to_meet(Meeting meeting) const {
    constexpr const char* deeds[] = {"waits at team_barrier()", "waits in a reduction or scan over the team",
                                     "waits in a broadcast", "has finished"};
    const Schedule& schedule = running().schedule;
    running().fail("part of a team skips a barrier: " + schedule.name_of(schedule.current()) + " " +
                       deeds[static_cast<int>(meeting)] + ", but member 0 " +
                       deeds[static_cast<int>(league_->first_member_is_at)],
                   "every member must reach it, so move it out of the condition, `single` or nested loop, "
                   "and do not return early");
  }

  CheckedLeague* league_;
};

template <>
struct TeamOf<Checked> {
  using type = CheckedTeam;
};

// Level 0 has the room of an H100's block, so that what fits here fits there.
inline TeamLimits team_limits(const Checked& /*space*/) {
  return {.least_automatic_threads = 64,
          .most_automatic_threads = 64,
          .most_lanes = 1,
          .scratch_bytes = {Index{223} << 10, Index{1} << 30},
          .resident_threads = 0,
          .scratch_bytes_per_thread = 0};
}

template <class Body>
void launch_teams(const Checked& space, std::string_view label, const Teams& teams, const Body& body) {
  const std::size_t bytes = teams.scratch_bytes[0] + teams.scratch_bytes[1];
  const Workspace<CheckedSpace> scratch(space, bytes);
  Watcher running(label, teams.team_size, teams.asked_lanes);
  warn_of_host_memory(label, body);
  if (bytes > 0) DeviceBlocks::all().find(scratch.as<char>())->is_scratch = true;
  CheckedLeague league{running, scratch.as<char>(), bytes};
  run_workers(Serial{}, label, false, body, [&](const Body& own, int /*rank*/, int /*count*/) {
    Fibers fibers(teams.team_size);
    for (Index team_index = 0; team_index < teams.count; ++team_index) {
      fibers.run([&](int member) {
        own(CheckedTeam(HostTeam(team_index, teams, member, &fibers, scratch.as<char>()), league));
      });
    }
  });
  running.finish();
}

}  // namespace WEFT_NAMESPACE::detail
