// Collects the rows of a run, for a JSON file.
#pragma once

#include <string>

namespace bench {

struct Row {
  std::string name;
  double seconds;
  double peer_seconds;
  double ratio;
  std::string peer{};  // the fastest vendor's library, or empty
};

void record(const Row& row);

/// The rows so far, after the lines that describe the machine. docs/performance.md gives the format.
std::string results_as_json(const std::string& configuration);

}  // namespace bench
