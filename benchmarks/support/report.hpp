// Prints results as tables.
#pragma once

#include <cstdio>
#include <sstream>
#include <string>

#include "support/measure.hpp"
#include "weft/core.hpp"

namespace bench {

/// The pieces, one after another.
template <class... Pieces>
std::string text(const Pieces&... pieces) {
  std::ostringstream out;
  (out << ... << pieces);
  return out.str();
}

inline void wait() { weft::fence(); }

inline void start_table(const char* title, const char* peer) {
  std::printf("\n%s\n%-50s %10s %10s %-8s %7s\n", title, "", "weft", peer, "", "ratio");
}

/// What one call does, in units of 10^9.
struct Work {
  double amount;
  const char* unit;
};

inline Work flops(double count) { return {count * 1e-9, "GFLOP/s"}; }
inline Work bytes(double count) { return {count * 1e-9, "GB/s"}; }

/// Times both, prints a row, and returns the peer's time over ours.
inline double compare(const std::string& name, Work work, const std::function<void()>& ours,
                      const std::function<void()>& peer) {
  const std::vector<Timing> timings = measure({peer, ours}, wait);
  std::printf("%-50s %10.1f %10.1f %-8s %7.2f\n", name.c_str(), work.amount / timings[1].seconds,
              work.amount / timings[0].seconds, work.unit, timings[1].speed);
  static_cast<void>(std::fflush(stdout));
  return timings[1].speed;
}

}  // namespace bench
