// Records whether this host thread is running a kernel, and which.
#pragma once

#include <string_view>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

// The running kernel's label, or null outside kernels.
WEFT_SHARED_SYMBOL inline constinit thread_local const std::string_view* running_kernel = nullptr;

// Whether this thread is running a kernel of the checked back end.
WEFT_SHARED_SYMBOL inline constinit thread_local bool on_simulated_device = false;

// The label of a view that host code made over a pointer, on that back end.
WEFT_SHARED_SYMBOL inline constexpr char wrapped_label[] = "";

WEFT_FORCE_INLINE bool inside_kernel() {
  WEFT_IF_HOST(return running_kernel != nullptr;)
  WEFT_IF_DEVICE(return true;)
}

class KernelScope {
 public:
  explicit KernelScope(std::string_view label) : label_(label), outer_(running_kernel) {
    running_kernel = &label_;
  }
  ~KernelScope() { running_kernel = outer_; }
  KernelScope(const KernelScope&) = delete;
  KernelScope& operator=(const KernelScope&) = delete;

 private:
  std::string_view label_;
  const std::string_view* outer_;
};

}  // namespace WEFT_NAMESPACE::detail
