// Names stretches of a program to NVIDIA's profilers and to an Observer.
#pragma once

#include "weft/backend/observer.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace WEFT_NAMESPACE::detail {

inline void open_range([[maybe_unused]] std::string_view label) {
#ifdef WEFT_BACKEND_CUDA
  char name[256];
  name[label.copy(name, sizeof name - 1)] = '\0';
  nvtxRangePushA(name);
#endif
}

inline void close_range() {
#ifdef WEFT_BACKEND_CUDA
  nvtxRangePop();
#endif
}

}  // namespace WEFT_NAMESPACE::detail

namespace WEFT_NAMESPACE {

/// Opens and closes a named stretch of the program, for NVIDIA's profilers and an Observer. Regions nest.
inline void push_region(std::string_view label) {
  detail::open_range(label);
  if (detail::observer != nullptr) detail::observer->begin({Event::region, label});
}

inline void pop_region() {
  if (detail::observer != nullptr) detail::observer->end({Event::region, {}});
  detail::close_range();
}

}  // namespace WEFT_NAMESPACE
