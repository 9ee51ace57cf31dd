// The results of a run, and the forms in which they leave the program.
#pragma once

#include "machine/machine.hpp"
#include "meters/meters.hpp"

namespace study {

/// The times of one call. `spread` is the interquartile range over the median.
struct Timing {
  double median = 0;
  double least = 0;
  double most = 0;
  double spread = 0;
  int runs = 0;
  long calls_per_run = 1;
};

Timing summarise(std::vector<double> seconds, long calls_per_run);

/// One contender at one size. Its result has been verified.
struct Row {
  std::string study;
  std::string experiment;
  std::string variant;
  Index size;
  Tags tags;
  Limit limit;
  double work;
  Timing seconds;
  std::map<std::string, Reading> readings = {};  // counters, opcodes, energy, memory and error

  double rate() const { return 1e-9 * work / seconds.median; }
  const char* unit() const { return limit == Limit::bandwidth ? "GB/s" : "GFLOP/s"; }
};

struct LeftOut {
  std::string study;
  std::string experiment;
  Index size;
  std::string reason;
};

struct Results {
  std::string label;
  std::string started;  // in UTC
  Machine machine;
  std::map<Limit, double> peak;  // in the units of a row's rate
  std::vector<Row> rows;
  std::vector<LeftOut> left_out;
  bool complete = false;

  double share_of_peak(const Row& row) const { return row.rate() / peak.at(row.limit); }
};

std::string as_json(const Results& results);
std::string as_csv(const Results& results);

/// The machine and its peaks.
std::string as_heading(const Results& results);

/// One study's tables. If `brief`, a long one shows only its fastest and slowest variants.
std::string as_tables(const Results& results, const Study& study, bool brief);

/// Throws unless `save` could write files of this stem. It changes none of them.
void require_writable(const std::string& stem);

/// Replaces <stem>.json and <stem>.csv, each in one step.
void save(const Results& results, const std::string& stem);

}  // namespace study
