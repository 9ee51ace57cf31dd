// Prints results as tables.
#pragma once

#include <cstdio>
#include <sstream>
#include <string>

#include "support/data.hpp"
#include "support/measure.hpp"
#include "support/results.hpp"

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

/// What one call does, scaled so that over seconds it is in `unit`.
struct Work {
  double amount;
  const char* unit;
};

inline Work flops(double count) { return {count * 1e-9, "GFLOP/s"}; }
inline Work bytes(double count) { return {count * 1e-9, "GB/s"}; }

inline Work doubles(Index count) { return bytes(8.0 * static_cast<double>(count)); }

/// Times both, prints a row, and returns the peer's time over ours.
inline double compare(const std::string& name, Work work, const std::function<void()>& ours,
                      const std::function<void()>& peer) {
  const std::vector<Timing> timings = measure({peer, ours}, wait);
  std::printf("%-50s %10.1f %10.1f %-8s %7.2f\n", name.c_str(), work.amount / timings[1].seconds,
              work.amount / timings[0].seconds, work.unit, timings[1].speed);
  static_cast<void>(std::fflush(stdout));
  record({name, timings[1].seconds, timings[0].seconds, timings[1].speed});
  return timings[1].speed;
}

/// Checks and compares two ways to fill `out`. The peer writes through the pointer that it is given.
template <class V, class Ours, class Peer>
void output_row(const std::string& name, Work work, const V& out, const Ours& ours, const Peer& peer) {
  const V theirs("theirs", out.layout());
  ours();
  peer(theirs.data());
  require_close(name, out, theirs, 1e-12);
  compare(name, work, ours, [&] { peer(out.data()); });
}

}  // namespace bench
