// Runs jobs in a child process, so that a crash or a GPU's lasting error costs only the job that caused it.
#pragma once

#include <functional>
#include <string>

namespace bench::sweep {

struct Outcome {
  bool failed;
  std::string text;  // what the job returned, or why it failed
};

/// Calls `job` in a child for each number below `count`, and `take` here with its outcome. A new child
/// carries on after a failure. This process must not have started OpenMP's threads or CUDA, which a fork
/// loses.
void run_in_child(std::size_t count, const std::function<std::string(std::size_t)>& job,
                  const std::function<void(std::size_t, const Outcome&)>& take);

}  // namespace bench::sweep
