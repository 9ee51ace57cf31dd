// Words the checker's findings, and ends the program.
#pragma once

#include <set>
#include <string>

#include "weft/backend/checked/schedule.hpp"

namespace WEFT_NAMESPACE::detail {

// Prints a text unless it has been printed before.
WEFT_SHARED_SYMBOL inline void print_once(const std::string& key, const std::string& text) {
  static auto& printed = *new std::set<std::string>;
  if (printed.insert(key).second) static_cast<void>(std::fputs(text.c_str(), stderr));
}

inline std::string report_of(std::string_view kernel, const std::string& finding, const char* fix) {
  std::string text = (Message() << "weft: in kernel " << in_quotes(kernel) << ": ").text() + finding + "\n";
  return fix == nullptr ? text : text + "  Usual fix: " + fix + ".\n";
}

[[noreturn, gnu::cold]] inline void abort_with_report(std::string_view kernel, const std::string& finding,
                                                      const char* fix) {
  static_cast<void>(std::fflush(stdout));
  static_cast<void>(std::fputs(report_of(kernel, finding, fix).c_str(), stderr));
  std::abort();
}

// Under WEFT_KEEP_GOING=1 this returns, and the program fails when it ends.
[[gnu::cold]] inline void report(std::string_view kernel, const Element& element, const std::string& finding,
                                 const char* fix) {
  if (!is_switched_on("WEFT_KEEP_GOING")) abort_with_report(kernel, finding, fix);
  [[maybe_unused]] static const int failing = std::atexit([] {
    static_cast<void>(std::fflush(nullptr));
    std::_Exit(EXIT_FAILURE);
  });
  print_once(report_of(kernel, element.view, fix), report_of(kernel, finding, fix));
}

struct Race {
  Stamp earlier;
  bool earlier_writes;
  bool writes;
  bool in_nested_loop;
};

inline const char* fix_for(const Race& race, const Schedule& schedule) {
  const bool updates = race.earlier_writes && race.writes;
  if (schedule.is_other_lane(race.earlier)) {
    return updates ? "use parallel_reduce over the vector range, or an atomic"
                   : "write to a second view; the lanes of a vector loop run together";
  }
  if (!schedule.has_teams() || schedule.is_other_team(race.earlier)) {
    return updates
               ? "use an atomic such as weft::atomic_add, or parallel_reduce, or give each its own element"
               : "write to a second view, or split the kernel in two";
  }
  if (!updates) return "call team_barrier() between the two";
  return race.in_nested_loop
             ? "use a nested parallel_reduce or an atomic, or call team_barrier() between the two"
             : "every member runs this statement, so put it in weft::single(weft::PerTeam(member), ...), or "
               "use an atomic";
}

inline std::string describe(const Race& race, const Schedule& schedule, const Element& element) {
  const auto deed = [&](Stamp stamp, bool writes) {
    return schedule.name_of(stamp) + (writes ? " changes it" : " reads it");
  };
  return "race on " + element.name() + ": " + deed(race.earlier, race.earlier_writes) + ", and " +
         deed(schedule.current(), race.writes);
}

// Reports one race for each block in a kernel. An update that adds zero looks like a read, so a race that
// starts with a read is held back, in case two changes of the same element follow and say it better.
class RaceReports {
 public:
  RaceReports(std::string_view kernel, const Schedule& schedule) : kernel_(kernel), schedule_(schedule) {}

  bool is_watched(const DeviceBlock& block) const {
    return !block.allows_races && block.reported_in != schedule_.kernel();
  }

  [[gnu::cold, gnu::noinline]] void add(const void* place, const Race& race) {
    DeviceBlock& block = *DeviceBlocks::all().find(place);
    if (!is_watched(block)) return;
    const bool improves = place == held_.place && race.earlier_writes && race.writes;
    if (!improves && &block == held_.block) return;
    if (!improves) flush();
    const Element element = block.element_at(place);
    held_ = {place, &block, element, describe(race, schedule_, element), fix_for(race, schedule_)};
    if (race.earlier_writes) flush();
  }

  void flush() {
    if (held_.block == nullptr) return;
    held_.block->reported_in = schedule_.kernel();
    report(kernel_, held_.element, held_.finding, held_.fix);
    held_ = {};
  }

 private:
  struct Held {
    const void* place;
    DeviceBlock* block;
    Element element;
    std::string finding;
    const char* fix;
  };

  std::string_view kernel_;
  const Schedule& schedule_;
  Held held_{};
};

[[gnu::cold, gnu::noinline]] inline void report_unwritten(std::string_view kernel, const DeviceBlock& block,
                                                          const void* place, const std::string& reader) {
  const Element element = block.element_at(place);
  report(
      kernel, element, reader + " reads " + element.name() + ", which was never written",
      block.is_scratch
          ? "scratch starts as garbage, so fill it and call team_barrier() first"
          : "write it first, or drop WithoutInitializing from this view or the one that it was copied from");
}

}  // namespace WEFT_NAMESPACE::detail
