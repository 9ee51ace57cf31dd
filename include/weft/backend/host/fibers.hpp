// Runs the members of one team as fibers on one thread.
#pragma once

#include <sys/mman.h>
#include <ucontext.h>

#include <exception>
#include <utility>

#include "weft/backend/host/workspace.hpp"

namespace WEFT_NAMESPACE::detail {

// Members take turns in order of rank, each running until its next barrier or its end.
class Fibers {
 public:
  explicit Fibers(int count) : count_(count), storage_(static_cast<std::size_t>(count) * sizeof(Fiber)) {
    void* const memory = mmap(nullptr, all_stack_bytes(), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
      throw_error(Message() << "HostSpace has no room for the stacks of a team of " << count);
    stacks_ = static_cast<char*>(memory);
    // An overflow then faults. This fails, harmlessly, once the process has too many mappings.
    for (int rank = 0; rank < count; ++rank) mprotect(stack_of(rank) - guard_bytes, guard_bytes, PROT_NONE);
    for (int rank = 0; rank < count; ++rank) capture(fiber(rank).context);
  }

  ~Fibers() { munmap(stacks_, all_stack_bytes()); }
  Fibers(const Fibers&) = delete;
  Fibers& operator=(const Fibers&) = delete;

  // Calls member(rank) for each rank. If one throws, the others unwind, and this throws it again.
  template <class Member>
  void run(const Member& member) {
    member_ = &member;
    call_ = [](const void* function, int rank) { (*static_cast<const Member*>(function))(rank); };
    for (int rank = 0; rank < count_; ++rank) {
      ucontext_t& context = fiber(rank).context;
      context.uc_stack = {};
      context.uc_stack.ss_sp = stack_of(rank);
      context.uc_stack.ss_size = stack_bytes;
      context.uc_link = &scheduler_;
      makecontext(&context, enter, 0);
      fiber(rank).finished = false;
    }
    for (unfinished_ = count_; unfinished_ > 0;) {
      for (running_ = 0; running_ < count_; ++running_) {
        current() = this;
        if (!fiber(running_).finished) switch_to(scheduler_, fiber(running_).context);
      }
    }
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void barrier() {
    switch_to(fiber(running_).context, scheduler_);
    if (failure_) throw Cancelled{};
  }

  void* board = nullptr;  // where members meet to exchange a value

 private:
  // Only touched pages cost memory. A GPU thread's stack is far smaller.
  static constexpr std::size_t stack_bytes = std::size_t{448} << 10;
  static constexpr std::size_t guard_bytes = std::size_t{64} << 10;

  struct Cancelled {};

  struct Fiber {
    ucontext_t context;
    bool finished;
  };

  // Out of line, because the compiler distrusts every variable near a function that may return twice.
  [[gnu::noinline]] static void capture(ucontext_t& context) { getcontext(&context); }
  [[gnu::noinline]] static void switch_to(ucontext_t& from, const ucontext_t& to) { swapcontext(&from, &to); }

  static Fibers*& current() {
    static thread_local Fibers* fibers = nullptr;
    return fibers;
  }

  static void enter() {
    Fibers& self = *current();
    try {
      if (!self.failure_) self.call_(self.member_, self.running_);
    } catch (...) {
      if (!self.failure_) self.failure_ = std::current_exception();
    }
    self.fiber(self.running_).finished = true;
    --self.unfinished_;
  }

  Fiber& fiber(int rank) const { return storage_.as<Fiber>()[rank]; }
  std::size_t all_stack_bytes() const {
    return static_cast<std::size_t>(count_) * (guard_bytes + stack_bytes);
  }
  char* stack_of(int rank) const {
    return stacks_ + static_cast<std::size_t>(rank) * (guard_bytes + stack_bytes) + guard_bytes;
  }

  int count_;
  Workspace<HostSpace> storage_;
  char* stacks_ = nullptr;
  ucontext_t scheduler_{};
  const void* member_ = nullptr;
  void (*call_)(const void*, int) = nullptr;
  int running_ = 0;
  int unfinished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace WEFT_NAMESPACE::detail
