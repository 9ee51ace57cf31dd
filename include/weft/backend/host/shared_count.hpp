// A counter on which the threads of one launch wait for each other.
#pragma once

#include <sched.h>

#include "weft/backend/host/memory.hpp"

namespace WEFT_NAMESPACE::detail {

// Spins, and then yields too: there may be more threads than cores.
template <class Ready>
void spin_until(const Ready& ready) {
  for (Index spins = 0; !ready(); ++spins) {
    if (spins > 20'000) sched_yield();
  }
}

struct alignas(cache_line_bytes) SharedCount {
  Index value = 0;

  // These return the earlier count.
  Index add(Index more) { return __atomic_fetch_add(&value, more, __ATOMIC_ACQ_REL); }
  Index add_one() { return add(1); }
  bool has_reached(Index least) const { return __atomic_load_n(&value, __ATOMIC_ACQUIRE) >= least; }

  void wait_for(Index least) const {
    spin_until([&] { return has_reached(least); });
  }
};

class SpinLock {
 public:
  explicit SpinLock(bool& held) : held_(held) {
    spin_until([&] {
      return !__atomic_load_n(&held, __ATOMIC_RELAXED) && !__atomic_test_and_set(&held, __ATOMIC_ACQUIRE);
    });
  }
  ~SpinLock() { __atomic_clear(&held_, __ATOMIC_RELEASE); }
  SpinLock(const SpinLock&) = delete;
  SpinLock& operator=(const SpinLock&) = delete;

 private:
  bool& held_;
};

}  // namespace WEFT_NAMESPACE::detail
