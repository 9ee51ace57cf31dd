// Loads a Kokkos Tools plug-in, and passes weft's events on to it.
#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "spaces.hpp"

namespace Kokkos {
namespace weft_detail {

class Tool : public weft::Observer {
 public:
  // The library stays loaded, because its static objects may outlive this.
  explicit Tool(const std::string& path) : library_(dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL)) {
    if (library_ == nullptr)
      throw weft::Error("The Kokkos tool \"" + path + "\" cannot be loaded: " + dlerror());
    constexpr std::uint64_t interface_version = 20240906;
    call<int, std::uint64_t, std::uint32_t, void*>("kokkosp_init_library", 0, interface_version, 0, nullptr);
  }

  ~Tool() override { call("kokkosp_finalize_library"); }
  Tool(const Tool&) = delete;
  Tool& operator=(const Tool&) = delete;

  void begin(const weft::Event& event) override {
    const std::string label = event.label.empty() ? "(no label)" : std::string(event.label);
    if (event.kind == weft::Event::region) return call("kokkosp_push_profile_region", label.c_str());
    if (event.kind == weft::Event::allocation) return tell_of_memory("kokkosp_allocate_data", event);
    if (event.kind == weft::Event::copy) {
      return call("kokkosp_begin_deep_copy", handle_of(event.target), std::string(event.target.label).c_str(),
                  event.target.data, handle_of(event.source), std::string(event.source.label).c_str(),
                  event.source.data, std::uint64_t{event.bytes});
    }
    // The kind of device is in the top byte: serial, OpenMP or CUDA.
    const std::uint32_t device = (event.on_gpu                                        ? 2U
                                  : std::is_same_v<DefaultHostExecutionSpace, Serial> ? 0U
                                                                                      : 1U)
                                 << 24;
    call(("kokkosp_begin_" + name_of(event.kind)).c_str(), label.c_str(), device, &open_ids().emplace_back());
  }

  void end(const weft::Event& event) override {
    if (event.kind == weft::Event::region) return call("kokkosp_pop_profile_region");
    if (event.kind == weft::Event::allocation) return tell_of_memory("kokkosp_deallocate_data", event);
    if (event.kind == weft::Event::copy) return call("kokkosp_end_deep_copy");
    call(("kokkosp_end_" + name_of(event.kind)).c_str(), open_ids().back());
    open_ids().pop_back();
  }

  // A tool has only the functions that it needs. Each declares the C structs itself, under names of its own.
  template <class... Arguments>
#ifdef __clang__
  [[clang::no_sanitize("function")]]
#endif
  void call(const char* name, Arguments... arguments) const {
    if (void* const function = dlsym(library_, name))
      reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
  }

  // Null if there is none.
  WEFT_SHARED_SYMBOL static Tool*& loaded() {
    static Tool* tool = nullptr;
    return tool;
  }

 private:
  struct SpaceHandle {
    char name[64];
  };

  // Tools know the spaces as Host, Cuda and so on.
  static SpaceHandle handle_of(const weft::Event::Memory& memory) {
    const std::string_view name = memory.space;
    SpaceHandle handle{};
    name.copy(handle.name, name.rfind("Space"));
    return handle;
  }

  static std::string name_of(weft::Event::Kind kind) {
    if (kind == weft::Event::fence) return "fence";
    return kind == weft::Event::reduce ? "parallel_reduce"
           : kind == weft::Event::scan ? "parallel_scan"
                                       : "parallel_for";
  }

  // The numbers that the tool gave this thread's kernels and fences.
  static std::vector<std::uint64_t>& open_ids() {
    static thread_local std::vector<std::uint64_t> ids;
    return ids;
  }

  void tell_of_memory(const char* name, const weft::Event& event) const {
    call(name, handle_of(event.target), std::string(event.label).c_str(), event.target.data,
         std::uint64_t{event.bytes});
  }

  void* library_;
};

}  // namespace weft_detail

namespace Profiling {

inline bool profileLibraryLoaded() { return weft_detail::Tool::loaded() != nullptr; }
inline void pushRegion(std::string_view label) { weft::push_region(label); }
inline void popRegion() { weft::pop_region(); }

inline void markEvent(const std::string& label) {
  if (profileLibraryLoaded()) weft_detail::Tool::loaded()->call("kokkosp_profile_event", label.c_str());
}

class ScopedRegion {
 public:
  explicit ScopedRegion(std::string_view label) { pushRegion(label); }
  ~ScopedRegion() { popRegion(); }
  ScopedRegion(const ScopedRegion&) = delete;
  ScopedRegion& operator=(const ScopedRegion&) = delete;
};

}  // namespace Profiling

namespace Tools = Profiling;  // NOLINT(misc-unused-alias-decls)

}  // namespace Kokkos
