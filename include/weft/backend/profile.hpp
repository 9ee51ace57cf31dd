// Under WEFT_PROFILE=1, keeps the table of kernels and memory that is printed at exit.
#pragma once

#include <cstdlib>
#include <string>
#include <utility>

#include "weft/backend/host/shared_count.hpp"
#include "weft/backend/observer.hpp"
#include "weft/base/error.hpp"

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
  Row* rows_ = nullptr;  // the slowest first; even std::forward_list would slow every program's compilation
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

}  // namespace WEFT_NAMESPACE::detail
