// Kokkos's start and end. weft needs neither, so these only apply the settings and run a tool.
#pragma once

#include <algorithm>
#include <charconv>
#include <functional>
#include <iostream>
#include <optional>

#include "tools.hpp"

namespace Kokkos {

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a type
#define WEFT_DETAIL_SETTING(Type, name)                        \
 public:                                                       \
  InitializationSettings& set_##name(Type value) {             \
    name##_ = std::move(value);                                \
    return *this;                                              \
  }                                                            \
  bool has_##name() const { return name##_.has_value(); }      \
  Type get_##name() const { return name##_.value_or(Type{}); } \
                                                               \
 private:                                                      \
  std::optional<Type> name##_
// NOLINTEND(bugprone-macro-parentheses)

/// Each setting has `set_`, `has_` and `get_` functions.
class InitializationSettings {
  WEFT_DETAIL_SETTING(int, num_threads);
  WEFT_DETAIL_SETTING(int, device_id);
  WEFT_DETAIL_SETTING(std::string, map_device_id_by);
  WEFT_DETAIL_SETTING(bool, disable_warnings);
  WEFT_DETAIL_SETTING(bool, print_configuration);
  WEFT_DETAIL_SETTING(std::string, tools_libs);
};

#undef WEFT_DETAIL_SETTING

inline void print_configuration(std::ostream& out, bool /*verbose*/ = false) {
  weft::print_configuration(out);
}

namespace weft_detail {

struct Runtime {
  bool started = false;
  bool ended = false;
  std::vector<std::function<void()>> finalize_hooks;

  WEFT_SHARED_SYMBOL static Runtime& state() {
    static auto& runtime = *new Runtime;
    return runtime;
  }
};

inline int number_in(std::string_view text, std::string_view source, int least) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && end == text.data() + text.size() && number >= least) return number;
  throw weft::Error("Kokkos::initialize: " + std::string(source) + " is \"" + std::string(text) +
                    "\", but must be an integer from " + std::to_string(least));
}

// `name` is as on the command line, after --kokkos-. False if there is no such setting.
inline bool apply(InitializationSettings& settings, std::string_view name, std::string_view value,
                  std::string_view source) {
  const bool is_on = value != "0" && value != "false" && value != "no";
  if (name == "num-threads") {
    settings.set_num_threads(number_in(value, source, 1));
  } else if (name == "device-id") {
    settings.set_device_id(number_in(value, source, 0));
  } else if (name == "map-device-id-by") {
    settings.set_map_device_id_by(std::string(value));
  } else if (name == "tools-libs") {
    settings.set_tools_libs(std::string(value));
  } else if (name == "print-configuration") {
    settings.set_print_configuration(is_on);
  } else if (name == "disable-warnings") {
    settings.set_disable_warnings(is_on);
  } else {
    return false;
  }
  return true;
}

inline InitializationSettings settings_in_environment() {
  InitializationSettings settings;
  for (const auto& [variable, name] : {std::pair{"KOKKOS_NUM_THREADS", "num-threads"},
                                       {"KOKKOS_DEVICE_ID", "device-id"},
                                       {"KOKKOS_MAP_DEVICE_ID_BY", "map-device-id-by"},
                                       {"KOKKOS_PROFILE_LIBRARY", "tools-libs"},
                                       {"KOKKOS_TOOLS_LIBS", "tools-libs"},
                                       {"KOKKOS_PRINT_CONFIGURATION", "print-configuration"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0')
      apply(settings, name, value, variable);
  }
  return settings;
}

// Without a device id, the ranks that a launcher puts on one node take its GPUs in turn.
inline void choose_device(const InitializationSettings& settings) {
  if (settings.has_map_device_id_by() && settings.get_map_device_id_by() != "mpi_rank")
    throw weft::Error("Kokkos::initialize: map-device-id-by is \"" + settings.get_map_device_id_by() +
                      "\", but must be mpi_rank");
  if (settings.has_device_id()) return use_device(settings.get_device_id(), false);
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                               "SLURM_LOCALID", "PMI_LOCAL_RANK"}) {
    if (const char* rank = std::getenv(variable)) return use_device(number_in(rank, variable, 0), true);
  }
}

inline void unload_tool() {
  weft::set_observer(nullptr);
  delete std::exchange(Tool::loaded(), nullptr);
}

inline void start(const InitializationSettings& settings) {
  if (Runtime::state().started) throw weft::Error("Kokkos::initialize has been called before");
  if (settings.has_num_threads())
    use_threads(number_in(std::to_string(settings.get_num_threads()), "num_threads", 1));
  choose_device(settings);
  // Of a list, the first library loads the others.
  if (const std::string list = settings.get_tools_libs(); !list.empty()) {
    weft::set_observer(Tool::loaded() = new Tool(list.substr(0, list.find(';'))));
    static_cast<void>(std::atexit(unload_tool));
  }
  Runtime::state().started = true;
  if (settings.get_print_configuration()) Kokkos::print_configuration(std::cout);
}

}  // namespace weft_detail

inline bool is_finalized() { return weft_detail::Runtime::state().ended; }
inline bool is_initialized() { return weft_detail::Runtime::state().started && !is_finalized(); }

/// The settings win over the environment's.
inline void initialize(const InitializationSettings& given = {}) {
  InitializationSettings settings = weft_detail::settings_in_environment();
  if (given.has_num_threads()) settings.set_num_threads(given.get_num_threads());
  if (given.has_device_id()) settings.set_device_id(given.get_device_id());
  if (given.has_map_device_id_by()) settings.set_map_device_id_by(given.get_map_device_id_by());
  if (given.has_print_configuration()) settings.set_print_configuration(given.get_print_configuration());
  if (given.has_tools_libs()) settings.set_tools_libs(given.get_tools_libs());
  weft_detail::start(settings);
}

/// Takes the --kokkos- arguments out of the list. Throws weft::Error for one that it does not know.
inline void initialize(int& argc, char** argv) {
  constexpr std::string_view prefix = "--kokkos-";
  const auto is_ours = [&](std::string_view argument) { return argument.starts_with(prefix); };
  InitializationSettings settings;
  for (int a = 0; a < argc; ++a) {
    const std::string_view argument = argv[a];
    if (!is_ours(argument)) continue;
    const std::string_view flag = argument.substr(0, argument.find('='));
    if (!weft_detail::apply(settings, flag.substr(prefix.size()),
                            argument.substr(std::min(flag.size() + 1, argument.size())), flag))
      throw weft::Error("Kokkos::initialize: weft has no setting " + std::string(flag));
  }
  Kokkos::initialize(settings);
  const auto kept = static_cast<int>(std::remove_if(argv, argv + argc, is_ours) - argv);
  if (kept < argc) argv[argc = kept] = nullptr;
}

inline void push_finalize_hook(std::function<void()> hook) {
  weft_detail::Runtime::state().finalize_hooks.push_back(std::move(hook));
}

/// Views may outlive this.
inline void finalize() {
  if (!is_initialized()) throw weft::Error("Kokkos::finalize needs a Kokkos::initialize before it");
  auto& hooks = weft_detail::Runtime::state().finalize_hooks;
  for (; !hooks.empty(); hooks.pop_back()) std::function(hooks.back())();
  weft::fence("Kokkos::finalize");
  weft_detail::unload_tool();
  weft_detail::Runtime::state().ended = true;
}

class ScopeGuard {
 public:
  ScopeGuard(int& argc, char** argv) { Kokkos::initialize(argc, argv); }
  explicit ScopeGuard(const InitializationSettings& settings = {}) { Kokkos::initialize(settings); }
  ~ScopeGuard() noexcept(false) {
    if (is_initialized()) Kokkos::finalize();
  }
  ScopeGuard(const ScopeGuard&) = delete;
  ScopeGuard& operator=(const ScopeGuard&) = delete;
};

}  // namespace Kokkos
