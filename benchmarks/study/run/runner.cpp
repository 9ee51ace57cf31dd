// Runs studies: verifies and times their experiments within a budget.
#include "run/runner.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <deque>
#include <limits>
#include <stdexcept>

#include "weft/base/timer.hpp"

namespace study {
namespace {

constexpr double forever = std::numeric_limits<double>::infinity();

void print(std::FILE* stream, const std::string& text) {
  static_cast<void>(std::fputs(text.c_str(), stream));
  static_cast<void>(std::fflush(stream));
}

std::string whole(double number) { return std::to_string(std::llround(std::min(number, 9e18))); }

// One line that is rewritten on a terminal, and a line every ten seconds in a log.
class Progress {
 public:
  void show(const std::string& text) {
    const std::string line = "[" + whole(clock_.seconds()) + " s] " + text;
    if (on_terminal_) return print(stderr, "\r\033[K" + line);
    if (clock_.seconds() < shown_ + 10) return;
    shown_ = clock_.seconds();
    print(stderr, line + "\n");
  }

  void clear() const { print(stderr, on_terminal_ ? "\r\033[K" : ""); }

 private:
  weft::Timer clock_;
  double shown_ = 0;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
};

// The sizes of one experiment that are still to run, and what the last one took.
struct Series {
  std::deque<std::size_t> waiting;
  const Experiment* last = nullptr;
  std::vector<Timing> timings;
  double other_seconds = 0;  // to make and check the arrays

  double predict(const Experiment& next, int calls, double energy_each) const {
    if (last == nullptr) return 0;
    const double growth = next.work / last->work;
    double seconds = other_seconds * (last->bytes > 0 ? next.bytes / last->bytes : growth);
    for (const Timing& timing : timings)
      seconds += calls * std::max(timing.median * growth, least_run_seconds) + energy_each;
    return seconds;
  }
};

std::string name_of(const Study& study, const Experiment& experiment) {
  return study.name + ": " + experiment.name + " at size " + std::to_string(experiment.size);
}

bool user_chose_sizes(const Options& options) {
  return !(options.sizes.edges.empty() && options.sizes.lengths.empty() && options.sizes.samples.empty());
}

class Runner {
 public:
  explicit Runner(const Options& options) : options_(options) {
    results_.machine = this_machine();
    const Machine& machine = results_.machine;
    results_.label = options.label;
    if (options.label.empty()) results_.label = machine.processor;
    if (options.label.empty() && !machine.is_gpu)
      results_.label +=
          ", " + std::to_string(machine.threads) + (machine.threads == 1 ? " thread" : " threads");
    const std::time_t now = std::time(nullptr);
    char started[32];
    results_.started.assign(started, std::strftime(started, sizeof started, "%FT%TZ", std::gmtime(&now)));
    meter_ = machine.is_gpu ? nvml_meter(machine.bus_id) : rapl_meter();
  }

  void require_room(const Study& study, const Plan& plan) const {
    for (const Experiment& experiment : plan) {
      if (fits(experiment)) continue;
      throw std::runtime_error(name_of(study, experiment) + " needs " + whole(experiment.bytes / 0x1p20) +
                               " MiB, but only " + whole(results_.machine.free_bytes / 0x1p20) +
                               " MiB are free.");
    }
  }

  // Each peak is the best run of a series that grows until a call is long enough to be at full speed.
  bool find_peaks() {
    std::map<Limit, double> last_seconds;
    for (const Experiment& experiment : peak_plan()) {
      if (last_seconds[experiment.limit] > 0.012 || !fits(experiment)) continue;
      progress_.show("the peak: " + experiment.name);
      for (const Timing& timing : verify_and_time(experiment.prepare(), 1, 5, forever)) {
        double& peak = results_.peak[experiment.limit];
        peak = std::max(peak, 1e-9 * experiment.work / timing.least);
        last_seconds[experiment.limit] = std::max(last_seconds[experiment.limit], timing.least);
      }
    }
    progress_.clear();
    if (interrupted != 0) return false;
    results_.machine.build.emplace_back("vendor", vendor_name());
    print(stdout, as_heading(results_));
    return true;
  }

  void run(const Study& study, const Plan& plan, double budget) {
    const weft::Timer clock;
    const bool has_perf = !results_.machine.is_gpu && perf_.problem().empty();
    const bool profiles = options_.profile && (!has_perf || study.wants_opcodes);
    const std::vector<Measured> measured = time_all(study, plan, profiles ? 0.7 * budget : budget);
    if (profiles && interrupted == 0) {
      progress_.show(study.name + ": counting under a profiler");
      const double seconds = budget == forever ? 30 : std::max(budget - clock.seconds(), 0.3 * budget);
      add_profiles(results_, study, options_, measured, seconds, has_perf ? "" : perf_.problem());
    }
    if (study.wants_memory && interrupted == 0) add_memory(results_, study, options_, measured);
    progress_.clear();
    print(stdout, as_tables(results_, study, options_.brief));
  }

  void finish() {
    results_.complete = interrupted == 0;
    save(results_, options_.stem);
  }

 private:
  bool fits(const Experiment& experiment) const {
    return experiment.bytes <= 0.9 * results_.machine.free_bytes;
  }
  int runs_of(const Study& study) const { return options_.runs.value_or(study.runs); }
  bool wants_energy(const Study& study) const {
    return options_.energy || (study.wants_energy && !options_.brief);
  }

  // The cheapest experiment goes next, so that a short budget reaches about as far in every series.
  std::vector<Measured> time_all(const Study& study, const Plan& plan, double budget) {
    const weft::Timer clock;
    std::map<std::string, Series> all;
    for (std::size_t place = 0; place < plan.size(); ++place) all[plan[place].name].waiting.push_back(place);
    const double energy_each = wants_energy(study) && meter_.joules ? energy_seconds : 0;
    const auto cost = [&](const auto& named) {
      return named.second.predict(plan[named.second.waiting.front()], study.warm_ups + runs_of(study),
                                  energy_each);
    };
    std::vector<Measured> measured;
    while (!all.empty()) {
      const auto next = std::min_element(all.begin(), all.end(),
                                         [&](const auto& a, const auto& b) { return cost(a) < cost(b); });
      Series& series = next->second;
      const std::size_t place = series.waiting.front();
      const double left = budget - clock.seconds();
      const bool has_room = fits(plan[place]);
      if (interrupted == 0 && has_room && cost(*next) < left &&
          measure(study, plan, series, left, measured)) {
        series.waiting.pop_front();
      } else {
        const char* const reason = interrupted != 0 ? "the run was interrupted"
                                   : has_room       ? "it does not fit the time budget"
                                                    : "it does not fit in memory";
        for (const std::size_t rest : std::exchange(series.waiting, {}))
          results_.left_out.push_back({study.name, plan[rest].name, plan[rest].size, reason});
      }
      if (series.waiting.empty()) all.erase(next);
    }
    return measured;
  }

  bool measure(const Study& study, const Plan& plan, Series& series, double allowed_seconds,
               std::vector<Measured>& measured) {
    const Experiment& experiment = plan[series.waiting.front()];
    progress_.show(name_of(study, experiment));
    const weft::Timer clock;
    Trial trial;
    try {
      trial = experiment.prepare();
      series.timings = verify_and_time(trial, study.warm_ups, runs_of(study), allowed_seconds);
    } catch (const std::exception& error) {
      progress_.clear();
      throw std::runtime_error(name_of(study, experiment) + ": " + error.what());
    }
    if (series.timings.empty()) return false;
    series.last = &experiment;
    series.other_seconds = clock.seconds();
    measured.push_back({series.waiting.front(), results_.rows.size(), {}});
    for (std::size_t c = 0; c < trial.contenders.size(); ++c) {
      const Contender& contender = trial.contenders[c];
      const Timing& t = series.timings[c];
      series.other_seconds -= t.median * static_cast<double>(t.calls_per_run * (t.runs + study.warm_ups));
      Row row{study.name,
              experiment.name,
              contender.name,
              experiment.size,
              experiment.tags,
              experiment.limit,
              experiment.work * contender.work_share,
              t};
      row.tags.insert(row.tags.end(), contender.tags.begin(), contender.tags.end());
      read_instruments(study, contender, row);
      results_.rows.push_back(row);
      measured.back().sample_shares.push_back(contender.is_tuned ? 0 : contender.sample.share);
    }
    // Short runs vary, and must not pass for a cost that grows with the arrays.
    series.other_seconds = std::clamp(series.other_seconds, 0.0, clock.seconds());
    save(results_, options_.stem);
    return true;
  }

  void read_instruments(const Study& study, const Contender& contender, Row& row) const {
    const long calls = row.seconds.calls_per_run;
    const Action batch = [&] { time_calls(contender.run, calls); };
    if (!results_.machine.is_gpu && perf_.problem().empty())
      row.readings["counters"] = perf_.count(batch, calls);
    if (wants_energy(study) && interrupted == 0)
      row.readings["energy"] = measure_energy(meter_, batch, calls);
    if (contender.error) {
      contender.run();
      row.readings["error"] = {.unavailable = "",
                               .source = "a product in double",
                               .values = {{"relative_error", contender.error()}}};
    }
  }

  const PerfCounters perf_{cache_and_instruction_events()};  // first, before OpenMP starts its threads
  const Options& options_;
  Results results_;
  EnergyMeter meter_;
  Progress progress_;
};

}  // namespace

Plan plan_of(const Study& study, const Options& options) {
  Plan plan = study.plan(options.sizes);
  std::erase_if(plan, [&](const Experiment& e) { return e.name.find(options.only) == std::string::npos; });
  return plan;
}

std::vector<Timing> verify_and_time(const Trial& trial, int warm_ups, int runs, double allowed_seconds) {
  const weft::Timer clock;
  trial.load();
  std::vector<long> calls;
  double to_come = 0;
  for (const Contender& contender : trial.contenders) {
    if (interrupted != 0) return {};
    contender.output.reset();
    double seconds = time_calls(contender.run, 1);
    try {
      contender.output.check();
    } catch (const std::exception& error) {
      throw std::runtime_error("the result of \"" + contender.name + "\" is wrong: " + error.what());
    }
    // A first call may load code or start a library, so a short one is no guide to the next.
    for (int call = 1; call < warm_ups || (call == 1 && seconds < 0.02); ++call)
      seconds = time_calls(contender.run, 1);
    long count = 1;
    while (seconds < least_run_seconds / 2) {
      count = std::lround(static_cast<double>(count) * least_run_seconds / std::max(seconds, 1e-5));
      seconds = time_calls(contender.run, count);
    }
    calls.push_back(count);
    to_come += runs * seconds;
    // A size that leaves a cache can cost several times what the one before foretold.
    if (clock.seconds() + to_come > 1.5 * allowed_seconds + 1) return {};
  }
  std::vector<std::vector<double>> seconds(calls.size());
  for (int run = 0; run < runs; ++run) {
    for (std::size_t c = 0; c < calls.size(); ++c) {
      if (interrupted != 0) return {};
      seconds[c].push_back(time_calls(trial.contenders[c].run, calls[c]) / static_cast<double>(calls[c]));
    }
  }
  std::vector<Timing> timings(calls.size());
  std::transform(seconds.begin(), seconds.end(), calls.begin(), timings.begin(), summarise);
  return timings;
}

bool run_studies(const std::vector<Study>& studies, const Options& options) {
  require_writable(options.stem);
  Runner runner(options);
  std::vector<Plan> plans;
  int weights = 0;
  for (const Study& study : studies) {
    plans.push_back(plan_of(study, options));
    if (user_chose_sizes(options)) runner.require_room(study, plans.back());
    if (!plans.back().empty()) weights += study.weight;
  }
  if (weights == 0)
    throw std::runtime_error("--only: no experiment has \"" + options.only + "\" in its name.");
  if (!runner.find_peaks()) return false;
  const weft::Timer clock;
  const double usual = user_chose_sizes(options) ? forever : 60.0 * static_cast<double>(studies.size());
  for (std::size_t s = 0; s < studies.size(); ++s) {
    if (plans[s].empty()) continue;
    const double left = options.budget.value_or(usual) - clock.seconds();
    runner.run(studies[s], plans[s], left * studies[s].weight / weights);
    weights -= studies[s].weight;
  }
  runner.finish();
  return true;
}

}  // namespace study
