// Prints results as tables.
#pragma once

#include <cstdio>
#include <sstream>
#include <string>

#include "support/data.hpp"
#include "support/measure.hpp"
#include "support/results.hpp"
#include "support/vendor.hpp"

namespace bench {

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

inline double add_row(const std::string& name, Work work, const Timing& ours, const Timing& peer,
                      const std::string& peer_name) {
  const double ratio = 1 / peer.speed;
  std::printf("%-50s %10.1f %10.1f %-8s %7.2f  %s\n", name.c_str(), work.amount / ours.seconds,
              work.amount / peer.seconds, work.unit, ratio, peer_name.c_str());
  static_cast<void>(std::fflush(stdout));
  record({name, ours.seconds, peer.seconds, ratio, peer_name});
  return ratio;
}

/// Times both, prints a row, and returns the peer's time over ours.
inline double compare(const std::string& name, Work work, const std::function<void()>& ours,
                      const std::function<void()>& peer) {
  const std::vector<Timing> timings = measure({ours, peer}, wait);
  return add_row(name, work, timings[0], timings[1], "");
}

/// The same beside the fastest vendor's library. `check` first verifies each against weft.
inline double compare_with_vendors(const std::string& name, Work work, const std::function<void()>& ours,
                                   const std::function<void()>& vendor, const std::function<void()>& check,
                                   const Pace& pace = {}) {
  const std::vector<std::string> names = vendor_names();
  std::vector contenders{ours};
  for (std::size_t v = 0; v < names.size(); ++v) {
    select_vendor(v);
    try {
      check();
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(text(error.what(), " (", names[v], ")"));
    }
    contenders.emplace_back([&vendor, v] {
      select_vendor(v);
      vendor();
    });
  }
  const std::vector<Timing> timings = measure(contenders, wait, pace);
  std::size_t best = 1;
  for (std::size_t c = 2; c < timings.size(); ++c) best = timings[c].speed > timings[best].speed ? c : best;
  return add_row(name, work, timings[0], timings[best], names[best - 1]);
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
