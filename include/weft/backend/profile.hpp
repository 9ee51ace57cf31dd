// Names launches to NVIDIA's profilers, and under WEFT_PROFILE=1 keeps the table that is printed at exit.
#pragma once

#include <cstdlib>
#include <exception>
#include <string>
#include <utility>

#include "weft/backend/hooks.hpp"
#include "weft/backend/host/shared_count.hpp"
#include "weft/backend/observer.hpp"
#include "weft/base/error.hpp"
#include "weft/base/timer.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <nvtx3/nvToolsExt.h>

#include "weft/backend/cuda/instance.hpp"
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
    Row** link = &rows_;
    while (*link != nullptr && (*link)->label != label) link = &(*link)->next;
    Row* const row = *link != nullptr ? std::exchange(*link, (*link)->next) : new Row{std::string(label)};
    ++row->calls;
    row->seconds += seconds;
    for (link = &rows_; *link != nullptr && (*link)->seconds >= row->seconds;) link = &(*link)->next;
    row->next = std::exchange(*link, row);
  }

  [[gnu::cold, gnu::noinline]] void add_memory(bool on_host, Index bytes) {
    const SpinLock lock(held_);
    Memory& memory = on_host ? host_ : device_;
    memory.now += bytes;
    memory.peak = max(memory.peak, memory.now);
  }

 private:
  struct Row {
    std::string label;
    long long calls = 0;
    double seconds = 0;
    Row* next = nullptr;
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
    for (const Row* row = rows_; row != nullptr; row = row->next) {
      std::fprintf(stderr, "%12.3f %10lld %12.2f  %s\n", row->seconds * 1e3, row->calls,
                   row->seconds * 1e6 / static_cast<double>(row->calls), row->label.c_str());
    }
    Message peaks;
    peaks << "Peak memory in views: " << host_.peak << " bytes on the host";
    if (!std::is_same_v<DefaultExecutionSpace, DefaultHostExecutionSpace>)
      peaks << ", " << device_.peak << " bytes on the GPU";
    std::fprintf(stderr, "%s\n", peaks.text());
  }

  bool held_ = false;
  Row* rows_ = nullptr;  // the slowest first; a std::vector would slow every program's compilation
  Memory host_;
  Memory device_;
};

[[gnu::cold, gnu::noinline]] inline void observe_memory(const Event::Memory& memory, Index bytes) {
  const Event event{Event::allocation,
                    memory.label,
                    false,
                    memory,
                    {},
                    static_cast<std::size_t>(bytes < 0 ? -bytes : bytes)};
  bytes > 0 ? observer->begin(event) : observer->end(event);
}

// `bytes` is negative for a release.
template <class Memory>
void profile_memory(std::string_view label, const void* data, Index bytes) {
  if (Profile* const profile = Profile::instance()) profile->add_memory(on_host<Memory>, bytes);
  if (observer != nullptr && bytes != 0) observe_memory({label, Memory::name(), data}, bytes);
}

inline void open_range([[maybe_unused]] std::string_view label) {
#ifdef WEFT_BACKEND_CUDA
  char name[256];
  name[label.copy(name, sizeof name - 1)] = '\0';
  nvtxRangePushA(name);
#endif
}

inline void close_range() {
#ifdef WEFT_BACKEND_CUDA
  nvtxRangePop();
#endif
}

template <HostExecutionSpace Space>
bool is_capturing(const Space& /*space*/) {
  return false;
}

// A library call counts once, under its own name, whatever it launches.
WEFT_SHARED_SYMBOL inline constinit thread_local bool inside_profiled_launch = false;

// Spans one public call that launches kernels. Under WEFT_PROFILE or an Observer it waits before and after.
template <class Space>
class ProfiledLaunch {
 public:
  ProfiledLaunch(const Space& space, std::string_view label, Event::Kind kind = Event::loop,
                 const Event* details = nullptr)
      : space_(space), label_(label), kind_(kind), details_(details) {
    on_host_call("launch", label);
    if (Profile::instance() != nullptr || observer != nullptr) [[unlikely]]
      start();
    open_range(label);
  }

  // The fence may find that a kernel has failed.
  ~ProfiledLaunch() noexcept(false) {
    close_range();
    if (start_ != 0) [[unlikely]]
      stop();
  }

  ProfiledLaunch(const ProfiledLaunch&) = delete;
  ProfiledLaunch& operator=(const ProfiledLaunch&) = delete;

 private:
  Event event() const {
    return details_ != nullptr ? *details_ : Event{kind_, label_, !on_host<Space> && !simulates_device};
  }

  [[gnu::cold, gnu::noinline]] void start() {
    if (inside_kernel() || inside_profiled_launch || is_capturing(space_)) return;
    space_.fence(label_);
    inside_profiled_launch = true;
    if (observer != nullptr) observer->begin(event());
    start_ = steady_nanoseconds();
  }

  [[gnu::cold, gnu::noinline]] void stop() {
    inside_profiled_launch = false;
    if (std::uncaught_exceptions() == 0) space_.fence(label_);
    if (Profile* const profile = Profile::instance())
      profile->add_launch(label_, 1e-9 * static_cast<double>(steady_nanoseconds() - start_));
    if (observer != nullptr) observer->end(event());
  }

  const Space& space_;
  std::string_view label_;
  Event::Kind kind_;
  const Event* details_;
  std::int64_t start_ = 0;
};

}  // namespace WEFT_NAMESPACE::detail

namespace WEFT_NAMESPACE {

/// Opens and closes a named stretch of the program, for NVIDIA's profilers and an Observer. Regions nest.
inline void push_region(std::string_view label) {
  detail::open_range(label);
  if (detail::observer != nullptr) detail::observer->begin({Event::region, label});
}

inline void pop_region() {
  if (detail::observer != nullptr) detail::observer->end({Event::region, {}});
  detail::close_range();
}

}  // namespace WEFT_NAMESPACE
