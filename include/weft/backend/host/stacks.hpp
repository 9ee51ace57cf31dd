// The stacks of a team's fibers.
#pragma once

#include <sys/mman.h>

#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE::detail {

// A stack is four times a thread's usual one, as only touched pages cost memory. A function need not touch
// all of its frame, so a large frame can jump a small guard: the guard below each stack is as large as the
// stack.
class FiberStacks {
 public:
  explicit FiberStacks(int count) : count_(static_cast<std::size_t>(count)) {
    while (!map()) {  // `ulimit -v` counts untouched pages too
      if (bytes_ == least_bytes)
        throw_error(Message() << "HostSpace has no room for the stacks of a team of " << count);
      bytes_ /= 2;
    }
    madvise(memory_, all_bytes(), MADV_NOHUGEPAGE);  // or the first touch of each stack would zero 2 MiB
    // This fails, harmlessly, once the process has too many mappings.
    for (int rank = 0; rank < count; ++rank) mprotect(stack(rank) - bytes_, bytes_, PROT_NONE);
  }

  ~FiberStacks() { munmap(memory_, all_bytes()); }
  FiberStacks(const FiberStacks&) = delete;
  FiberStacks& operator=(const FiberStacks&) = delete;

  // The lowest address of a stack, and the size of each.
  char* stack(int rank) const {
    return static_cast<char*>(memory_) + (2 * static_cast<std::size_t>(rank) + 1) * bytes_;
  }
  std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t least_bytes = std::size_t{512} << 10;  // the most that a GPU thread can have

  std::size_t all_bytes() const { return 2 * count_ * bytes_; }

  bool map() {
    memory_ = mmap(nullptr, all_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                   -1, 0);
    return memory_ != MAP_FAILED;
  }

  std::size_t count_;
  std::size_t bytes_ = std::size_t{32} << 20;
  void* memory_ = nullptr;
};

}  // namespace WEFT_NAMESPACE::detail
