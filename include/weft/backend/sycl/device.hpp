// The one SYCL device that this process uses, and weft's queues on it.
#pragma once

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <sycl/sycl.hpp>
#include <vector>

#include "weft/backend/gpu/device.hpp"
#include "weft/backend/sycl/check.hpp"

#ifndef WEFT_SYCL_SUB_GROUP_SIZE
/// The width of the sub-groups for which SYCL kernels are compiled: 16, 32 or 64.
#define WEFT_SYCL_SUB_GROUP_SIZE 32
#endif

namespace WEFT_NAMESPACE::detail {

inline constexpr int sycl_sub_group_size = WEFT_SYCL_SUB_GROUP_SIZE;
static_assert(sycl_sub_group_size == 16 || sycl_sub_group_size == 32 || sycl_sub_group_size == 64,
              "weft: WEFT_SYCL_SUB_GROUP_SIZE must be 16, 32 or 64");

// The default device, and the others of its kind on its platform.
inline std::vector<sycl::device> sycl_devices() {
  if (sycl::device::get_devices().empty())
    throw std::runtime_error("no usable device; sycl-ls shows those that have a driver");
  const sycl::device first(sycl::default_selector_v);
  return first.get_platform().get_devices(first.get_info<sycl::info::device::device_type>());
}

class SyclDevice {
 public:
  // What to use in place of the default device, if it is set before the first call of instance().
  struct Choice {
    std::optional<sycl::device> device;
    std::optional<sycl::context> context;
    std::atomic<bool> is_made = false;
  };

  WEFT_SHARED_SYMBOL static Choice& choice() {
    static Choice& choice = *new Choice;
    return choice;
  }

  // Never destroyed, because static views may be released after any destructor of ours.
  WEFT_SHARED_SYMBOL static SyclDevice& instance() {
    static SyclDevice& device = *start();
    return device;
  }

  const GpuDevice& description() const { return description_; }
  const sycl::device& device() const { return device_; }
  const sycl::context& context() const { return context_; }
  sycl::queue* default_queue() const { return default_queue_; }

  sycl::queue* add_queue() {
    const auto rethrow = [](const sycl::exception_list& failures) {
      if (failures.size() > 0) std::rethrow_exception(*failures.begin());
    };
    return add_queue(sycl::queue(context_, device_, rethrow, sycl::property::queue::in_order{}));
  }

  // Instances on one queue of a user's share an entry, so that they compare equal.
  sycl::queue* add_queue(const sycl::queue& queue) {
    const std::lock_guard lock(mutex_);
    auto entry = find(queue);
    if (entry == queues_.end()) entry = queues_.insert(entry, {queue, 0});
    ++entry->users;
    return &entry->queue;
  }

  void remove_queue(const sycl::queue& queue) {
    const std::lock_guard lock(mutex_);
    if (const auto entry = find(queue); --entry->users == 0) queues_.erase(entry);
  }

  // SYCL has no wait for a whole device.
  void finish_queues() {
    std::unique_lock lock(mutex_);
    std::list<Entry> queues = queues_;
    lock.unlock();
    for (Entry& entry : queues) entry.queue.wait_and_throw();
  }

 private:
  struct Entry {
    sycl::queue queue;
    int users;
  };

  static SyclDevice* start() {
    SyclDevice* started = nullptr;
    check_sycl(sycl_status([&] { started = new SyclDevice; }), "start a device");
    choice().is_made = true;
    // The driver may be unloaded under a kernel that is still running.
    static_cast<void>(std::atexit([] { sycl_status([] { instance().finish_queues(); }); }));
    return started;
  }

  SyclDevice() : SyclDevice(sycl_devices()) {}

  explicit SyclDevice(const std::vector<sycl::device>& all)
      : device_(choice().device ? *choice().device : sycl::device(sycl::default_selector_v)),
        context_(choice().context ? *choice().context : sycl::queue(device_).get_context()) {
    namespace info = sycl::info::device;
    const std::vector<std::size_t> sizes = device_.get_info<info::sub_group_sizes>();
    if (std::count(sizes.begin(), sizes.end(), std::size_t{sycl_sub_group_size}) == 0) {
      Message message;
      message << in_quotes(device_.get_info<info::name>()) << " has no sub-groups of " << sycl_sub_group_size
              << "; build with another WEFT_SYCL_SUB_GROUP_SIZE. It has";
      for (const std::size_t size : sizes) message << " " << size;
      throw_error(message);
    }
    // A CPU reports thousands of work-items for each core.
    const std::size_t threads = std::min<std::size_t>(device_.get_info<info::max_work_group_size>(), 1024);
    description_ = {
        .id = static_cast<int>((std::find(all.begin(), all.end(), device_) - all.begin()) % std::ssize(all)),
        .has_others = all.size() > 1,
        .processors = static_cast<int>(device_.get_info<info::max_compute_units>()),
        .threads_per_processor = static_cast<int>(threads),
        .warp_lanes = sycl_sub_group_size,
        .capability = 0,
        .shared_bytes_per_block = device_.get_info<info::local_mem_size>(),
        .memory_bytes = device_.get_info<info::global_mem_size>()};
    default_queue_ = add_queue();
  }

  std::list<Entry>::iterator find(const sycl::queue& queue) {
    return std::find_if(queues_.begin(), queues_.end(),
                        [&](const Entry& entry) { return entry.queue == queue; });
  }

  sycl::device device_;
  sycl::context context_;
  GpuDevice description_{};
  std::mutex mutex_;
  std::list<Entry> queues_;
  sycl::queue* default_queue_ = nullptr;
};

}  // namespace WEFT_NAMESPACE::detail
