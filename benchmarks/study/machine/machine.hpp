// The machine and the build, and what the runner needs from a CPU or a GPU.
#pragma once

#include <map>

#include "experiment.hpp"

namespace study {

struct Machine {
  std::string processor;  // where kernels run
  bool is_gpu = false;
  int threads = 1;
  double memory_bytes = 0;
  double free_bytes = 0;
  std::map<std::string, double> cache_bytes;
  std::string bus_id;  // a GPU's
  Tags build;
};

Machine this_machine();

/// Starts the vendor's BLAS on the first call.
const std::string& vendor_name();

// The CPU and the GPU each supply the rest.

/// Fills in the processor, its memory and its caches.
void describe_processor(Machine& machine);

/// The seconds that so many calls take, once earlier work has finished: by the device's timers on a GPU.
double time_calls(const Action& run, long calls);

/// Makes one call where the profiler counts it: Valgrind on a CPU, and ncu on a GPU.
void call_under_profiler(const Action& run);

/// The device memory that the process holds, after handing weft's idle blocks back if `trim`.
double device_bytes_in_use(bool trim);

}  // namespace study
