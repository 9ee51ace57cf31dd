// Kokkos's UniqueToken: numbers that threads borrow, each to one thread at a time.
#pragma once

#include "spaces.hpp"

namespace Kokkos::Experimental {

enum class UniqueTokenScope { Instance, Global };

/// Global tokens would have to differ from those of every other object, and are not offered.
template <weft::ExecutionSpace Space = DefaultExecutionSpace,
          UniqueTokenScope Scope = UniqueTokenScope::Instance>
  requires(Scope == UniqueTokenScope::Instance)
class UniqueToken {
 public:
  using execution_space = Space;
  using size_type = int;

  /// Enough for every thread. On the simulated GPU those are the members of the largest team.
  explicit UniqueToken(const Space& space = {})
      : UniqueToken(weft::max(space.concurrency(),
                              std::is_same_v<typename Space::memory_space, HostSpace> ? 1 : 1024)) {}

  explicit UniqueToken(std::size_t count, const Space& /*space*/ = {})
      : taken_("Kokkos::UniqueToken", weft::max<std::size_t>(count, 1)) {}

  WEFT_FUNCTION int size() const { return taken_.extent_int(0); }

  /// Waits while all are taken.
  WEFT_FUNCTION int acquire() const {
    auto token = static_cast<int>(weft::thread_in_launch() % size());
    while (weft::atomic_exchange(&taken_(token), 1) == 1) token = token + 1 < size() ? token + 1 : 0;
    weft::memory_fence();
    return token;
  }

  WEFT_FUNCTION void release(int token) const {
    weft::memory_fence();
    weft::atomic_store(&taken_(token), 0);
  }

 private:
  weft::View<int*, typename Space::memory_space> taken_;
};

}  // namespace Kokkos::Experimental
