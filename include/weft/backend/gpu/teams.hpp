// Runs team launches on the GPU: a team is a thread block, with vector lanes along x and members along y.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/backend/gpu/memory.hpp"
#include "weft/backend/gpu/warp.hpp"
#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

// Host code sees these functions too, inside users' kernels, but never runs them.
#define WEFT_DETAIL_ON_DEVICE(...) WEFT_IF_DEVICE(__VA_ARGS__) WEFT_IF_HOST(std::abort();)

class GpuTeam {
 public:
  WEFT_DEVICE GpuTeam(char* near, char* far) : near_(near), far_(far) {}

  WEFT_FORCE_INLINE static Index team_index() { WEFT_DETAIL_ON_DEVICE(return Gpu::block_index().x;) }
  WEFT_FORCE_INLINE static int rank() {
    WEFT_DETAIL_ON_DEVICE(return static_cast<int>(Gpu::thread_index().y);)
  }
  WEFT_FORCE_INLINE static int size() { WEFT_DETAIL_ON_DEVICE(return static_cast<int>(Gpu::block_size().y);) }
  WEFT_FORCE_INLINE static int lane() {
    WEFT_DETAIL_ON_DEVICE(return static_cast<int>(Gpu::thread_index().x);)
  }
  WEFT_FORCE_INLINE static int lanes() {
    WEFT_DETAIL_ON_DEVICE(return static_cast<int>(Gpu::block_size().x);)
  }
  WEFT_FORCE_INLINE static Index team_count() { WEFT_DETAIL_ON_DEVICE(return Gpu::grid_size().x;) }
  WEFT_FORCE_INLINE char* scratch(int level) const { return level == 0 ? near_ : far_; }

  WEFT_FORCE_INLINE static void barrier() { WEFT_DETAIL_ON_DEVICE(Gpu::block_barrier();) }

  // A member's lanes act as one thread outside its vector loops, so they must see each other's writes.
  WEFT_FORCE_INLINE static void join_lanes() {
    WEFT_DETAIL_ON_DEVICE(if (lanes() > 1) Gpu::warp_barrier(own_lanes());)
  }

  template <class Visit>
  WEFT_FORCE_INLINE static void for_own_league_ranks(Index league_size, const Visit& visit) {
    for (Index team = team_index(); team < league_size; team += team_count())
      visit(team, team == team_index());
  }

  template <TeamLevel Level, class Visit>
  WEFT_FORCE_INLINE static void for_own_share(Interval range, const Visit& visit) {
    for (Index i = range.begin + place<Level>(); i < range.end; i += count<Level>()) visit(i);
  }

  template <TeamLevel Level>
  WEFT_FORCE_INLINE static int place() {
    return Level == TeamLevel::lanes ? lane() : Level == TeamLevel::members ? rank() : thread();
  }

  template <TeamLevel Level>
  WEFT_FORCE_INLINE static int count() {
    return (Level == TeamLevel::members ? 1 : lanes()) * (Level == TeamLevel::lanes ? 1 : size());
  }

  template <TeamLevel Level, class Reducer, class Value>
  WEFT_FORCE_INLINE static Scanned<Value> scan([[maybe_unused]] const Reducer& reducer,
                                               [[maybe_unused]] const Value& value) {
    WEFT_DETAIL_ON_DEVICE(return scan_block<Level>(reducer, value);)
  }

  template <TeamLevel Level, class Value>
  WEFT_FORCE_INLINE static void broadcast([[maybe_unused]] Value& value, [[maybe_unused]] int source) {
    WEFT_DETAIL_ON_DEVICE(broadcast_block<Level>(value, source);)
  }

 private:
  WEFT_FORCE_INLINE static int thread() { return rank() * lanes() + lane(); }

  // `count` lanes of this warp from `first` on.
  static WEFT_DEVICE Gpu::LaneMask lane_mask(int first, int count) {
    return static_cast<Gpu::LaneMask>(Gpu::whole_warp >> (Gpu::warp_lanes - count) << first);
  }
  static WEFT_DEVICE Gpu::LaneMask own_lanes() {
    return lane_mask((thread() - lane()) % Gpu::warp_lanes, lanes());
  }

  template <class Value, int Count>
  static WEFT_DEVICE Value* shared_values() {
    return Gpu::shared_variable<Uninitialized<Value, Count>, GpuTeam>().data();
  }

  // First among the threads that share a warp, and then across the warps. The last may be partial.
  template <TeamLevel Level, class Reducer, class Value>
  static WEFT_DEVICE Scanned<Value> scan_block(const Reducer& reducer, Value value) {
    constexpr bool in_member = Level == TeamLevel::lanes;
    const int step = Level == TeamLevel::members ? lanes() : 1;
    const int position = in_member ? lane() : thread() % Gpu::warp_lanes;
    const int rest = lanes() * size() - (thread() - position);
    const int length = in_member ? lanes() : rest < Gpu::warp_lanes ? rest : Gpu::warp_lanes;
    const Gpu::LaneMask mask = in_member ? own_lanes() : lane_mask(0, length);
    for (int distance = step; distance < length; distance *= 2) {
      const Value earlier = shuffle_up(value, distance, mask);
      if (position >= distance) value = joined(reducer, earlier, value);
    }
    Scanned<Value> result{shuffle_up(value, step, mask),
                          shuffle(value, thread() - position + length - step, mask)};
    if (position < step) reducer.init(&result.before);
    if constexpr (!in_member) {
      auto* const of_warp = shared_values<Value, most_team_threads / Gpu::warp_lanes>();
      if (position == 0) of_warp[thread() / Gpu::warp_lanes] = result.total;
      Gpu::block_barrier();
      result.total = of_warp[0];
      for (int warp = 1; warp * Gpu::warp_lanes < lanes() * size(); ++warp) {
        if (warp == thread() / Gpu::warp_lanes) result.before = joined(reducer, result.total, result.before);
        reducer.join(&result.total, of_warp + warp);
      }
      Gpu::block_barrier();
    }
    return result;
  }

  template <TeamLevel Level, class Value>
  static WEFT_DEVICE void broadcast_block(Value& value, int source) {
    if constexpr (Level == TeamLevel::lanes) {
      value = shuffle(value, thread() - lane() + source, own_lanes());
    } else {
      auto* const shared = shared_values<Value, 1>();
      if (rank() == source && lane() == 0) *shared = value;
      Gpu::block_barrier();
      value = *shared;
      Gpu::block_barrier();
    }
  }

  char* near_;
  char* far_;
};

#undef WEFT_DETAIL_ON_DEVICE

template <>
struct TeamOf<Gpu::Space> {
  using type = GpuTeam;
};

template <class Body>
struct TeamBlock {
  Body body;
  char* far;
  std::size_t far_bytes;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    body(GpuTeam(static_cast<char*>(block.scratch), far + Gpu::block_index().x * far_bytes));
  }
};

// The kernel is compiled twice: small teams may use all the registers that they want, and any size can start.
template <class Body>
void launch_teams(const Gpu::Space& space, std::string_view label, const Teams& teams, const Body& body) {
  const Workspace<Gpu::Memory> far(space, teams.scratch_bytes[1] * static_cast<std::size_t>(teams.count));
  const TeamBlock<Body> block{body, far.as<char>(), teams.scratch_bytes[1]};
  const GpuBlocks blocks{teams.count, dim3_of(teams.lanes, teams.team_size), teams.scratch_bytes[0]};
  if (teams.lanes * teams.team_size <= 256) {
    launch_blocks<256, 1>(space, label, blocks, block);
  } else {
    launch_blocks<most_team_threads, 1>(space, label, blocks, block);
  }
}

}  // namespace WEFT_NAMESPACE::detail
