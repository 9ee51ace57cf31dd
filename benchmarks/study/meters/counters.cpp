// Reads the kernel's perf events, and the energy counters of RAPL and NVML.
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <future>

#include "meters/meters.hpp"
#include "weft/base/timer.hpp"

namespace study {
namespace {

// A count, and the nanoseconds for which the event was wanted and had a counter.
using PerfTotals = std::array<std::uint64_t, 3>;

PerfTotals read_totals(int file) {
  PerfTotals totals{};
  if (read(file, totals.data(), sizeof totals) < 0) throw std::runtime_error("A perf event cannot be read.");
  return totals;
}

// One socket's counter, which wraps around.
struct RaplPackage {
  std::string file;
  double range = 0;
  double last = 0;

  double microjoules_since_last() {
    const double before = last;
    std::ifstream(file) >> last;
    return last - before + (last < before ? range : 0);
  }
};

struct EnergyPoint {
  double seconds;
  double joules;
};

// Notes the moments at which the counter moves. NVML's moves only about ten times a second, so a reading at
// any other moment would be stale by an unknown time.
std::vector<EnergyPoint> watch(const EnergyMeter& meter, const std::future<void>& stop) {
  constexpr double least_interval = 0.05;
  const weft::Timer timer;
  std::vector<EnergyPoint> points;
  double last = meter.joules();
  while (stop.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout) {
    const double joules = meter.joules();
    const double now = timer.seconds();
    if (joules != last && now >= (points.empty() ? 0 : points.back().seconds) + least_interval)
      points.push_back({now, joules});
    last = joules;
  }
  return points;
}

}  // namespace

std::vector<PerfEvent> cache_and_instruction_events() {
  constexpr std::uint64_t l1_reads = PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_OP_READ << 8;
  return {{"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
          {"l1_reads", PERF_TYPE_HW_CACHE, l1_reads | PERF_COUNT_HW_CACHE_RESULT_ACCESS << 16},
          {"l1_read_misses", PERF_TYPE_HW_CACHE, l1_reads | PERF_COUNT_HW_CACHE_RESULT_MISS << 16},
          {"last_level_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES}};
}

PerfCounters::PerfCounters(const std::vector<PerfEvent>& events) {
  for (const PerfEvent& event : events) {
    perf_event_attr wanted{};
    wanted.size = sizeof wanted;
    wanted.type = event.type;
    wanted.config = event.config;
    wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    wanted.inherit = wanted.exclude_kernel = wanted.exclude_hv = 1;
    const auto file =
        static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (file >= 0) {
      files_[event.name] = file;
    } else if (files_.empty()) {
      problem_ = "no perf event counts " + event.name + " (" + std::strerror(errno) + ")";
      return;
    }
  }
}

PerfCounters::~PerfCounters() {
  for (const auto& named : files_) close(named.second);
}

Reading PerfCounters::count(const Action& action, long calls) const {
  if (!problem_.empty()) return {problem_};
  std::map<std::string, PerfTotals> before;
  for (const auto& [name, file] : files_) before[name] = read_totals(file);
  action();
  Reading reading{"", "perf events"};
  for (const auto& [name, file] : files_) {
    const PerfTotals after = read_totals(file);
    const auto rise = [&, &start = before[name]](int i) { return static_cast<double>(after[i] - start[i]); };
    if (rise(2) > 0) reading.values[name] = rise(0) * rise(1) / rise(2) / static_cast<double>(calls);
  }
  return reading.values.empty() ? Reading{"other programs hold the processor's counters"} : reading;
}

EnergyMeter rapl_meter(const std::string& powercap_folder) {
  std::vector<RaplPackage> packages;
  for (int zone = 0;; ++zone) {
    const std::string folder = powercap_folder + "/intel-rapl:" + std::to_string(zone);
    std::string name;
    if (!(std::ifstream(folder + "/name") >> name)) break;
    if (!name.starts_with("package")) continue;  // the platform's zone counts the packages again
    RaplPackage package{folder + "/energy_uj"};
    std::ifstream(folder + "/max_energy_range_uj") >> package.range;
    if (!(std::ifstream(package.file) >> package.last)) return {"this user may not read RAPL's counters"};
    packages.push_back(package);
  }
  if (packages.empty()) return {"this machine has no RAPL counters"};
  return {"RAPL", [packages, total = 0.0]() mutable {
            for (RaplPackage& package : packages) total += 1e-6 * package.microjoules_since_last();
            return total;
          }};
}

// NVML comes with the driver, so a machine that only builds has none to link.
EnergyMeter nvml_meter(const std::string& bus_id) {
  void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (library == nullptr) return {"NVML cannot be loaded"};
  const auto call = [library](const char* name, auto... arguments) {
    const auto function = reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(library, name));
    return function != nullptr && function(arguments...) == 0;
  };
  void* device = nullptr;
  if (!call("nvmlInit_v2") || !call("nvmlDeviceGetHandleByPciBusId_v2", bus_id.c_str(), &device))
    return {"NVML cannot find the GPU"};
  unsigned long long millijoules = 0;
  if (!call("nvmlDeviceGetTotalEnergyConsumption", device, &millijoules))
    return {"NVML has no energy counter for this GPU"};
  return {"NVML", [=]() mutable {
            call("nvmlDeviceGetTotalEnergyConsumption", device, &millijoules);
            return 1e-3 * static_cast<double>(millijoules);
          }};
}

Reading measure_energy(const EnergyMeter& meter, const Action& batch, long calls) {
  if (!meter.joules) return {meter.source};
  std::future<std::vector<EnergyPoint>> watched;
  double seconds_per_call = 0;
  {
    std::promise<void> running;  // its end stops the watch, also if a batch throws
    watched = std::async(std::launch::async, watch, meter, running.get_future());
    const weft::Timer timer;
    long made = 0;
    for (; timer.seconds() < energy_seconds; made += calls) batch();
    seconds_per_call = timer.seconds() / static_cast<double>(made);
  }
  const std::vector<EnergyPoint> points = watched.get();
  if (points.size() < 2) return {meter.source + "'s counter did not move"};
  const auto watts = [](EnergyPoint from, EnergyPoint to) {
    return (to.joules - from.joules) / (to.seconds - from.seconds);
  };
  std::vector<double> steps;
  for (std::size_t i = 1; i < points.size(); ++i) steps.push_back(watts(points[i - 1], points[i]));
  const double mean = watts(points.front(), points.back());
  return {"",
          meter.source,
          false,
          {{"joules", mean * seconds_per_call},
           {"mean_watts", mean},
           {"least_watts", *std::min_element(steps.begin(), steps.end())},
           {"peak_watts", *std::max_element(steps.begin(), steps.end())}}};
}

}  // namespace study
