// Turns the status of a call of CUDA or HIP into an error.
#pragma once

#include "weft/backend/cuda_hip/api.hpp"
#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE::detail {

inline Message describe_gpu_failure(ApiStatus status, const char* action, std::string_view label) {
  Message message;
  message << Api::name << " failed to " << action;
  if (!label.empty()) message << " " << in_quotes(label);
  if (Api::means_no_gpu(status)) message << ": no usable GPU";
  const char* const text = WEFT_DETAIL_API(GetErrorString)(status);
  const char* const name = WEFT_DETAIL_API(GetErrorName)(status);
  message << ": " << text;
  if (std::string_view(text) != name) message << " (" << name << ")";
  return message;
}

inline void report_gpu_failure(ApiStatus status, const char* action, std::string_view label) noexcept {
  static_cast<void>(std::fprintf(stderr, "weft: %s\n", describe_gpu_failure(status, action, label).text()));
  if (status == WEFT_DETAIL_API(ErrorAssert)) std::abort();  // a kernel has printed its fault
}

[[noreturn, gnu::cold]] inline void throw_gpu_failure(ApiStatus status, const char* action,
                                                      std::string_view label) {
  if (status == WEFT_DETAIL_API(ErrorAssert)) report_gpu_failure(status, action, label);
  static_cast<void>(
      WEFT_DETAIL_API(GetLastError)());  // so that the user's own next check does not find it again
  throw_error(describe_gpu_failure(status, action, label));
}

// `action` completes "CUDA failed to ...".
inline void check_gpu(ApiStatus status, const char* action, std::string_view label = {}) {
  if (status != WEFT_DETAIL_API(Success)) throw_gpu_failure(status, action, label);
}

// For destructors. The runtime shuts down before some static objects die, and has then freed everything
// itself.
inline bool check_gpu_quietly(ApiStatus status, const char* action) noexcept {
  if (status != WEFT_DETAIL_API(Success) && status != Api::shut_down &&
      status != WEFT_DETAIL_API(ErrorContextIsDestroyed)) {
    report_gpu_failure(status, action, {});
  }
  return status == WEFT_DETAIL_API(Success);
}

}  // namespace WEFT_NAMESPACE::detail
