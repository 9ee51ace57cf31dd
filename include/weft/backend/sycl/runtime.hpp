// SYCL's `GpuRuntime`. A stream is an in-order queue. cuda_hip/runtime.hpp says what each member does.
#pragma once

#include <string>

#include "weft/backend/gpu/without_graphs.hpp"
#include "weft/backend/sycl/device.hpp"
#include "weft/base/spaces.hpp"

namespace WEFT_NAMESPACE::detail {

struct GpuRuntime : WithoutGraphs<std::exception_ptr, sycl::queue*, sycl::event*> {
  using Space = Sycl;
  using Memory = SyclSpace;
  struct [[maybe_unused]] DeviceGuard {};  // each call names its queue or context

  static constexpr const char* pool_switch = "WEFT_SYCL_POOL";
  static constexpr bool has_loose_blocks = false;

  static void check(const Status& status, const char* action, std::string_view label = {}) {
    check_sycl(status, action, label);
  }
  static bool check_quietly(const Status& status, const char* action) noexcept {
    if (status != nullptr)
      static_cast<void>(
          std::fprintf(stderr, "weft: %s\n", describe_sycl_failure(status, action, {}).c_str()));
    return status == nullptr;
  }

  static Status count_devices(int* count) {
    return sycl_status([&] { *count = static_cast<int>(sycl_devices().size()); });
  }
  static Status choose_device(int id) {
    return sycl_status(
        [&] { SyclDevice::choice().device = sycl_devices().at(static_cast<std::size_t>(id)); });
  }
  static bool has_started() { return SyclDevice::choice().is_made; }
  static const GpuDevice& device() { return SyclDevice::instance().description(); }

  static std::string describe_device() {
    const GpuDevice& gpu = device();
    const std::string name = SyclDevice::instance().device().get_info<sycl::info::device::name>();
    return (Message() << "SYCL device " << gpu.id << ": " << name.c_str() << ", " << gpu.processors
                      << " compute units, sub-groups of " << gpu.warp_lanes << ", "
                      << (gpu.memory_bytes >> 20) << " MiB\n")
        .text();
  }

  static bool has_shut_down(const Status& /*status*/) { return false; }
  static Status finish_device() {
    return sycl_status([] { SyclDevice::instance().finish_queues(); });
  }

  static void* allocate(GpuMemoryKind kind, std::size_t bytes) {
    const sycl::usm::alloc usm = kind == GpuMemoryKind::device   ? sycl::usm::alloc::device
                                 : kind == GpuMemoryKind::pinned ? sycl::usm::alloc::host
                                                                 : sycl::usm::alloc::shared;
    const SyclDevice& own = SyclDevice::instance();
    void* data = nullptr;
    check(
        sycl_status([&] { data = sycl::aligned_alloc(alignment, bytes, own.device(), own.context(), usm); }),
        "allocate memory");
    return data;
  }

  static Status release(GpuMemoryKind /*kind*/, void* data) {
    return sycl_status([&] { sycl::free(data, SyclDevice::instance().context()); });
  }

  static Status copy(Stream stream, void* to, const void* from, std::size_t bytes) {
    return copy_rows(stream, to, bytes, from, bytes, bytes, 1);
  }
  // As with CUDA, the caller may use ordinary host memory again at once.
  static Status copy_rows(Stream stream, void* to, std::size_t to_pitch, const void* from,
                          std::size_t from_pitch, std::size_t bytes, std::size_t rows) {
    if (bytes == 0) return {};
    return sycl_status([&] {
      for (std::size_t row = 0; row < rows; ++row)
        stream->memcpy(static_cast<char*>(to) + row * to_pitch,
                       static_cast<const char*>(from) + row * from_pitch, bytes);
      if (is_ordinary(to) || is_ordinary(from)) stream->wait_and_throw();
    });
  }
  static Status zero(Stream stream, void* to, std::size_t bytes) {
    return sycl_status([&] { stream->memset(to, 0, bytes); });
  }

  static Stream default_stream() { return SyclDevice::instance().default_queue(); }
  static bool is_per_thread(Stream /*stream*/) { return false; }
  static Status create_stream(Stream* stream) {
    return sycl_status([&] { *stream = SyclDevice::instance().add_queue(); });
  }
  static Status destroy_stream(Stream stream) {
    return sycl_status([&] { SyclDevice::instance().remove_queue(*stream); });
  }
  static Status finish_stream(Stream stream) {
    return sycl_status([&] { stream->wait_and_throw(); });
  }

  static Status create_event(Event* event) {
    return sycl_status([&] { *event = new sycl::event; });
  }
  static Status destroy_event(Event event) {
    delete event;
    return {};
  }
  static Status finish_event(Event event) {
    return sycl_status([&] { event->wait_and_throw(); });
  }
  static Status record(Stream stream, Event event) {
    return sycl_status([&] { *event = stream->ext_oneapi_submit_barrier(); });
  }
  static Status wait(Stream stream, Event event) {
    return sycl_status([&] { stream->ext_oneapi_submit_barrier({*event}); });
  }

  static bool has_passed(Event event) {
    auto state = sycl::info::event_command_status::submitted;
    check(sycl_status([&] { state = event->get_info<sycl::info::event::command_execution_status>(); }),
          "query an event");
    return state == sycl::info::event_command_status::complete;
  }

  // SYCL has no ranges for profilers.
  static void open_range(const char* /*name*/) {}
  static void close_range() {}

 private:
  static constexpr std::size_t alignment = 256;

  static bool is_ordinary(const void* data) {
    return sycl::get_pointer_type(data, SyclDevice::instance().context()) == sycl::usm::alloc::unknown;
  }
};

}  // namespace WEFT_NAMESPACE::detail
