// The way in which programs for Kokkos Kernels raise an error.
#pragma once

#include <stdexcept>
#include <string>

namespace KokkosKernels::Impl {

[[noreturn]] inline void throw_runtime_exception(const std::string& message) {
  throw std::runtime_error(message);
}

}  // namespace KokkosKernels::Impl
