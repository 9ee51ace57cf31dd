// A model of a GPU's runtime, so that backend/gpu/ runs on a CPU. Work is done at once, but an event has
// passed only after a wait for its stream. Include this before any other header of weft's.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "weft/backend/gpu/device.hpp"
#include "weft/base/spaces.hpp"

namespace WEFT_NAMESPACE::detail {

class Model;

// The narrowest model keeps to what SYCL promises.
inline constexpr bool is_strict_model = WEFT_TEST_WARP_LANES == 16;

struct ModelMemory {
  using memory_space = ModelMemory;
  using execution_space = Model;
  using array_layout = LayoutLeft;
  static constexpr const char* name() { return "ModelMemory"; }
};

struct ModelGraph {
  unsigned long long id;
  std::vector<std::shared_ptr<void>> owned{};
};

struct ModelEvent;

struct ModelStream {
  bool per_thread = false;
  ModelGraph* graph = nullptr;
  long finished = 0;
  const ModelEvent* awaited = nullptr;
};

struct ModelEvent {
  const ModelStream* stream;
  long time;
};

struct GpuRuntime {
  using Space = Model;
  using Memory = ModelMemory;
  using Status = int;
  using Stream = ModelStream*;
  using Event = ModelEvent*;
  using Graph = ModelGraph*;
  using Executable = ModelGraph*;
  struct [[maybe_unused]] DeviceGuard {};
  struct [[maybe_unused]] RelaxedCapture {};

  static constexpr const char* pool_switch = "WEFT_MODEL_POOL";
  static constexpr bool has_graphs = true;
  static constexpr bool has_loose_blocks = !is_strict_model;
  static inline long clock = 0;
  static inline long finished = 0;
  static inline std::set<void*> blocks;

  static void check(Status /*status*/, const char* /*action*/, std::string_view /*label*/ = {}) {}
  static bool check_quietly(Status /*status*/, const char* /*action*/) { return true; }
  static Status count_devices(int* count) { return *count = 1, 0; }
  static Status choose_device(int /*id*/) { return 0; }
  static bool has_started() { return true; }
  static bool has_shut_down(Status /*status*/) { return false; }
  static const char* describe_device() { return ""; }
  static void open_range(const char* /*name*/) {}
  static void close_range() {}

  static const GpuDevice& device() {
    static const GpuDevice model{0, false, 2, 1024, WEFT_TEST_WARP_LANES, 0, 1 << 16, 1 << 30};
    return model;
  }

  static void* allocate(GpuMemoryKind /*kind*/, std::size_t bytes) {
    return *blocks.insert(std::aligned_alloc(256, (bytes + 255) / 256 * 256)).first;
  }
  static Status release(GpuMemoryKind /*kind*/, void* data) { return blocks.erase(data), std::free(data), 0; }
  static Status zero(Stream /*stream*/, void* to, std::size_t bytes) { return std::memset(to, 0, bytes), 0; }
  static Status copy(Stream /*stream*/, void* to, const void* from, std::size_t bytes) {
    return std::memcpy(to, from, bytes), 0;
  }
  static Status copy_rows(Stream stream, void* to, std::size_t to_pitch, const void* from,
                          std::size_t from_pitch, std::size_t bytes, std::size_t rows) {
    for (std::size_t row = 0; row < rows; ++row)
      copy(stream, static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
           bytes);
    return 0;
  }

  static Stream default_stream() {
    static ModelStream stream;
    return &stream;
  }
  static bool is_per_thread(Stream stream) { return stream->per_thread; }
  static Status create_stream(Stream* stream) { return *stream = new ModelStream, 0; }
  static Status destroy_stream(Stream stream) { return delete stream, 0; }
  static Status finish_stream(Stream stream) { return stream->finished = clock, 0; }
  static Status finish_device() { return finished = clock, 0; }

  static Status create_event(Event* event) { return *event = new ModelEvent{}, 0; }
  static Status destroy_event(Event event) { return delete event, 0; }
  static Status finish_event(Event /*event*/) { return 0; }
  static Status record(Stream stream, Event event) { return *event = {stream, ++clock}, 0; }
  static Status wait(Stream stream, Event event) { return stream->awaited = event, 0; }
  static Status wait_in_replays(Stream stream, Event event) { return wait(stream, event); }
  static bool has_passed(Event event) {
    return event->time <= finished || event->time <= event->stream->finished;
  }

  static bool is_capturing(Stream stream) { return stream->graph != nullptr; }
  static Graph graph_of(Stream stream, unsigned long long* id = nullptr) {
    if (id != nullptr && stream->graph != nullptr) *id = stream->graph->id;
    return stream->graph;
  }

  static Status begin_capture(Stream stream) { return stream->graph = new ModelGraph{0}, 0; }
  static Status end_capture(Stream stream, Graph* graph) {
    return *graph = std::exchange(stream->graph, nullptr), 0;
  }
  static Status destroy_graph(Graph graph) { return delete graph, 0; }
  static Status instantiate(Executable* executable, Graph graph) {
    return *executable = new ModelGraph(*graph), 0;
  }
  static Status launch(Executable /*executable*/, Stream /*stream*/) { return 0; }
  static Status destroy_executable(Executable executable) { return delete executable, 0; }

  template <class Graphs>
  static void give_to_graphs(const Graphs& graphs, void* data, void (*drop)(void*)) {
    const std::shared_ptr<void> owner(data, drop);
    for (Graph graph : graphs) graph->owned.push_back(owner);
  }
};

}  // namespace WEFT_NAMESPACE::detail

#include "weft/backend/gpu/stream.hpp"

namespace WEFT_NAMESPACE::detail {

class Model {
 public:
  using execution_space = Model;
  using memory_space = ModelMemory;
  using array_layout = LayoutLeft;

  Model() = default;
  explicit Model(ModelStream& stream) : stream_(std::make_shared<GpuStream>(&stream, false)) {}

  static constexpr const char* name() { return "Model"; }
  static int concurrency() { return 2048; }
  friend bool is_same_instance(const Model& a, const Model& b) { return a.stream_ == b.stream_; }
  void fence(std::string_view label = {}) const { stream_of(*this).fence(label); }
  friend GpuStream& stream_of(const Model& space) { return stream_or_default(space.stream_); }

 private:
  std::shared_ptr<GpuStream> stream_;
};

}  // namespace WEFT_NAMESPACE::detail

#include "weft/backend/gpu/memory.hpp"
