// Runs studies: verifies and times their experiments within a budget, then reads the other instruments.
#pragma once

#include <csignal>
#include <optional>

#include "run/results.hpp"

namespace study {

struct Options {
  Sizes sizes;
  std::string only;              // text that an experiment's name must hold
  std::optional<double> budget;  // in seconds, for all the studies together
  std::optional<int> runs;
  bool profile = true;
  bool energy = false;
  bool brief = false;
  std::string stem;
  std::string label;
};

/// Set by a signal handler. The run then stops after the call in progress.
inline volatile std::sig_atomic_t interrupted = 0;

/// The experiments of a study that the options ask for.
Plan plan_of(const Study& study, const Options& options);

/// Runs the studies, prints their tables, and saves the results after each experiment. Throws if a result is
/// wrong, or, before anything runs, if a size that the user chose cannot be had. Returns false if it was
/// interrupted before it could save anything.
bool run_studies(const std::vector<Study>& studies, const Options& options);

/// Verifies each contender, and times them in turn so that a machine that drifts slows them alike. Returns
/// nothing if interrupted, or if the first calls show that the rest would take over `allowed_seconds`.
std::vector<Timing> verify_and_time(const Trial& trial, int warm_ups, int runs, double allowed_seconds);

/// The shortest timed run. A shorter call is repeated within each run.
inline constexpr double least_run_seconds = 1e-3;

/// Where an experiment's rows start among the results, and what a profiler needs to know of its contenders.
struct Measured {
  std::size_t experiment;
  std::size_t first_row;
  std::vector<double> sample_shares;  // zero for one that cannot be simulated
};

/// Has a second process repeat experiments under a profiler, for about `seconds`, and adds the counts to
/// their rows. `perf_problem` is empty if they have counters already.
void add_profiles(Results& results, const Study& study, const Options& options,
                  std::vector<Measured> measured, double seconds, const std::string& perf_problem);

/// Has a fresh process find the device memory that each contender takes beyond the arrays.
void add_memory(Results& results, const Study& study, const Options& options,
                const std::vector<Measured>& measured);

/// The second process of each. `experiments` are places in the plan.
void profile_calls(const Plan& plan, const std::vector<std::size_t>& experiments, double seconds);
void print_memory(const Plan& plan, const std::vector<std::size_t>& experiments);

}  // namespace study
