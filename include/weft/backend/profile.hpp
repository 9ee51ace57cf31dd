// Names launches to NVIDIA's profilers, and under WEFT_PROFILE=1 keeps the table that is printed at exit.
#pragma once

#include <cstdlib>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "weft/backend/host/shared_count.hpp"
#include "weft/base/error.hpp"
#include "weft/base/timer.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace WEFT_NAMESPACE::detail {

class Profile {
 public:
  // Null when profiling is off. Never destroyed, because static views may be released after the report.
  WEFT_SHARED_SYMBOL static Profile* instance() {
    static Profile* const profile = start();
    return profile;
  }

  [[gnu::cold, gnu::noinline]] void add_launch(std::string_view label, double seconds) {
    const SpinLock lock(held_);
    std::size_t row = 0;
    while (row < rows_.size() && rows_[row].label != label) ++row;
    if (row == rows_.size()) rows_.push_back({std::string(label)});
    ++rows_[row].calls;
    rows_[row].seconds += seconds;
    for (; row > 0 && rows_[row].seconds > rows_[row - 1].seconds; --row)
      std::swap(rows_[row], rows_[row - 1]);
  }

  [[gnu::cold, gnu::noinline]] void add_memory(bool on_host, Index bytes) {
    const SpinLock lock(held_);
    Memory& memory = on_host ? host_ : device_;
    memory.now += bytes;
    memory.peak = larger(memory.peak, memory.now);
  }

 private:
  struct Row {
    std::string label;
    long long calls = 0;
    double seconds = 0;
  };

  struct Memory {
    Index now = 0;
    Index peak = 0;
  };

  [[gnu::cold, gnu::noinline]] static Profile* start() {
    if (!is_switched_on("WEFT_PROFILE")) return nullptr;
    static_cast<void>(std::atexit([] { instance()->report(); }));
    return new Profile;
  }

  [[gnu::cold]] void report() {
    const SpinLock lock(held_);
    std::fprintf(stderr, "weft profile\n%12s %10s %12s  %s\n", "total, ms", "calls", "each, us", "kernel");
    for (const Row& row : rows_) {
      std::fprintf(stderr, "%12.3f %10lld %12.2f  %s\n", row.seconds * 1e3, row.calls,
                   row.seconds * 1e6 / static_cast<double>(row.calls), row.label.c_str());
    }
    Message peaks;
    peaks << "Peak memory in views: " << host_.peak << " bytes on the host";
    if (!std::is_same_v<DefaultExecutionSpace, DefaultHostExecutionSpace>)
      peaks << ", " << device_.peak << " bytes on the GPU";
    std::fprintf(stderr, "%s\n", peaks.text());
  }

  bool held_ = false;
  std::vector<Row> rows_;  // the slowest first
  Memory host_;
  Memory device_;
};

template <class Memory>
void profile_memory(Index bytes) {
  if (Profile* const profile = Profile::instance()) profile->add_memory(on_host<Memory>, bytes);
}

// A library call counts once, under its own name, whatever it launches.
WEFT_SHARED_SYMBOL inline constinit thread_local bool inside_profiled_launch = false;

// Spans one public call that launches kernels. Under WEFT_PROFILE it waits before and after.
template <class Space>
class ProfiledLaunch {
 public:
  ProfiledLaunch(const Space& space, std::string_view label) : space_(space), label_(label) {
    if (Profile::instance() != nullptr && !inside_kernel() && !inside_profiled_launch) [[unlikely]] {
      space.fence(label);
      inside_profiled_launch = true;
      start_ = steady_nanoseconds();
    }
#ifdef WEFT_BACKEND_CUDA
    char name[256];
    name[label.copy(name, sizeof name - 1)] = '\0';
    nvtxRangePushA(name);
#endif
  }

  // The fence may find that a kernel has failed.
  ~ProfiledLaunch() noexcept(false) {
#ifdef WEFT_BACKEND_CUDA
    nvtxRangePop();
#endif
    if (start_ == 0) return;
    inside_profiled_launch = false;
    if (std::uncaught_exceptions() > 0) return;
    space_.fence(label_);
    Profile::instance()->add_launch(label_, 1e-9 * static_cast<double>(steady_nanoseconds() - start_));
  }

  ProfiledLaunch(const ProfiledLaunch&) = delete;
  ProfiledLaunch& operator=(const ProfiledLaunch&) = delete;

 private:
  const Space& space_;
  std::string_view label_;
  std::int64_t start_ = 0;
};

}  // namespace WEFT_NAMESPACE::detail
