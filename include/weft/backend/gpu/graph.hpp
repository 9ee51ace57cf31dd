// Captures a graph's calls as a graph of the GPU's runtime, and launches that.
#pragma once

#include "weft/backend/gpu/memory.hpp"
#include "weft/backend/host/graph.hpp"

namespace WEFT_NAMESPACE::detail {

// The calls are captured on a stream of their own. The default stream cannot be captured, and other threads
// may be using the instance.
template <class Space, class Runtime = GpuRuntime>
class CapturedGraph {
 public:
  CapturedGraph(const Space& space, const std::function<void()>& replay, bool copies_host_memory)
      : outlives_launches_(copies_host_memory || Runtime::is_per_thread(stream_of(space).handle())) {
    const typename Runtime::DeviceGuard device;
    refuse_capture(space, "record a graph", {});
    Capture capture({{}, &memory_, new_scratch(space)});
    replay();
    capture.instantiate(&graph_);
  }

  // The runtime lets a launch finish, and the pool reuses GPU memory only after the work on weft's streams.
  // That leaves out host memory, and another thread's own stream.
  ~CapturedGraph() {
    const typename Runtime::DeviceGuard device;
    if (launched_ != typename Runtime::Event{}) {
      const typename Runtime::RelaxedCapture relaxed;
      Runtime::check_quietly(Runtime::finish_event(launched_), "finish a graph's work");
      SpareEvents::instance().give_back(launched_);
    }
    Runtime::check_quietly(Runtime::destroy_executable(graph_), "destroy a graph");
  }

  CapturedGraph(const CapturedGraph&) = delete;
  CapturedGraph& operator=(const CapturedGraph&) = delete;

  void launch(const Space& space) {
    const typename Runtime::DeviceGuard device;
    refuse_capture(space, "launch a graph", {});
    typename Runtime::Stream stream = stream_of(space).handle();
    if (outlives_launches_ && launched_ == typename Runtime::Event{})
      Runtime::check(SpareEvents::instance().take(&launched_), "create an event");
    Runtime::check(Runtime::launch(graph_, stream), "launch a graph");
    if (outlives_launches_) Runtime::check(Runtime::record(stream, launched_), "record an event");
  }

 private:
  // While one lives, this thread's work goes to the graph.
  class Capture {
   public:
    explicit Capture(const GraphCapture& target) : target_(target) {
      Runtime::check(Runtime::create_stream(&target_.stream), "create a stream");
      GpuPool::instance().hold_back_waits();
      status_ = Runtime::begin_capture(target_.stream);
      if (status_ != typename Runtime::Status{}) {
        leave();
        Runtime::check(status_, "begin a graph");
      }
      graph_capture = &target_;
    }

    ~Capture() {
      if (graph_capture != nullptr) end();
      if (graph_ != typename Runtime::Graph{})
        Runtime::check_quietly(Runtime::destroy_graph(graph_), "destroy a graph");
    }

    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;

    void instantiate(typename Runtime::Executable* executable) {
      end();
      Runtime::check(status_, "capture a graph");
      Runtime::check(Runtime::instantiate(executable, graph_), "instantiate a graph");
    }

   private:
    void end() noexcept {
      graph_capture = nullptr;
      status_ = Runtime::end_capture(target_.stream, &graph_);
      leave();
    }

    void leave() const noexcept {
      GpuPool::instance().allow_waits();
      Runtime::check_quietly(Runtime::destroy_stream(target_.stream), "destroy a stream");
    }

    GraphCapture target_;
    typename Runtime::Graph graph_{};
    typename Runtime::Status status_{};
  };

  // Each reduction leaves the counter at zero, so the graph needs no node that clears it.
  ReductionScratch* new_scratch(const Space& space) {
    auto* const scratch = static_cast<ReductionScratch*>(memory_.take(sizeof(ReductionScratch)));
    if (scratch == nullptr) throw_no_workspace(Runtime::Memory::name(), sizeof(ReductionScratch));
    zero_bytes(space, scratch, sizeof *scratch);
    if (Runtime::is_per_thread(stream_of(space).handle())) space.fence();
    return scratch;
  }

  bool outlives_launches_;
  GraphMemory memory_;
  typename Runtime::Executable graph_{};
  typename Runtime::Event launched_{};
};

template <std::same_as<GpuRuntime::Space> Space>
  requires GpuRuntime::has_graphs
class ExecutableGraph<Space> : public CapturedGraph<Space> {
 public:
  using CapturedGraph<Space>::CapturedGraph;
};

}  // namespace WEFT_NAMESPACE::detail
