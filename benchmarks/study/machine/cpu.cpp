// What the runner needs from a CPU.
#include <fstream>

#include "machine/machine.hpp"
#include "weft/base/timer.hpp"

// Valgrind counts what runs inside the function of this name.
// NOLINTNEXTLINE(misc-use-internal-linkage)
extern "C" [[gnu::noinline]] void weft_study_counted_call(const study::Action& run) {
  run();
  asm volatile("");  // a tail call would leave the function early
}

namespace study {
namespace {

// What follows the colon on the first line that starts with `key`, or nothing.
std::string field(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return line.substr(line.find_first_not_of(": \t", line.find(':')));
  }
  return {};
}

}  // namespace

void describe_processor(Machine& machine) {
  machine.processor = field("/proc/cpuinfo", "model name");
  if (machine.processor.empty()) machine.processor = "CPU";
  machine.memory_bytes = 1024 * std::stod(field("/proc/meminfo", "MemTotal"));
  machine.free_bytes = 1024 * std::stod(field("/proc/meminfo", "MemAvailable"));
  for (int index = 0;; ++index) {
    const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
    std::string level;
    std::string type;
    long kibibytes = 0;
    std::ifstream(folder + "/level") >> level;
    std::ifstream(folder + "/type") >> type;
    if (!(std::ifstream(folder + "/size") >> kibibytes)) break;
    if (type != "Instruction") machine.cache_bytes[level.insert(0, 1, 'L')] = scaled(1024, kibibytes);
  }
}

double time_calls(const Action& run, long calls) {
  const weft::Timer timer;
  for (long call = 0; call < calls; ++call) run();
  return timer.seconds();
}

void call_under_profiler(const Action& run) {
  void (*const volatile unseen)(const Action&) = weft_study_counted_call;  // or GCC calls a renamed clone
  unseen(run);
}

double device_bytes_in_use(bool /*trim*/) { return 0; }

}  // namespace study
