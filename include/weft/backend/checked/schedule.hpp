// Who runs now on the simulated GPU, and who could run at the same time on a real one.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "weft/backend/checked/memory.hpp"
#include "weft/backend/launch.hpp"

namespace WEFT_NAMESPACE::detail {

// An iteration of a box has the kernel's first stamp plus its position. In a team, a member takes a new stamp
// after each barrier, and each lane of a vector loop takes one. Stamps then nest:
//
//   kernel <= team <= phase <= member <= loop <= current
//
// Earlier phases of this team are ordered before the current code by a barrier, and what the member did
// before this vector loop is ordered by its own program. All else in the kernel is not.
class Schedule {
 public:
  // The first dimension varies fastest if `left`.
  Schedule(int rank, const Index* begin, const Index* extent, bool left) : rank_(rank), left_(left) {
    Stamp count = 1;
    for (int d = 0; d < rank; ++d) {
      begin_[d] = begin[d];
      extent_[d] = extent[d];
      count *= static_cast<Stamp>(extent[d]);
    }
    next_stamp() += count;
  }

  Schedule(int team_size, int lanes) : team_size_(team_size), lanes_(lanes) {}

  Stamp kernel() const { return kernel_; }
  Stamp current() const { return current_; }
  bool has_teams() const { return team_size_ > 0; }
  int lanes() const { return lanes_; }

  // A team's scratch is its own, though here the next team takes the same memory.
  [[gnu::always_inline]] bool races_with(Stamp other, bool in_scratch) const {
    return other >= (in_scratch ? team_ : kernel_) && other != current_ &&
           (other < team_ || other >= phase_) && (other < member_ || other >= loop_);
  }

  bool is_other_team(Stamp other) const { return other < team_; }
  bool is_other_lane(Stamp other) const { return in_lanes_ && other >= loop_; }

  // Whether the code at this stamp is known to have finished its own part before the current code.
  bool follows(Stamp other) const { return other == current_ || (other >= team_ && other < phase_); }

  template <class... I>
  [[gnu::always_inline]] void enter_iteration(I... indices) {
    const Index point[] = {indices...};
    Index position = 0;
    for (int k = 0; k < int{sizeof...(I)}; ++k) {
      const int d = left_ ? int{sizeof...(I)} - 1 - k : k;
      position = position * extent_[d] + (point[d] - begin_[d]);
    }
    current_ = kernel_ + static_cast<Stamp>(position);
  }

  void enter_team() { teams_.push_back(team_ = next_stamp()); }

  void enter_member(int rank) {
    if (rank == 0) {
      phase_ = next_stamp();
      members_.clear();
    }
    members_.push_back(member_ = loop_ = current_ = next_stamp()++);
  }

  void enter_lane(int lane) {
    current_ = next_stamp()++;
    if (lane == 0) loop_ = current_;
    in_lanes_ = true;
  }

  void leave_lanes() {
    loop_ = current_ = next_stamp()++;
    in_lanes_ = false;
  }

  void leave() { current_ = 0; }

  // The number of the GPU thread that would run the current code.
  Index thread() const {
    if (!has_teams()) return static_cast<Index>(current_ - kernel_);
    return ((std::ssize(teams_) - 1) * team_size_ + std::ssize(members_) - 1) * lanes_ +
           (in_lanes_ ? static_cast<Index>(current_ - loop_) : 0);
  }

  // How many threads further on lies the iteration that a CPU would run next, in its default direction.
  Index cpu_step() const {
    Index step = 1;
    for (int d = 0; left_ && d < rank_ - 1; ++d) step *= extent_[d];
    return step;
  }

  std::string name_of(Stamp stamp) const {
    Message name;
    if (!has_teams()) {
      Index point[max_rank];
      auto position = static_cast<Index>(stamp - kernel_);
      for (int k = 0; k < rank_; ++k) {
        const int d = left_ ? k : rank_ - 1 - k;
        point[d] = begin_[d] + position % extent_[d];
        position /= extent_[d];
      }
      name << (rank_ > 1 ? "iteration (" : "iteration ") << Joined{point, rank_, ", "}
           << (rank_ > 1 ? ")" : "");
      return name.text();
    }
    if (is_other_lane(stamp)) name << "lane " << stamp - loop_ << " of ";
    if (stamp >= phase_) name << "member " << place_of(stamp, members_) << " of ";
    return (name << "team " << place_of(stamp, teams_)).text();
  }

  std::string name_of_thread(Index number) const {
    return (Message() << "member " << number / lanes_ % team_size_ << " of team "
                      << number / lanes_ / team_size_)
        .text();
  }

 private:
  WEFT_SHARED_SYMBOL static Stamp& next_stamp() {
    static Stamp next = 1;
    return next;
  }

  static Index place_of(Stamp stamp, const std::vector<Stamp>& firsts) {
    return std::upper_bound(firsts.begin(), firsts.end(), stamp) - firsts.begin() - 1;
  }

  Stamp kernel_ = ++next_stamp();
  Stamp team_ = kernel_;
  Stamp phase_ = kernel_;
  Stamp member_ = kernel_;
  Stamp loop_ = kernel_;
  Stamp current_ = 0;  // none between iterations
  int rank_ = 0;
  bool left_ = false;
  Index begin_[max_rank] = {};
  Index extent_[max_rank] = {};
  int team_size_ = 0;
  int lanes_ = 1;
  bool in_lanes_ = false;
  std::vector<Stamp> teams_;    // the first stamp of each team so far
  std::vector<Stamp> members_;  // and of each member in this phase
};

}  // namespace WEFT_NAMESPACE::detail
