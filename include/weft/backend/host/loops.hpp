// Runs a kernel on each thread of a CPU back end, and shares a range among them.
#pragma once

#include <exception>
#include <type_traits>

#include "weft/backend/host/indices.hpp"
#include "weft/backend/launch.hpp"
#include "weft/backend/openmp/openmp.hpp"
#include "weft/backend/serial/serial.hpp"
#include "weft/base/kernel_scope.hpp"

#ifdef WEFT_BACKEND_CHECKED
#include "weft/backend/checked/space.hpp"
#endif

namespace WEFT_NAMESPACE::detail {

// The first exception that any thread of a launch has met.
struct Failure {
  std::exception_ptr first;
  bool happened = false;

  void keep_current() noexcept {
    if (!__atomic_exchange_n(&happened, true, __ATOMIC_RELAXED)) first = std::current_exception();
  }
};

// All that a thread needs for its part of a launch.
template <class Body, class Work>
struct Task {
  Body body;
  Work work;
  std::string_view label;
  Failure* failure;

  // Each thread gets its own copy of the body. The compiler then knows that the views in it count no
  // references and that no store can change them, so it keeps them in registers and a subview costs only its
  // arithmetic. GCC does so only if the copy is not const, and no exception unwinds past it. The threads
  // share a body that may be costly to copy, as one that holds a vector is.
  [[gnu::always_inline]] void operator()(int rank, int count) const noexcept {
    const KernelScope scope(label, rank);
    if constexpr (std::is_nothrow_copy_constructible_v<Body>) {
      Body own = borrow(body);
      run(own, rank, count);
    } else {
      run(body, rank, count);
    }
  }

  [[gnu::always_inline]] void run(const Body& own, int rank, int count) const noexcept {
    try {
      work(own, rank, count);
    } catch (...) {
      failure->keep_current();
    }
  }
};

// The same, compiled for vectors of reduction_vector_bytes.
#ifdef WEFT_DETAIL_WIDE_LOOPS
template <class Body, class Work>
struct WideTask : Task<Body, Work> {
  [[gnu::noinline, gnu::target("prefer-vector-width=512")]] void operator()(int rank,
                                                                            int count) const noexcept {
    Task<Body, Work>::operator()(rank, count);
  }
};
#else
template <class Body, class Work>
using WideTask = Task<Body, Work>;
#endif

// Calls work(body, rank, count) on each thread, and rethrows the first exception. `work` should capture by
// value: each pointer that a thread follows into the caller's stack costs a miss in another core's cache.
template <template <class, class> class Kind = Task, HostExecutionSpace Space, class Body, class Work>
void run_workers(const Space& space, std::string_view label, bool run_in_parallel, const Body& body,
                 const Work& work) {
  Failure failure;
  fork_threads(space, run_in_parallel, Kind<Body, Work>{borrow(body), work, label, &failure});
  if (failure.happened) std::rethrow_exception(failure.first);
}

WEFT_DETAIL_CONVERTS_INDICES_BEGIN
// Calls visit(i) for `count` indices from `first` on. Counter is the type that the loop counts in: see
// indices.hpp. Clang would leave a body with a few maths functions out of line, and so not vectorise it.
template <class Counter, class Visit>
#ifdef __clang__
[[gnu::flatten]]
#endif
[[gnu::always_inline]] inline void
for_each_index(Index first, Index count, const Visit& visit) {
  if constexpr (!std::is_same_v<Counter, int>) {
    const Index end = first + count;
    assume_held_by<Counter>(first, end);
    for (; first < end; ++first) visit(Index{first});
  } else {
    for (constexpr Index most = Index{1} << 30; count > 0; first += most, count -= most) {
      const auto length = static_cast<Counter>(min(count, most));
      for (Counter i = 0; i < length; ++i) visit(Index{static_cast<Counter>(first) + i});
    }
  }
}
WEFT_DETAIL_CONVERTS_INDICES_END

template <class Counter>
struct RangeWork {
  Range range;

  template <class Body>
  [[gnu::always_inline]] void operator()(const Body& body, int rank, int count) const {
    const Interval share = share_of(range.count, rank, count);
    for_each_index<Counter>(range.begin + share.begin, share.size(), body);
  }
};

template <class Counter = Index, HostExecutionSpace Space, class Body>
void launch_range(const Space& space, std::string_view label, const Range& range, const Body& body) {
  if (range.count <= 0) return;
  run_workers<WideTask>(space, label, range.count > range.serial_limit, body, RangeWork<Counter>{range});
}

}  // namespace WEFT_NAMESPACE::detail
