// Records whether this host thread is running a kernel, and which.
#pragma once

#include <string_view>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

struct RunningKernel {
  const std::string_view* label;  // null outside kernels
  Index thread;                   // what thread_in_launch() gives
};

WEFT_SHARED_SYMBOL inline constinit thread_local RunningKernel current_kernel{};

// Whether this thread is making a launch's own copy of a body.
WEFT_SHARED_SYMBOL inline constinit thread_local bool copying_body = false;

// Whether this thread is running a kernel of the checked back end.
WEFT_SHARED_SYMBOL inline constinit thread_local bool on_simulated_device = false;

// That back end puts a function here, to hear which part of a complex number code asks for.
using OnComplexPart = void (*)(const void* part);
WEFT_SHARED_SYMBOL inline constinit thread_local OnComplexPart on_complex_part = nullptr;

template <class T>
WEFT_FORCE_INLINE constexpr T& picked_part(T& part) {
  if constexpr (simulates_device) {
    WEFT_IF_HOST(if (!__builtin_is_constant_evaluated() && on_complex_part != nullptr)
                     on_complex_part(&part);)
  }
  return part;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a member of a live number
}

// The label of a view that host code made over a pointer, on that back end.
WEFT_SHARED_SYMBOL inline constexpr char wrapped_label[] = "";

WEFT_FORCE_INLINE bool inside_kernel() {
  WEFT_IF_HOST(return current_kernel.label != nullptr;)
  WEFT_IF_DEVICE(return true;)
}

class KernelScope {
 public:
  KernelScope(std::string_view label, Index thread) : label_(label), outer_(current_kernel) {
    current_kernel = {&label_, thread};
  }
  ~KernelScope() { current_kernel = outer_; }
  KernelScope(const KernelScope&) = delete;
  KernelScope& operator=(const KernelScope&) = delete;

 private:
  std::string_view label_;
  RunningKernel outer_;
};

// The views in the result count no references, so `body` must outlive it.
template <class Body>
[[gnu::always_inline]] inline Body borrow(const Body& body) noexcept(noexcept(Body(body))) {
  struct Copying {
    [[gnu::always_inline]] Copying() { copying_body = true; }
    [[gnu::always_inline]] ~Copying() { copying_body = false; }
  };
  const Copying copying;
  return Body(body);
}

}  // namespace WEFT_NAMESPACE::detail
