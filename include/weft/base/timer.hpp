// A wall-clock timer.
#pragma once

#include <ctime>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE {

/// Measures wall-clock time on a steady clock. It does not wait for kernels: call `fence` first.
class Timer {
 public:
  Timer() { reset(); }

  /// Starts again from zero.
  void reset() { start_ = now(); }

  /// The time since construction or the last reset.
  double seconds() const { return 1e-9 * static_cast<double>(now() - start_); }

 private:
  static std::int64_t now() {
    std::timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
  }

  std::int64_t start_ = 0;
};

}  // namespace WEFT_NAMESPACE
