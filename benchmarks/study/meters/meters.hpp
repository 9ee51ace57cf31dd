// The instruments besides the clock: hardware counters, profilers and energy meters.
#pragma once

#include <iosfwd>
#include <map>

#include "experiment.hpp"

namespace study {

using Values = std::map<std::string, double>;

/// What one instrument found for one call, or why it found nothing.
struct Reading {
  std::string unavailable;
  std::string source = {};
  bool simulated = false;
  Values values = {};
};

/// A kind of perf event, by the numbers of perf_event_open(2).
struct PerfEvent {
  std::string name;
  std::uint32_t type;
  std::uint64_t config;
};

std::vector<PerfEvent> cache_and_instruction_events();

/// Counts events on this thread, and on the threads that it starts from now on.
class PerfCounters {
 public:
  explicit PerfCounters(const std::vector<PerfEvent>& events);
  ~PerfCounters();
  PerfCounters(const PerfCounters&) = delete;
  PerfCounters& operator=(const PerfCounters&) = delete;

  /// Why not even the first event can be counted, or nothing.
  const std::string& problem() const { return problem_; }

  /// The counts during `action`, over `calls`.
  Reading count(const Action& action, long calls) const;

 private:
  std::map<std::string, int> files_;
  std::string problem_;
};

/// A count of joules that only rises. Without `joules`, `source` says why there is none.
struct EnergyMeter {
  std::string source;
  std::function<double()> joules = nullptr;
};

EnergyMeter rapl_meter(const std::string& powercap_folder = "/sys/class/powercap");
EnergyMeter nvml_meter(const std::string& bus_id);

inline constexpr double energy_seconds = 0.5;

/// Repeats `batch`, which makes `calls` calls and waits for them, for `energy_seconds`. Gives the joules of
/// one call, and the mean, least and peak watts.
Reading measure_energy(const EnergyMeter& meter, const Action& batch, long calls);

/// What a profiler found in one call.
struct Profile {
  Values counts;
  Values opcodes;
};

/// Reads ncu's CSV, and adds up the kernels of each call.
std::vector<Profile> read_ncu(std::istream& csv);

/// The opcode at each address, from the output of `objdump -d --no-show-raw-insn`.
using Disassembly = std::map<std::uint64_t, std::string>;
Disassembly read_disassembly(std::istream& listing);

/// Reads one of callgrind's uncompressed dumps. Instructions outside `program` count as "library".
Profile read_callgrind(std::istream& dump, const std::string& program, const Disassembly& disassembly);

/// The profiles of the calls that a command made, in order, and what stopped it if it failed.
struct Profiles {
  std::vector<Profile> calls;
  std::string problem;
};

Profiles run_under_valgrind(const std::vector<std::string>& command, bool with_opcodes);
Profiles run_under_ncu(const std::vector<std::string>& command, bool with_opcodes);

/// How a program ended. `problem` is empty on success. `output` has both of its streams.
struct Finished {
  std::string problem;
  std::string output;
};

/// Runs a program from PATH, with no shell, and waits for it.
Finished run_program(const std::vector<std::string>& command);

/// The path of this program.
std::string own_path();

}  // namespace study
