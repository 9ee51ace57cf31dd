// Hands one launch after another to the threads of a parallel region that stays open.
#pragma once

#include <sched.h>

#include "weft/backend/host/memory.hpp"

namespace WEFT_NAMESPACE::detail {

// What each thread of a launch calls: run(work, rank, count).
struct ForkedWork {
  void (*run)(const void* work, int rank, int count);
  const void* work;
  std::size_t bytes;
};

// The region's first thread calls `fork` and at last `close`, and the others call `serve`. A launch moves one
// cache line to all threads, and one back from each. No line has two writers.
class ThreadPool {
 public:
  struct alignas(2 * cache_line_bytes) Progress {  // processors fetch lines in pairs
    Index launches = 0;
  };

  // `progress` has an element for each thread.
  ThreadPool(Progress* progress, bool oversubscribed)
      : progress_(progress), spins_before_yield_(oversubscribed ? 0 : 2000) {}

  void open(int threads) { threads_ = threads; }
  int threads() const { return threads_; }

  void fork(const ForkedWork& work) {
    const Index launch = post(work);
    work.run(work.work, 0, threads_);
    wait_until([&] {
      bool all = true;  // with no early exit, the misses overlap
      for (int rank = 1; rank < threads_; ++rank)
        all &= __atomic_load_n(&progress_[rank].launches, __ATOMIC_ACQUIRE) == launch;
      return all;
    });
  }

  void close() { post({}); }

  void serve(int rank, int count) {
    for (Index launch = 1;; ++launch) {
      wait_until([&] { return __atomic_load_n(&posted_.launches, __ATOMIC_ACQUIRE) == launch; });
      const ForkedWork work = posted_.work;
      if (work.run == nullptr) return;
      for (std::size_t byte = 0; byte < work.bytes && byte < 8 * cache_line_bytes; byte += cache_line_bytes)
        __builtin_prefetch(static_cast<const char*>(work.work) + byte);
      work.run(work.work, rank, count);
      __atomic_store_n(&progress_[rank].launches, launch, __ATOMIC_RELEASE);
    }
  }

 private:
  struct alignas(2 * cache_line_bytes) Posted {
    Index launches = 0;
    ForkedWork work{};
  };

  Index post(const ForkedWork& work) {
    const Index launch = posted_.launches + 1;
    posted_.work = work;
    __atomic_store_n(&posted_.launches, launch, __ATOMIC_RELEASE);
    return launch;
  }

  template <class Ready>
  void wait_until(const Ready& ready) const {
    for (Index spins = 0; !ready(); ++spins) {
      if (spins >= spins_before_yield_) sched_yield();
#ifdef __x86_64__
      asm volatile("pause");
#endif
    }
  }

  Posted posted_;
  Progress* progress_;
  int spins_before_yield_;
  int threads_ = 1;
};

// Set on a region's first thread, while the others wait for work.
WEFT_SHARED_SYMBOL inline constinit thread_local ThreadPool* idle_threads = nullptr;

}  // namespace WEFT_NAMESPACE::detail
