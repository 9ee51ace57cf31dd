// Runs a hidden test case in a new process, for tests that abort, exit or need their own environment.
#pragma once

#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace test {

struct Child {
  int status;
  std::string output;  // standard output and standard error together

  bool aborted() const { return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT; }
  bool passed() const { return status == 0 && output.find("All tests passed") != std::string::npos; }
};

/// Runs the case of this name, which is tagged [.] and holds no comma, bracket or quote. `environment` is a
/// list such as "A=1 B=2". A fork alone would not do: CUDA and OpenMP do not survive one.
inline Child run_child(const std::string& test_case, const std::string& environment = "") {
  const std::string command = "ulimit -c 0; exec env " + environment + " '" +
                              std::filesystem::read_symlink("/proc/self/exe").string() + "' '" + test_case +
                              "' 2>&1";
  std::FILE* const pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  if (pipe == nullptr) throw std::runtime_error("cannot run: " + command);
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  return {pclose(pipe), output};
}

}  // namespace test
