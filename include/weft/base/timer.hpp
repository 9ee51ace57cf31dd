// A wall-clock timer.
#pragma once

#include <ctime>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

inline std::int64_t steady_nanoseconds() {
  std::timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

}  // namespace detail

/// Measures wall-clock time on a steady clock. It does not wait for kernels: call `fence` first.
class Timer {
 public:
  Timer() { reset(); }

  /// Starts again from zero.
  void reset() { start_ = detail::steady_nanoseconds(); }

  /// The time since construction or the last reset.
  double seconds() const { return 1e-9 * static_cast<double>(detail::steady_nanoseconds() - start_); }

 private:
  std::int64_t start_ = 0;
};

}  // namespace WEFT_NAMESPACE
