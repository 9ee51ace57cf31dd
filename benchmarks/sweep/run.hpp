// Runs the rows of a section, and prints them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench::sweep {

struct Options {
  std::vector<std::string> sections{"sweep"};
  std::vector<std::string> only;  // kinds, such as "gemv", or rows, such as "gemv/2"
  std::uint64_t seed = 0;
  int draws = 3;
  bool quick = false;
};

/// Writes <section>.json in the working folder, and returns how many rows failed.
int run(const Options& options);

}  // namespace bench::sweep
