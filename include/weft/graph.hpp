// Graphs: launches that are recorded once, and replayed at little cost.
#pragma once

#include <concepts>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "weft/backend/graph.hpp"
#include "weft/core.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// The calls of a graph, in order.
class Recording {
 public:
  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  virtual ~Recording() = default;

  virtual void launch() = 0;

 protected:
  static void add(void* recording, std::string_view label, const RecordedCall& call) {
    Closure closure(call.closure, call.destroy);
    static_cast<Recording*>(recording)->calls_.push_back(
        {std::move(closure), call.replay, std::string(label)});
  }

  bool is_empty() const { return calls_.empty(); }

  void replay() const {
    for (const Call& call : calls_) call.replay(call.closure.get(), call.label);
  }

 private:
  using Closure = std::unique_ptr<void, void (*)(void*)>;

  struct Call {
    Closure closure;
    decltype(RecordedCall::replay) replay;
    std::string label;
  };

  std::vector<Call> calls_;
};

template <class Space>
class RecordingOn final : public Recording, public std::enable_shared_from_this<RecordingOn<Space>> {
 public:
  template <class Launches>
  RecordingOn(const Space& space, Launches& launches) : space_(space) {
    Recorder own{Space::name(), &space_, static_cast<Recording*>(this), add};
    {
      const RecorderScope scope(&own);
      launches();
    }
    copies_host_memory_ = own.copies_host_memory;
    if (!is_empty()) executable_.emplace(space_, [this] { replay(); }, copies_host_memory_);
  }

  void launch() override {
    if (is_recording()) {
      record_call(space_, "Graph::launch",
                  [self = this->shared_from_this()](std::string_view /*label*/) { self->replay(); });
      recorder->copies_host_memory |= copies_host_memory_;
    } else if (executable_.has_value()) {
      const std::lock_guard lock(mutex_);
      const ProfiledLaunch profiled(space_, "Graph::launch");
      executable_->launch(space_);
    }
  }

 private:
  Space space_;
  bool copies_host_memory_ = false;
  std::mutex mutex_;
  std::optional<ExecutableGraph<Space>> executable_;
};

struct GraphAccess;

}  // namespace detail

/// Launches that `record` has kept, with their views and workspace. It is a handle: copies share them.
class Graph {
 public:
  /// A handle to no graph.
  Graph() = default;

  /// Runs the launches, in order on the instance that they were recorded on. On a GPU it returns at once.
  /// While another graph is being recorded, it adds them to that. Throws Error if this handle has no graph.
  void launch() const {
    if (recording_ == nullptr) throw Error("Graph::launch: this Graph was never recorded, or was moved from");
    recording_->launch();
  }

 private:
  friend detail::GraphAccess;

  std::shared_ptr<detail::Recording> recording_;
};

namespace detail {

struct GraphAccess {
  static Graph graph_of(std::shared_ptr<Recording> recording) {
    Graph graph;
    graph.recording_ = std::move(recording);
    return graph;
  }
};

namespace qualified_only {

/// Calls `launches` once, and returns the work that it gives to `space` on this thread, none of which has
/// run. Meanwhile, a call that would wait, or that uses another instance, throws Error.
template <ExecutionSpace Space, std::invocable Launches>
Graph record(const Space& space, Launches&& launches) {
  refuse_recording("record another graph");
  if (inside_kernel()) throw Error("record: a kernel cannot record a graph");
  return GraphAccess::graph_of(std::make_shared<RecordingOn<Space>>(space, launches));
}

/// The same on the default instance.
template <std::invocable Launches>
Graph record(Launches&& launches) {
  return qualified_only::record(DefaultExecutionSpace{}, launches);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
