// Events, which mark a place in a stream's work.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "weft/backend/gpu/runtime.hpp"
#include "weft/base/array.hpp"
#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE::detail {

// Keeps events for reuse. Giving one back makes no call to the runtime, so a graph's callback may do it.
class SpareEvents {
 public:
  // Never destroyed, because static views and markers may be released after any destructor of ours.
  WEFT_SHARED_SYMBOL static SpareEvents& instance() {
    static SpareEvents& events = *new SpareEvents;
    return events;
  }

  GpuRuntime::Status take(GpuRuntime::Event* event) {
    std::unique_lock lock(mutex_);
    if (events_.empty()) {
      lock.unlock();
      return GpuRuntime::create_event(event);
    }
    *event = events_.back();
    events_.pop_back();
    return {};
  }

  void give_back(GpuRuntime::Event event) {
    const std::lock_guard lock(mutex_);
    events_.push_back(event);
  }

 private:
  std::mutex mutex_;
  std::vector<GpuRuntime::Event> events_;
};

// The work that a stream held at one moment. In a capture, that is a set of the graph's nodes.
class GpuEvent : public std::enable_shared_from_this<GpuEvent> {
  using Runtime = GpuRuntime;

 public:
  explicit GpuEvent(Runtime::Stream stream) : GpuEvent() {
    const Runtime::DeviceGuard device;
    captured_ = Runtime::graph_of(stream, &capture_) != nullptr;
    Runtime::check(SpareEvents::instance().take(&event_), "create an event");
    Runtime::check(Runtime::record(stream, event_), "record an event");
  }

  // A capture that is still under way may know its event, so that one is not reused.
  ~GpuEvent() {
    if (event_ == Runtime::Event{}) return;
    if (captured_) {
      Runtime::check_quietly(Runtime::destroy_event(event_), "destroy an event");
    } else {
      SpareEvents::instance().give_back(event_);
    }
  }

  GpuEvent(const GpuEvent&) = delete;
  GpuEvent& operator=(const GpuEvent&) = delete;

  // Orders the stream's later work after this. A stream that waits for a captured event joins its capture.
  void wait_in(Runtime::Stream stream) const {
    const Runtime::DeviceGuard device;
    unsigned long long capture = 0;
    Runtime::Graph graph = Runtime::graph_of(stream, &capture);
    if (captured_ && stream == Runtime::default_stream()) refuse("the default instance");
    if (captured_ && graph != Runtime::Graph{} && capture != capture_) refuse("another capture");
    if (captured_ || graph == Runtime::Graph{})
      return Runtime::check(Runtime::wait(stream, event_), "wait for a marker");
    // The replays wait for the event's latest record, so it must not be reused while the graph lives.
    using Holder = std::shared_ptr<const GpuEvent>;
    Runtime::give_to_graphs(Array{graph}, new Holder(shared_from_this()),
                            [](void* holder) { delete static_cast<Holder*>(holder); });
    Runtime::check(Runtime::wait_in_replays(stream, event_), "wait for a marker");
  }

  void wait_on_host() const {
    if (captured_) refuse("a host space");
    const Runtime::DeviceGuard device;
    const Runtime::RelaxedCapture relaxed;
    const Runtime::Status status = Runtime::finish_event(event_);
    if (!Runtime::has_shut_down(status)) Runtime::check(status, "finish the work before a marker");
  }

 private:
  GpuEvent() = default;  // so that the destructor runs if the other constructor throws

  // Throws before a call that would make the capture fail.
  [[noreturn]] static void refuse(const char* waiter) {
    throw_error(Message() << waiter << " cannot wait for a marker that was recorded in a stream capture");
  }

  Runtime::Event event_{};
  bool captured_ = false;
  unsigned long long capture_ = 0;
};

}  // namespace WEFT_NAMESPACE::detail
