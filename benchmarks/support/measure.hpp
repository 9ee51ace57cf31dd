// Times contenders in turn with Google Benchmark.
#pragma once

#include <functional>
#include <vector>

namespace bench {

struct Timing {
  double seconds;  // of one call: the median over the rounds
  double speed;    // the first contender's time over this one's: the median of the rounds' ratios
};

struct Pace {
  double sample_seconds = 0.025;       // of one contender in one round
  double seconds_per_contender = 0.5;  // no round after the third starts later than this
  double pause_seconds = 0.025;        // before each sample
};

/// Runs each contender once per round, so that a machine that drifts slows them alike. `fence` waits for
/// whatever a contender has started.
std::vector<Timing> measure(const std::vector<std::function<void()>>& contenders, void (*fence)(),
                            const Pace& pace = {});

}  // namespace bench
