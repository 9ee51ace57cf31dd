// Starts a kernel on each thread of a CPU back end.
#pragma once

#include <type_traits>

#include "weft/backend/openmp/openmp.hpp"
#include "weft/backend/serial/serial.hpp"
#include "weft/base/kernel_scope.hpp"

namespace WEFT_NAMESPACE::detail {

// Calls work(body, rank, count) on each thread.
//
// Each thread gets its own copy of the body, made just after it enters the kernel. The compiler then knows
// that the views in it count no references and that no store can change them, so it keeps them in registers
// and a subview costs only its arithmetic. A body that may be costly to copy (it holds a vector, say) is
// shared.
template <HostExecutionSpace Space, class Body, class Work>
void run_workers(const Space& space, std::string_view label, bool worthwhile, const Body& body,
                 const Work& work) {
  fork_threads(space, worthwhile, [&](int rank, int count) {
    const KernelScope scope(label);
    const std::conditional_t<std::is_nothrow_copy_constructible_v<Body>, const Body, const Body&> own(body);
    work(own, rank, count);
  });
}

}  // namespace WEFT_NAMESPACE::detail
