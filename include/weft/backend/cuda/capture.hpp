// What weft must know of stream capture, in which work is recorded for a CUDA graph and does not run.
#pragma once

#include "weft/backend/cuda/check.hpp"

namespace WEFT_NAMESPACE::detail {

// Also true of a capture that has failed, until it is ended.
inline bool is_capturing(cudaStream_t stream) noexcept {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return stream != cudaStreamLegacy && cudaStreamIsCapturing(stream, &status) == cudaSuccess &&
         status != cudaStreamCaptureStatusNone;
}

// Throws before a call that would make the capture fail. `action` completes "cannot ...".
inline void refuse_capture(cudaStream_t stream, const char* action, std::string_view label) {
  if (!is_capturing(stream)) return;
  Message message;
  message << "cannot " << action;
  if (!label.empty()) message << " " << in_quotes(label);
  throw_error(message << " while a stream is being captured; do that before or after the capture");
}

// The graph that a stream is recording, or null.
inline cudaGraph_t graph_of(cudaStream_t stream) noexcept {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  const bool known = cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph) == cudaSuccess;
  return known && status == cudaStreamCaptureStatusActive ? graph : nullptr;
}

// While one lives, this thread may call cudaMalloc and query events, whoever is capturing.
class RelaxedCapture {
 public:
  RelaxedCapture() { exchange(); }
  ~RelaxedCapture() { exchange(); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  void exchange() { check_cuda_quietly(cudaThreadExchangeStreamCaptureMode(&mode_), "set the capture mode"); }

  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace WEFT_NAMESPACE::detail
