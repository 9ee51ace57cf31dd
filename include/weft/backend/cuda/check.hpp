// Turns the status of a CUDA call into an error.
#pragma once

#include <cuda_runtime_api.h>

#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE::detail {

inline Message describe_cuda_failure(cudaError_t status, const char* action, std::string_view label) {
  Message message;
  message << "CUDA failed to " << action;
  if (!label.empty()) message << " " << in_quotes(label);
  if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
      status == cudaErrorStubLibrary) {
    message << ": no usable GPU";
  }
  message << ": " << cudaGetErrorString(status) << " (" << cudaGetErrorName(status) << ")";
  return message;
}

inline void report_cuda_failure(cudaError_t status, const char* action, std::string_view label) noexcept {
  static_cast<void>(std::fprintf(stderr, "weft: %s\n", describe_cuda_failure(status, action, label).text()));
  if (status == cudaErrorAssert) std::abort();  // a kernel has printed its fault
}

[[noreturn, gnu::cold]] inline void throw_cuda_failure(cudaError_t status, const char* action,
                                                       std::string_view label) {
  if (status == cudaErrorAssert) report_cuda_failure(status, action, label);
  static_cast<void>(cudaGetLastError());  // so that the user's own next check does not find it again
  throw_error(describe_cuda_failure(status, action, label));
}

// `action` completes "CUDA failed to ...".
inline void check_cuda(cudaError_t status, const char* action, std::string_view label = {}) {
  if (status != cudaSuccess) throw_cuda_failure(status, action, label);
}

// For destructors. CUDA shuts down before some static objects die, and has then freed everything itself.
inline bool check_cuda_quietly(cudaError_t status, const char* action) noexcept {
  if (status != cudaSuccess && status != cudaErrorCudartUnloading && status != cudaErrorContextIsDestroyed) {
    report_cuda_failure(status, action, {});
  }
  return status == cudaSuccess;
}

}  // namespace WEFT_NAMESPACE::detail
