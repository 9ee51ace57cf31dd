// The CUDA execution space: a stream, and the memory that its reductions work in.
#pragma once

#include <mutex>
#include <utility>

#include "weft/backend/cuda/pool.hpp"
#include "weft/backend/order.hpp"
#include "weft/base/spaces.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// Where the thread blocks of one reduction meet. Stream order keeps two reductions apart.
struct CudaReductionScratch {
  alignas(small_value_bytes) unsigned char of_group[most_groups * small_value_bytes];
  unsigned arrived;
};

class CudaStream {
 public:
  CudaStream(cudaStream_t stream, bool owned) : stream_(stream), owned_(owned) {
    if (stream_ != cudaStreamLegacy) CudaPool::instance().add_stream(stream_);
  }

  // Waiting would end the user's capture.
  ~CudaStream() {
    const CudaDeviceGuard device;
    const bool idle = !is_capturing(stream_) &&
                      check_cuda_quietly(cudaStreamSynchronize(stream_), "finish a stream's work");
    CudaPool::instance().remove_stream(stream_, idle);
    if (scratch_ != nullptr) CudaPool::instance().release(scratch_);
    if (pinned_result_ != nullptr) CudaPool::instance().free_shared(pinned_result_, true);
    if (scratch_is_free_ != nullptr)
      check_cuda_quietly(cudaEventDestroy(scratch_is_free_), "destroy an event");
    if (owned_) check_cuda_quietly(cudaStreamDestroy(stream_), "destroy a stream");
  }

  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;

  // The legacy default stream, so that users' own default-stream work is ordered with weft's.
  WEFT_SHARED_SYMBOL static CudaStream& default_stream() {
    static CudaStream& stream = *new CudaStream(cudaStreamLegacy, false);
    return stream;
  }

  cudaStream_t handle() const { return stream_; }

  // Held while the scratch is set up and while the pinned result is in use.
  std::mutex& mutex() { return mutex_; }

  // Calls launch(scratch). A graph may replay at any time and on any stream, so each captured reduction has
  // scratch of its own. cudaStreamPerThread is another stream in each host thread, so there an event keeps
  // two reductions apart.
  template <class Launch>
  void with_scratch(const Launch& launch) {
    if (is_capturing(stream_)) {
      const struct Own {
        CudaReductionScratch* scratch;
        ~Own() { CudaPool::instance().release(scratch); }
      } own{new_scratch()};
      return launch(own.scratch);
    }
    if (scratch_ == nullptr) scratch_ = new_scratch();
    if (stream_ != cudaStreamPerThread) return launch(scratch_);
    if (scratch_is_free_ == nullptr)
      check_cuda(cudaEventCreateWithFlags(&scratch_is_free_, cudaEventDisableTiming), "create an event");
    check_cuda(cudaStreamWaitEvent(stream_, scratch_is_free_, 0), "order two streams");
    launch(scratch_);
    check_cuda(cudaEventRecord(scratch_is_free_, stream_), "record an event");
  }

  // Pinned host memory that a kernel writes its result to, which saves a copy.
  void* pinned_result() {
    if (pinned_result_ == nullptr)
      check_cuda(cudaMallocHost(&pinned_result_, small_value_bytes), "allocate pinned memory");
    return pinned_result_;
  }

 private:
  CudaReductionScratch* new_scratch() {
    auto* const scratch = static_cast<CudaReductionScratch*>(
        CudaPool::instance().allocate(sizeof(CudaReductionScratch), UsedOn::instances));
    if (scratch == nullptr) throw Error("CudaSpace has no room for a reduction's workspace");
    check_cuda(cudaMemsetAsync(&scratch->arrived, 0, sizeof scratch->arrived, stream_), "zero memory");
    return scratch;
  }

  cudaStream_t stream_;
  bool owned_;
  std::mutex mutex_;
  CudaReductionScratch* scratch_ = nullptr;
  cudaEvent_t scratch_is_free_ = nullptr;
  void* pinned_result_ = nullptr;
};

// A counted pointer to a stream. std::shared_ptr would bring <ostream> into every program.
class SharedStream {
 public:
  SharedStream() = default;
  SharedStream(cudaStream_t stream, bool owned) : shared_(new Shared{{stream, owned}}) {}

  SharedStream(const SharedStream& other) noexcept : shared_(other.shared_) {
    if (shared_ != nullptr) ++shared_->references;
  }

  SharedStream& operator=(SharedStream other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }

  ~SharedStream() {
    if (shared_ != nullptr && --shared_->references == 0) delete shared_;
  }

  CudaStream& get() const { return shared_ != nullptr ? shared_->stream : CudaStream::default_stream(); }

 private:
  struct Shared {
    CudaStream stream;
    std::atomic<long> references = 1;
  };

  Shared* shared_ = nullptr;
};

inline CudaStream& stream_of(const Cuda& space);

}  // namespace detail

/// Runs kernels on the GPU. An instance is a stream: its work runs in order, and a launch returns at once.
/// Copies of an instance share the stream.
class Cuda {
 public:
  using execution_space = Cuda;
  using memory_space = CudaSpace;
  using device_type = Device<Cuda, CudaSpace>;
  using size_type = std::size_t;
  using scratch_memory_space = ScratchSpace<Cuda>;
  using array_layout = LayoutLeft;

  /// The default instance, on CUDA's legacy default stream.
  Cuda() = default;

  /// An instance on the user's stream, which must outlive it. The last copy waits for the stream as it dies.
  explicit Cuda(cudaStream_t stream) {
    if (stream != nullptr && stream != cudaStreamLegacy) stream_ = detail::SharedStream(stream, false);
  }

  static constexpr const char* name() { return "Cuda"; }

  /// An instance on a new stream. It starts after the work now queued on the default instance, and from then
  /// on runs independently.
  static Cuda create_instance() {
    const detail::CudaDeviceGuard device;
    cudaStream_t stream = nullptr;
    detail::check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    Cuda instance;
    instance.stream_ = detail::SharedStream(stream, true);
    return instance;
  }

  /// How many GPUs the process can see.
  static int device_count() {
    int count = 0;
    detail::check_cuda(cudaGetDeviceCount(&count), "count the GPUs");
    return count;
  }

  /// Chooses the one GPU that weft uses. Otherwise it takes the one that is current at its first use. Throws
  /// Error if there is no such GPU, or weft already uses another.
  static void select_device(int id) {
    if (id < 0 || id >= device_count()) {
      detail::throw_error(detail::Message() << "select_device: there is no GPU " << id << " among the "
                                            << device_count() << " visible");
    }
    if (!detail::cuda_started) detail::check_cuda(cudaSetDevice(id), "select the GPU");
    if (cuda_device() != id) {
      detail::throw_error(detail::Message() << "select_device: GPU " << id
                                            << " was asked for, but weft already uses GPU " << cuda_device());
    }
  }

  /// The GPU that weft uses.
  static int cuda_device() { return detail::cuda_device().id; }

  /// How many threads the GPU holds at once.
  static int concurrency() {
    return detail::cuda_device().processors * detail::cuda_device().threads_per_processor;
  }

  /// Waits for this instance's work. Throws Error if any of it failed, or if the stream is being captured.
  void fence(std::string_view label = {}) const {
    const detail::CudaDeviceGuard device;
    detail::refuse_capture(cuda_stream(), "wait at the fence", label);
    detail::check_cuda(cudaStreamSynchronize(cuda_stream()), "finish the work before the fence", label);
  }

  /// The stream, for users' own kernels and library calls.
  cudaStream_t cuda_stream() const { return detail::stream_of(*this).handle(); }

  /// Writes one line on this instance to a stream such as std::cout.
  template <class Stream>
  void print_configuration(Stream& out, bool /*verbose*/ = false) const {
    out << name() << ", concurrency " << concurrency() << "\n";
  }

  friend bool operator==(const Cuda& a, const Cuda& b) { return a.cuda_stream() == b.cuda_stream(); }

 private:
  friend detail::CudaStream& detail::stream_of(const Cuda& space);

  detail::SharedStream stream_;
};

inline detail::CudaStream& detail::stream_of(const Cuda& space) {
  cuda_device();
  return space.stream_.get();
}

namespace detail {

inline bool is_capturing(const Cuda& space) { return is_capturing(space.cuda_stream()); }

inline void refuse_capture(const Cuda& space, const char* action, std::string_view label) {
  refuse_capture(space.cuda_stream(), action, label);
}

// Some shared memory is kept back for the teams' reductions.
inline TeamLimits team_limits(const Cuda& /*space*/) {
  const CudaDevice& device = cuda_device();
  return {.automatic_threads = 128,
          .most_lanes = Index{32},
          .scratch_bytes = {static_cast<Index>(device.shared_bytes_per_block) - 4096, Index{1} << 30},
          .resident_threads = Cuda::concurrency()};
}

}  // namespace detail
}  // namespace WEFT_NAMESPACE
