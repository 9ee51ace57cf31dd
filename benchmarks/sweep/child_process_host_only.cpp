// Runs jobs in a child process, which sends their outcomes through a pipe.
#include "sweep/child_process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <system_error>

namespace bench::sweep {
namespace {

void require_success(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

// A message is a sign, the text and a null.
void send(int pipe, const Outcome& outcome) {
  if (dprintf(pipe, "%c%s%c", outcome.failed ? '-' : '+', outcome.text.c_str(), '\0') < 0) std::_Exit(1);
}

std::optional<Outcome> receive(int pipe) {
  std::string message;
  for (char next = 0; read(pipe, &next, 1) == 1; message += next) {
    if (next == '\0') return Outcome{message.front() == '-', message.substr(1)};
  }
  return std::nullopt;
}

[[noreturn]] void work(int pipe, std::size_t first, std::size_t count,
                       const std::function<std::string(std::size_t)>& job) {
  try {
    for (std::size_t number = first; number < count; ++number) send(pipe, {false, job(number)});
  } catch (const std::exception& error) {
    send(pipe, {true, error.what()});
  }
  std::exit(0);
}

std::string cause_of_end(int status) {
  if (WIFSIGNALED(status)) return std::string("the process ended: ") + strsignal(WTERMSIG(status));
  return "the process exited with status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

void run_in_child(std::size_t count, const std::function<std::string(std::size_t)>& job,
                  const std::function<void(std::size_t, const Outcome&)>& take) {
  for (std::size_t next = 0; next < count;) {
    int ends[2];
    require_success(pipe(ends) == 0, "pipe");
    require_success(std::fflush(nullptr) == 0, "fflush");
    const pid_t child = fork();
    require_success(child >= 0, "fork");
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0) work(ends[1], next, count, job);

    bool gave_its_reason = false;
    while (const std::optional<Outcome> outcome = receive(ends[0])) {
      gave_its_reason = outcome->failed;
      take(next++, *outcome);
    }
    close(ends[0]);
    int status = 0;
    require_success(waitpid(child, &status, 0) == child, "waitpid");
    if (next < count && !gave_its_reason) take(next++, {true, cause_of_end(status)});
  }
}

}  // namespace bench::sweep
