// The measurements that need a second process: one under a profiler, and one whose device memory is fresh.
#include <algorithm>
#include <cstdio>
#include <sstream>

#include "run/runner.hpp"
#include "weft/base/timer.hpp"

namespace study {
namespace {

// Valgrind takes a few seconds over this many flops or bytes, and ncu over a kernel of this length.
constexpr double most_simulated_work = 3e8;
constexpr double longest_profiled_seconds = 0.1;

std::vector<std::string> probe_command(const Study& study, const Options& options,
                                       const std::vector<Measured>& measured) {
  std::vector<std::string> command{own_path(), "probe", study.name};
  const auto add = [&](const char* option, const std::vector<Index>& numbers) {
    for (const Index number : numbers) command.push_back(option + std::to_string(number));
  };
  add("--sizes=", options.sizes.edges);
  add("--lengths=", options.sizes.lengths);
  add("--samples=", options.sizes.samples);
  if (!options.only.empty()) command.push_back("--only=" + options.only);
  for (const Measured& one : measured) add("--experiments=", {static_cast<Index>(one.experiment)});
  return command;
}

// Calls visit(row, sample share) for each row of an experiment.
template <class Visit>
void each_row(Results& results, const Measured& measured, const Visit& visit) {
  for (std::size_t c = 0; c < measured.sample_shares.size(); ++c)
    visit(results.rows[measured.first_row + c], measured.sample_shares[c]);
}

// What the longest call of an experiment costs under the profiler, as a share of the most allowed.
double profiling_cost(Results& results, const Measured& measured) {
  double cost = 0;
  each_row(results, measured, [&](const Row& row, double share) {
    // In a plain loop, a flop comes with about ten times the instructions of a byte.
    const double work = row.work * share * (row.limit == Limit::bandwidth ? 1 : 10);
    cost = std::max(cost, results.machine.is_gpu ? row.seconds.median / longest_profiled_seconds
                                                 : work / most_simulated_work);
  });
  return cost;
}

// A simulator's time grows with the work, so it starts small. ncu's hardly does, so it starts large. Either
// way each series has a turn before any has its second.
void order_for_profiler(Results& results, std::vector<Measured>& measured) {
  if (results.machine.is_gpu) std::reverse(measured.begin(), measured.end());
  std::map<std::string, int> turns;
  std::map<std::size_t, int> turn_of;
  for (const Measured& one : measured)
    turn_of[one.experiment] = turns[results.rows[one.first_row].experiment]++;
  std::sort(measured.begin(), measured.end(), [&](const Measured& a, const Measured& b) {
    return std::pair(turn_of[a.experiment], a.experiment) < std::pair(turn_of[b.experiment], b.experiment);
  });
}

Reading reading_of(Values values, bool on_gpu, double share, const char* if_empty) {
  if (values.empty()) return {if_empty};
  if (on_gpu) return {"", "ncu", false, values};
  for (auto& named : values) named.second /= share;
  return {"", share < 1 ? "Valgrind, scaled from the first rows" : "Valgrind", true, values};
}

}  // namespace

void add_profiles(Results& results, const Study& study, const Options& options,
                  std::vector<Measured> measured, double seconds, const std::string& perf_problem) {
  const bool on_gpu = results.machine.is_gpu;
  const bool wants_counters = on_gpu || !perf_problem.empty();
  const auto note = [&](Row& row, const Reading& counters, const Reading& opcodes) {
    if (wants_counters) row.readings["counters"] = counters;
    if (study.wants_opcodes) row.readings["opcodes"] = opcodes;
  };
  const auto give_up = [&](Row& row, const std::string& why) {
    note(row, {on_gpu ? why : perf_problem + ", and " + why}, {why});
  };
  std::erase_if(measured, [&](const Measured& one) {
    if (profiling_cost(results, one) <= 1) return false;
    each_row(results, one,
             [&](Row& row, double /*share*/) { give_up(row, "the call is too long to profile"); });
    return true;
  });
  if (measured.empty()) return;
  order_for_profiler(results, measured);

  std::vector<std::string> command = probe_command(study, options, measured);
  command.push_back("--budget=" + std::to_string(std::max(seconds, 0.01)));
  const Profiles profiles = (on_gpu ? run_under_ncu : run_under_valgrind)(command, study.wants_opcodes);
  auto call = profiles.calls.begin();
  for (const Measured& one : measured) {
    each_row(results, one, [&](Row& row, double share) {
      if (!on_gpu && share == 0)
        return give_up(row, "Valgrind would run other tuned kernels than were timed");
      if (call == profiles.calls.end())
        return give_up(row, profiles.problem.empty() ? "the time for profiling ran out" : profiles.problem);
      note(row, reading_of(call->counts, on_gpu, share, "the call launches no kernel"),
           reading_of(call->opcodes, on_gpu, share, on_gpu ? "ncu listed none" : "objdump is not installed"));
      ++call;
    });
  }
}

void profile_calls(const Plan& plan, const std::vector<std::size_t>& experiments, double seconds) {
  const weft::Timer clock;
  const bool on_gpu = this_machine().is_gpu;
  for (const std::size_t place : experiments) {
    // The inputs stay zero: no count depends on them, and a simulator would take long to fill them.
    const Trial trial = plan.at(place).prepare();
    for (const Contender& contender : trial.contenders) {
      if (contender.is_tuned && !on_gpu) continue;
      if (clock.seconds() > seconds || interrupted != 0) return;
      const Action& run = contender.sample.run && !on_gpu ? contender.sample.run : contender.run;
      run();  // fills the caches as the timed runs found them
      call_under_profiler(run);
    }
  }
}

void add_memory(Results& results, const Study& study, const Options& options,
                const std::vector<Measured>& measured) {
  Finished finished{options.profile ? "a CPU has no device memory" : "it was not asked for", ""};
  if (results.machine.is_gpu && options.profile && !measured.empty()) {
    std::vector<std::string> command = probe_command(study, options, measured);
    command.emplace_back("--memory");
    finished = run_program(command);
  }
  std::istringstream lines(finished.output);
  for (const Measured& one : measured) {
    each_row(results, one, [&](Row& row, double /*share*/) {
      double bytes = 0;
      row.readings["memory"] =
          finished.problem.empty() && lines >> bytes
              ? Reading{"", "cudaMemGetInfo", false, {{"held_bytes", bytes}}}
              : Reading{finished.problem.empty() ? "the run was interrupted" : finished.problem};
    });
  }
}

// What a contender never gives back, such as a library's workspace and code, also counts at its later sizes.
void print_memory(const Plan& plan, const std::vector<std::size_t>& experiments) {
  Values kept;
  call_under_profiler([] {});  // any first kernel makes the driver take memory
  for (const std::size_t place : experiments) {
    const Trial trial = plan.at(place).prepare();
    for (const Contender& contender : trial.contenders) {
      if (interrupted != 0) return;
      const double before = device_bytes_in_use(true);
      contender.run();
      std::printf("%.0f\n", kept[contender.name] + device_bytes_in_use(false) - before);
      kept[contender.name] += device_bytes_in_use(true) - before;
    }
  }
}

}  // namespace study
