// How a public call hands itself to the graph that its thread is recording, or refuses to be recorded.
#pragma once

#include <string_view>
#include <utility>

#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE::detail {

// A closure on the heap that makes one public call again. It holds copies of the call's arguments, and so
// keeps their views alive. Function pointers are cheaper to compile for each kernel than virtual functions.
struct RecordedCall {
  void* closure;
  void (*replay)(void* closure, std::string_view label);
  void (*destroy)(void* closure);
};

struct Recorder {
  std::string_view space_name;
  const void* instance;
  void* calls;
  void (*add)(void* calls, std::string_view label, const RecordedCall& call);  // owns it, also if it throws
  bool copies_host_memory = false;                                             // to or from a device
};

WEFT_SHARED_SYMBOL inline constinit thread_local Recorder* recorder = nullptr;

inline bool is_recording() { return __builtin_expect(static_cast<long>(recorder != nullptr), 0) != 0; }

// While one lives, this thread's calls go to that recorder, or run if it is null.
class RecorderScope {
 public:
  explicit RecorderScope(Recorder* current) : outer_(std::exchange(recorder, current)) {}
  ~RecorderScope() { recorder = outer_; }
  RecorderScope(const RecorderScope&) = delete;
  RecorderScope& operator=(const RecorderScope&) = delete;

 private:
  Recorder* outer_;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_unrecordable(const char* action,
                                                                      std::string_view label,
                                                                      const char* fix) {
  Message message;
  message << "cannot " << action;
  if (!label.empty()) message << " " << in_quotes(label);
  throw_error(message << " while a graph is being recorded; " << fix);
}

// `action` completes "cannot ...".
inline void refuse_recording(const char* action, std::string_view label = {},
                             const char* fix = "do that before or after record") {
  if (is_recording()) throw_unrecordable(action, label, fix);
}

// A CPU's instances all run their work at once. They still have numbers, so that a recording tells them apart
// as it does on a GPU.
WEFT_SHARED_SYMBOL inline unsigned new_instance_number() {
  static unsigned count = 0;
  return __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
}

template <class Space>
[[gnu::cold, gnu::noinline]] void check_recorded_instance(const Space& space, std::string_view label) {
  if (recorder->space_name != Space::name() ||
      !is_same_instance(space, *static_cast<const Space*>(recorder->instance))) {
    throw_unrecordable("use another instance for", label, "pass it the instance that record was given");
  }
}

// Each launch of the graph will call closure(label). A public call does this after its checks, in place of
// its work. Nothing is being recorded during a replay, so the closure can simply repeat the call.
template <class Space, class Closure>
[[gnu::cold]] void record_call(const Space& space, std::string_view label, Closure closure) {
  check_recorded_instance(space, label);
  recorder->add(recorder->calls, label,
                {new Closure(static_cast<Closure&&>(closure)),
                 [](void* kept, std::string_view name) { (*static_cast<Closure*>(kept))(name); },
                 [](void* kept) { delete static_cast<Closure*>(kept); }});
}

}  // namespace WEFT_NAMESPACE::detail
