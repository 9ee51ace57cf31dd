// What CUDA's and HIP's `GpuRuntime` share: the host's calls, under the names that backend/gpu/ uses.
#pragma once

#include "weft/backend/cuda_hip/device.hpp"

namespace WEFT_NAMESPACE::detail {

struct CudaHipRuntime {
  using Status = ApiStatus;
  using Stream = WEFT_DETAIL_API(Stream_t);
  using Event = WEFT_DETAIL_API(Event_t);
  using Graph = WEFT_DETAIL_API(Graph_t);
  using DeviceGuard = GpuDeviceGuard;

  static constexpr bool has_graphs = true;
  // Whether a warp may span several rows of a block, a part of a warp may shuffle or meet by itself, and a
  // thread may end while others go on to a barrier.
  static constexpr bool has_loose_blocks = true;

  static void check(Status status, const char* action, std::string_view label = {}) {
    check_gpu(status, action, label);
  }
  static bool check_quietly(Status status, const char* action) noexcept {
    return check_gpu_quietly(status, action);
  }

  // A failure is not left for the user's next check to find.
  static Status count_devices(int* count) {
    const Status status = WEFT_DETAIL_API(GetDeviceCount)(count);
    if (status != WEFT_DETAIL_API(Success)) static_cast<void>(WEFT_DETAIL_API(GetLastError)());
    return status;
  }
  // Before the first call of device().
  static Status choose_device(int id) { return WEFT_DETAIL_API(SetDevice)(id); }
  static bool has_started() { return gpu_started; }
  static const GpuDevice& device() { return gpu_device(); }

  // An exit handler may run after the runtime has shut down, when no work is left.
  static bool has_shut_down(Status status) { return status == Api::shut_down; }
  static Status finish_device() { return WEFT_DETAIL_API(DeviceSynchronize)(); }

  // Returns null if there is no room. Blocks come from cudaMalloc, since memory from cudaMallocAsync is
  // reported to break CUDA-aware MPI.
  static void* allocate(GpuMemoryKind kind, std::size_t bytes) {
    void* data = nullptr;
    const Status status = kind == GpuMemoryKind::device   ? WEFT_DETAIL_API(Malloc)(&data, bytes)
                          : kind == GpuMemoryKind::pinned ? Api::allocate_pinned(&data, bytes)
                                                          : WEFT_DETAIL_API(MallocManaged)(&data, bytes);
    if (status == WEFT_DETAIL_API(ErrorMemoryAllocation)) {
      static_cast<void>(WEFT_DETAIL_API(GetLastError)());
      return nullptr;
    }
    check(status, kind == GpuMemoryKind::device ? "allocate memory" : "allocate shared memory");
    return data;
  }

  static Status release(GpuMemoryKind kind, void* data) {
    return kind == GpuMemoryKind::pinned ? Api::release_pinned(data) : WEFT_DETAIL_API(Free)(data);
  }

  static Status copy(Stream stream, void* to, const void* from, std::size_t bytes) {
    return WEFT_DETAIL_API(MemcpyAsync)(to, from, bytes, WEFT_DETAIL_API(MemcpyDefault), stream);
  }
  static Status copy_rows(Stream stream, void* to, std::size_t to_pitch, const void* from,
                          std::size_t from_pitch, std::size_t bytes, std::size_t rows) {
    return WEFT_DETAIL_API(Memcpy2DAsync)(to, to_pitch, from, from_pitch, bytes, rows,
                                          WEFT_DETAIL_API(MemcpyDefault), stream);
  }
  static Status zero(Stream stream, void* to, std::size_t bytes) {
    return WEFT_DETAIL_API(MemsetAsync)(to, 0, bytes, stream);
  }

  // The legacy one, so that users' own default-stream work is ordered with weft's.
  static Stream default_stream() { return Api::legacy_stream(); }
  // Whether the handle names another stream in each host thread.
  static bool is_per_thread(Stream stream) { return stream == WEFT_DETAIL_API(StreamPerThread); }
  static Status create_stream(Stream* stream) {
    return WEFT_DETAIL_API(StreamCreateWithFlags)(stream, WEFT_DETAIL_API(StreamNonBlocking));
  }
  static Status destroy_stream(Stream stream) { return WEFT_DETAIL_API(StreamDestroy)(stream); }
  static Status finish_stream(Stream stream) { return WEFT_DETAIL_API(StreamSynchronize)(stream); }

  static Status create_event(Event* event) {
    return WEFT_DETAIL_API(EventCreateWithFlags)(event, WEFT_DETAIL_API(EventDisableTiming));
  }
  static Status destroy_event(Event event) { return WEFT_DETAIL_API(EventDestroy)(event); }
  static Status finish_event(Event event) { return WEFT_DETAIL_API(EventSynchronize)(event); }
  static Status record(Stream stream, Event event) { return WEFT_DETAIL_API(EventRecord)(event, stream); }
  static Status wait(Stream stream, Event event) {
    return WEFT_DETAIL_API(StreamWaitEvent)(stream, event, 0);
  }

  static bool has_passed(Event event) {
    const Status status = WEFT_DETAIL_API(EventQuery)(event);
    if (status != WEFT_DETAIL_API(ErrorNotReady)) check(status, "query an event");
    return status == WEFT_DETAIL_API(Success);
  }

  // Also true of a capture that has failed, until it is ended.
  static bool is_capturing(Stream stream) noexcept {
    WEFT_DETAIL_API(StreamCaptureStatus) status = WEFT_DETAIL_API(StreamCaptureStatusNone);
    return stream != Api::legacy_stream() &&
           WEFT_DETAIL_API(StreamIsCapturing)(stream, &status) == WEFT_DETAIL_API(Success) &&
           status != WEFT_DETAIL_API(StreamCaptureStatusNone);
  }

  // The graph that a stream is recording, or null. No two captures have the same `id`.
  static Graph graph_of(Stream stream, unsigned long long* id = nullptr) noexcept {
    WEFT_DETAIL_API(StreamCaptureStatus) status = WEFT_DETAIL_API(StreamCaptureStatusNone);
    Graph graph = nullptr;
    const bool known = stream != Api::legacy_stream() &&
                       Api::describe_capture(stream, &status, id, &graph) == WEFT_DETAIL_API(Success);
    return known && status == WEFT_DETAIL_API(StreamCaptureStatusActive) ? graph : nullptr;
  }

  // Any thread may allocate memory and load kernels during such a capture.
  static Status begin_capture(Stream stream) {
    return WEFT_DETAIL_API(StreamBeginCapture)(stream, WEFT_DETAIL_API(StreamCaptureModeRelaxed));
  }
  static Status end_capture(Stream stream, Graph* graph) {
    return WEFT_DETAIL_API(StreamEndCapture)(stream, graph);
  }
  static Status destroy_graph(Graph graph) { return WEFT_DETAIL_API(GraphDestroy)(graph); }

  // Calls drop(data) once the graphs and their instantiations are all destroyed; or, after a failure, never.
  // That is on a thread of the runtime's own, where it allows none of its calls.
  template <class Graphs>
  static void give_to_graphs([[maybe_unused]] const Graphs& graphs, [[maybe_unused]] void* data,
                             [[maybe_unused]] void (*drop)(void*)) noexcept {
#if defined(WEFT_BACKEND_CUDA) || HIP_VERSION >= 50300000
    const char* const action = "give a resource to a graph";
    WEFT_DETAIL_API(UserObject_t) owner = nullptr;
    if (!check_quietly(WEFT_DETAIL_API(UserObjectCreate)(&owner, data, drop, 1,
                                                         WEFT_DETAIL_API(UserObjectNoDestructorSync)),
                       action))
      return;
    for (Graph graph : graphs) {
      if (!check_quietly(WEFT_DETAIL_API(GraphRetainUserObject)(graph, owner, 1, 0), action)) return;
    }
    check_quietly(WEFT_DETAIL_API(UserObjectRelease)(owner, 1), action);
#endif
  }

  // While one lives, this thread may allocate and ask about events, whoever is capturing.
  class RelaxedCapture {
   public:
    RelaxedCapture() { exchange(); }
    ~RelaxedCapture() { exchange(); }
    RelaxedCapture(const RelaxedCapture&) = delete;
    RelaxedCapture& operator=(const RelaxedCapture&) = delete;

   private:
    void exchange() {
      check_quietly(WEFT_DETAIL_API(ThreadExchangeStreamCaptureMode)(&mode_), "set the capture mode");
    }

    WEFT_DETAIL_API(StreamCaptureMode) mode_ = WEFT_DETAIL_API(StreamCaptureModeRelaxed);
  };
};

}  // namespace WEFT_NAMESPACE::detail
