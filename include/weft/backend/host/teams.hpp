// Runs team launches on the CPU back ends.
#pragma once

#include "weft/backend/host/workers.hpp"
#include "weft/backend/host/workspace.hpp"
#include "weft/backend/launch.hpp"

namespace WEFT_NAMESPACE::detail {

// A team of one member.
struct HostTeam {
  Index league_rank;
  void* scratch;
};

// Threads claim teams one at a time, so that a slow core or a short edge tile holds nobody up.
template <HostExecutionSpace Space, class Body>
void launch_teams(const Space& space, std::string_view label, const Teams& teams, const Body& body) {
  Index claimed = 0;
  run_workers(space, label, teams.league_size > 1, body, [&](const Body& own, int rank, int count) {
    if (rank >= teams.league_size) return;
    const Workspace<HostSpace> scratch(teams.scratch_bytes);
    for (Index team = rank; team < teams.league_size;
         team = count + __atomic_fetch_add(&claimed, 1, __ATOMIC_RELAXED)) {
      own(HostTeam{team, scratch.as<void>()});
    }
  });
}

}  // namespace WEFT_NAMESPACE::detail
