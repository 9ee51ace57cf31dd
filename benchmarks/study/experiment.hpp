// What a study is made of: experiments, in which contenders do the same work on the same arrays.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace study {

using Index = std::int64_t;
using Action = std::function<void()>;
using Tags = std::vector<std::pair<std::string, std::string>>;

/// What limits a kernel, and so the unit of its work and the peak that it is held against.
enum class Limit { double_flops, float_flops, bandwidth };

/// Where a contender's result goes. `check` follows `reset` and one call, and throws if the result is wrong.
struct Output {
  Action reset;
  Action check;
};

/// A part of one call that behaves as the whole does, and is short enough to simulate.
struct Sample {
  Action run = nullptr;
  double share = 1;
};

struct Contender {
  std::string name;
  Tags tags;
  Action run;
  Output output;
  Sample sample = {};
  double work_share = 1;  // of the experiment's work
  bool is_tuned = false;  // it picks its instructions at run time, so a simulator would run other code
  std::function<double()> error = nullptr;  // of the result of the last call, beside a product in double
};

/// Contenders over arrays that exist. `load` fills the inputs.
struct Trial {
  Action load;
  std::vector<Contender> contenders;
};

/// One size of one comparison. Experiments of one name form a series, and are listed by rising size.
struct Experiment {
  std::string name;
  Tags tags;
  Index size;
  Limit limit;
  double work;   // of one call, in flops or bytes
  double bytes;  // of all the arrays
  std::function<Trial()> prepare;
};

using Plan = std::vector<Experiment>;

/// The sizes that the user chose. An empty list leaves them to the study.
struct Sizes {
  std::vector<Index> edges;
  std::vector<Index> lengths;
  std::vector<Index> samples;
};

inline std::vector<Index> chosen_or(const std::vector<Index>& chosen, const std::vector<Index>& usual) {
  return chosen.empty() ? usual : chosen;
}

/// `factor` n^`power`, which cannot overflow.
inline double scaled(double factor, Index n, int power = 1) {
  return power == 0 ? factor : scaled(factor * static_cast<double>(n), n, power - 1);
}

Plan layout_plan(const Sizes& sizes);
Plan sizes_plan(const Sizes& sizes);
Plan abstraction_plan(const Sizes& sizes);
Plan matmul_plan(const Sizes& sizes);
Plan checks_plan(const Sizes& sizes);
Plan pi_plan(const Sizes& sizes);

/// Experiments that reach the machine's peaks.
Plan peak_plan();

struct Study {
  std::string name;
  std::string summary;
  Plan (*plan)(const Sizes&);
  int warm_ups = 1;
  int runs = 5;
  int weight = 1;  // its part of a budget that several studies share
  bool wants_energy = false;
  bool wants_opcodes = false;
  bool wants_memory = false;
};

}  // namespace study
