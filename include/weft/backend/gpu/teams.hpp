// Runs team launches on the GPU. A block has vector lanes along x, members along y, and teams along z.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/backend/gpu/launch.hpp"
#include "weft/backend/gpu/loops.hpp"
#include "weft/backend/gpu/memory.hpp"
#include "weft/backend/gpu/team.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int small_team_threads = 256;

// A kernel is compiled for up to four kinds of team. For a warp of members or of one member's lanes, which
// AUTO mostly chooses, the compiler knows the shape. Small teams may use all the registers that they want,
// and a large one can start.
enum class TeamKind { one_warp, one_member, small, large };

struct TeamArguments {
  GpuTeamShape given_shape;
  unsigned team_count;
  unsigned near_units;  // of 16 bytes, so that the compiler knows the alignment
  char* far;
  std::size_t far_bytes;
};

template <TeamKind Kind>
struct TeamKernel : TeamArguments {
  static constexpr int most_threads = Kind == TeamKind::large ? most_team_threads : small_team_threads;
  static constexpr int least_blocks = 0;
  static constexpr bool runs_users_code = true;

  template <class Body>
  WEFT_DEVICE void operator()(const Body& body) const {
    constexpr bool one_warp = Kind == TeamKind::one_warp;
    constexpr bool one_member = Kind == TeamKind::one_member;
    GpuTeamShape shape = one_warp     ? GpuTeamShape(Gpu::warp_lanes, 1, true)
                         : one_member ? GpuTeamShape(1, Gpu::warp_lanes, true)
                                      : given_shape;
    Dim3 thread = Gpu::thread_index();
    Dim3 block = Gpu::block_size();
    if constexpr (one_warp) thread.x = 0;
    if constexpr (one_member) thread.y = 0;
    if constexpr (Kind == TeamKind::large) {
      shape.in_warp = false;
      thread.z = 0;
      block.z = 1;
    }
    const unsigned team = Gpu::block_index().x * block.z + thread.z;
    const auto rank = static_cast<int>(thread.y);
    if (team >= team_count || (Kind == TeamKind::small && rank >= shape.members.value())) return;
    const unsigned in_block = (thread.z * block.y + thread.y) * block.x + thread.x;
    [[maybe_unused]] const int lane_in_warp = static_cast<int>(one_warp     ? thread.y
                                                               : one_member ? thread.x
                                                                            : in_block % Gpu::warp_lanes);
    body(GpuTeam(shape, {team, team_count, rank, static_cast<int>(thread.x), lane_in_warp},
                 static_cast<char*>(Gpu::team_scratch()) + thread.z * near_units * 16,
                 far + team * far_bytes));
  }
};

// Where blocks are not loose, a team is a block of one row, and a member is one thread or a whole warp.
struct RowTeamKernel : TeamArguments {
  static constexpr int most_threads = most_team_threads;
  static constexpr int least_blocks = 0;

  template <class Body>
  WEFT_DEVICE void operator()(const Body& body) const {
    const unsigned team = Gpu::block_index().x;
    const auto thread = static_cast<int>(Gpu::thread_index().x);
    const int lanes = given_shape.lanes.value();
    body(GpuTeam(given_shape, {team, team_count, thread / lanes, thread % lanes, thread % Gpu::warp_lanes},
                 static_cast<char*>(Gpu::team_scratch()), far + team * far_bytes));
  }
};

template <class Body>
void launch_teams_in_rows(const Gpu::Space& space, std::string_view label, const Teams& teams, char* far,
                          const Body& body) {
  const int threads = teams.lanes * teams.team_size;
  const TeamArguments arguments{{teams.team_size, teams.lanes, threads <= Gpu::warp_lanes},
                                static_cast<unsigned>(teams.count),
                                0,
                                far,
                                teams.scratch_bytes[1]};
  launch_on_gpu(space, label, {dim3_of(teams.count), dim3_of(threads), teams.scratch_bytes[0]},
                RowTeamKernel{arguments}, body);
}

// Teams that fit a warp share a block, as a multiprocessor holds few blocks and starts them slowly. Each is
// padded to a power of two, so that none straddles two warps. A body with shared variables of its own expects
// a block to itself.
template <class Body>
void launch_packed_teams(const Gpu::Space& space, std::string_view label, const Teams& teams, char* far,
                         const Body& body) {
  // A body that captures much is taken to be too heavy to gain by a known shape, and slow to compile.
  constexpr bool is_light = sizeof(Body) <= 512;
  const auto near_bytes = static_cast<Index>(teams.scratch_bytes[0]);
  const int threads = teams.lanes * teams.team_size;
  const bool in_warp = threads <= Gpu::warp_lanes;
  const Index padded_size = in_warp ? ceil_power_of_two(teams.team_size) : teams.team_size;
  Index together = 1;
  Index count = teams.count;
  // The kernel for small teams has shared variables if it reduces, so a heavy one then keeps a block too.
  using Probe = TeamKernel<is_light ? TeamKind::one_warp : TeamKind::small>;
  if (in_warp && needs_on_gpu<Probe, Body>(label).shared_bytes > 0) {
    count = min(count, Index{256} * Gpu::Runtime::device().processors);  // each serves several league ranks
  } else if (in_warp) {
    constexpr Index most_near_bytes = Index{16} << 10;
    together =
        min(min(block_threads_of<Probe, Body>(label) / (padded_size * teams.lanes), most_threads_along_z),
            min(most_near_bytes / max(near_bytes, 1), teams.count / Gpu::Runtime::device().processors));
    together = max(together, 1);
  }
  const GpuGrid grid{dim3_of(ceil_div(count, together)),
                     dim3_of(teams.lanes, together > 1 ? padded_size : teams.team_size, together),
                     static_cast<std::size_t>(near_bytes * together)};
  const TeamArguments arguments{{teams.team_size, teams.lanes, in_warp},
                                static_cast<unsigned>(count),
                                static_cast<unsigned>(near_bytes / 16),
                                far,
                                teams.scratch_bytes[1]};
  if constexpr (is_light) {
    if (teams.lanes == 1 && teams.team_size == Gpu::warp_lanes)
      return launch_on_gpu(space, label, grid, TeamKernel<TeamKind::one_warp>{arguments}, body);
    if (teams.lanes == Gpu::warp_lanes && teams.team_size == 1)
      return launch_on_gpu(space, label, grid, TeamKernel<TeamKind::one_member>{arguments}, body);
  }
  if (threads <= small_team_threads) {
    launch_on_gpu(space, label, grid, TeamKernel<TeamKind::small>{arguments}, body);
  } else {
    launch_on_gpu(space, label, grid, TeamKernel<TeamKind::large>{arguments}, body);
  }
}

template <class Body>
void launch_teams(const Gpu::Space& space, std::string_view label, const Teams& teams, const Body& body) {
  if (teams.count == 0) return;
  const Workspace<Gpu::Memory> far(space, teams.scratch_bytes[1] * static_cast<std::size_t>(teams.count));
  if constexpr (GpuRuntime::has_loose_blocks) {
    launch_packed_teams(space, label, teams, far.as<char>(), body);
  } else {
    launch_teams_in_rows(space, label, teams, far.as<char>(), body);
  }
}

}  // namespace WEFT_NAMESPACE::detail
