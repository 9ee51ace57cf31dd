// Starts a kernel on each thread of a CPU back end.
#pragma once

#include <exception>
#include <type_traits>

#include "weft/backend/openmp/openmp.hpp"
#include "weft/backend/serial/serial.hpp"
#include "weft/base/kernel_scope.hpp"

#ifdef WEFT_BACKEND_CHECKED
#include "weft/backend/checked/space.hpp"
#endif

namespace WEFT_NAMESPACE::detail {

// Calls work(body, rank, count) on each thread, and rethrows the first exception.
//
// Each thread gets its own copy of the body, made just after it enters the kernel. The compiler then knows
// that the views in it count no references and that no store can change them, so it keeps them in registers
// and a subview costs only its arithmetic. GCC does so only if the copy is not const, and no exception
// unwinds past it. A body that may be costly to copy (it holds a vector, say) is shared.
template <HostExecutionSpace Space, class Body, class Work>
void run_workers(const Space& space, std::string_view label, bool worthwhile, const Body& body,
                 const Work& work) {
  std::exception_ptr failure;
  bool failed = false;
  // By value, since each pointer that a thread follows into this stack costs a miss in another core's cache.
  fork_threads(
      space, worthwhile,
      [label, work, &body, &failure, &failed](int rank, int count) noexcept {
        const KernelScope scope(label);
        std::conditional_t<std::is_nothrow_copy_constructible_v<Body>, Body, const Body&> own(body);
        try {
          work(own, rank, count);
        } catch (...) {
          if (!__atomic_exchange_n(&failed, true, __ATOMIC_RELAXED)) failure = std::current_exception();
        }
      },
      __builtin_addressof(body));
  if (failed) std::rethrow_exception(failure);
}

}  // namespace WEFT_NAMESPACE::detail
