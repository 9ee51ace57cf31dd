// Times contenders in turn with Google Benchmark.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

#include "support/measure.hpp"

namespace bench {
namespace {

struct Rounds {
  int least = 3;
  int most = 9;
};

// WEFT_ROUNDS fixes the number, for a steadier figure on a noisy machine.
Rounds chosen_rounds() {
  const char* const setting = std::getenv("WEFT_ROUNDS");
  if (setting == nullptr) return {};
  const std::string text = setting;
  int count = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count < 1)
    throw std::runtime_error("WEFT_ROUNDS is \"" + text + "\", but must be a positive whole number");
  return {count, count};
}

class Collector : public benchmark::BenchmarkReporter {
 public:
  std::vector<double> seconds;

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs)
      seconds.push_back(run.real_accumulated_time / static_cast<double>(run.iterations));
  }
};

// The seconds of one call, from `calls` calls in a row.
double sample(const std::function<void()>& contender, void (*fence)(), long calls) {
  benchmark::RegisterBenchmark("contender",
                               [&](benchmark::State& state) {
                                 while (state.KeepRunningBatch(calls)) {
                                   for (long call = 0; call < calls; ++call) contender();
                                   fence();
                                 }
                               })
      ->Iterations(calls)
      ->UseRealTime();
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector);
  benchmark::ClearRegisteredBenchmarks();
  return collector.seconds.at(0);
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

}  // namespace

std::vector<Timing> measure(const std::vector<std::function<void()>>& contenders, void (*fence)(),
                            const Pace& pace) {
  std::vector<long> calls(contenders.size(), 1);
  std::vector<std::vector<double>> seconds(contenders.size());
  const auto start = std::chrono::steady_clock::now();
  const auto spent = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const double budget_seconds = pace.seconds_per_contender * static_cast<double>(contenders.size());
  const Rounds rounds = chosen_rounds();
  for (int round = 0; round < rounds.least || (round < rounds.most && spent() < budget_seconds); ++round) {
    for (std::size_t c = 0; c < contenders.size(); ++c) {
      // The last contender's idle threads spin for a while, and would take cores from this one's.
      std::this_thread::sleep_for(std::chrono::duration<double>(pace.pause_seconds));
      double time = sample(contenders[c], fence, calls[c]);
      // A short sample only tells how many calls make a whole one. A stall can hide that until a later round.
      while (time * static_cast<double>(calls[c]) < pace.sample_seconds / 2) {
        calls[c] = static_cast<long>(pace.sample_seconds / time) + 1;
        time = sample(contenders[c], fence, calls[c]);
      }
      seconds[c].push_back(time);
    }
  }
  std::vector<Timing> timings;
  for (const auto& own : seconds) {
    std::vector<double> ratios(own.size());
    std::transform(seconds[0].begin(), seconds[0].end(), own.begin(), ratios.begin(), std::divides<>());
    timings.push_back({median(own), median(ratios)});
  }
  return timings;
}

}  // namespace bench
