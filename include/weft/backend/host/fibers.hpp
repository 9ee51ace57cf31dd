// Runs the members of one team as fibers on one thread.
#pragma once

#include <ucontext.h>

#include <exception>
#include <utility>

#include "weft/backend/host/stacks.hpp"
#include "weft/backend/host/unwinding.hpp"
#include "weft/backend/host/workspace.hpp"
#include "weft/backend/serial/serial.hpp"

namespace WEFT_NAMESPACE::detail {

// Members run in order of rank, each until its next barrier or its end.
class Fibers {
 public:
  explicit Fibers(int count)
      : count_(count), storage_(Serial{}, static_cast<std::size_t>(count) * sizeof(Fiber)), stacks_(count) {
    for (int rank = 0; rank < count; ++rank) capture(fiber(rank).context);
  }

  ~Fibers() = default;
  Fibers(const Fibers&) = delete;
  Fibers& operator=(const Fibers&) = delete;

  // Calls member(rank) for each rank. If one throws, the others stop at their barriers, and this throws it
  // again.
  template <class Member>
  void run(const Member& member) {
    member_ = &member;
    call_ = [](const void* function, int rank) { (*static_cast<const Member*>(function))(rank); };
    for (int rank = 0; rank < count_; ++rank) {
      ucontext_t& context = fiber(rank).context;
      context.uc_stack = {};
      context.uc_stack.ss_sp = stacks_.stack(rank);
      context.uc_stack.ss_size = stacks_.bytes();
      context.uc_link = &scheduler_;
      makecontext(&context, enter, 0);
      fiber(rank).exceptions = {};
      fiber(rank).finished = false;
    }
    const Index thread = current_kernel.thread;
    for (unfinished_ = count_; unfinished_ > 0;) {
      for (running_ = 0; running_ < count_; ++running_) {
        current() = this;
        current_kernel.thread = thread * count_ + running_;
        if (!fiber(running_).finished) resume(fiber(running_));
      }
    }
    current_kernel.thread = thread;
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void barrier() {
    switch_to(fiber(running_).context, scheduler_);
    if (failure_) cancel();
  }

  void* shared_value = nullptr;  // where members meet to exchange a value

 private:
  struct Cancelled {};

  struct Fiber {
    ucontext_t context;
    ExceptionState exceptions;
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
    self.finish();
  }

  void resume(Fiber& member) {
    swap_exception_state(member.exceptions);
    switch_to(scheduler_, member.context);
    swap_exception_state(member.exceptions);
  }

  void finish() {
    fiber(running_).finished = true;
    --unfinished_;
  }

  // Unwinds the running member, if nothing but enter() would stop the exception. One that waits inside a
  // noexcept function cannot be unwound, and is never resumed.
  [[gnu::cold, gnu::noinline]] void cancel() {
    if (count_exception_stops() == 1) throw Cancelled{};
    finish();
    switch_to(fiber(running_).context, scheduler_);
  }

  Fiber& fiber(int rank) const { return storage_.as<Fiber>()[rank]; }

  int count_;
  Workspace<HostSpace> storage_;
  FiberStacks stacks_;
  ucontext_t scheduler_{};
  const void* member_ = nullptr;
  void (*call_)(const void*, int) = nullptr;
  int running_ = 0;
  int unfinished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace WEFT_NAMESPACE::detail
