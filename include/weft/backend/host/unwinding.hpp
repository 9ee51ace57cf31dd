// What fibers need of the Itanium C++ ABI's exception handling.
#pragma once

#include <unwind.h>

#include <cstring>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

// A thread's exceptions that are being handled, and the count of those in flight. Each fiber has its own.
struct ExceptionState {
  void* caught;
  unsigned uncaught;
};

void* exception_state_of_thread() noexcept __asm__("__cxa_get_globals");

inline void swap_exception_state(ExceptionState& other) {
  void* const current = exception_state_of_thread();
  const ExceptionState next = other;
  std::memcpy(&other, current, sizeof other);
  std::memcpy(current, &next, sizeof next);
}

// The ABI's personality routine for C++, which judges one stack frame.
_Unwind_Reason_Code cxx_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class language,
                                    _Unwind_Exception* exception,
                                    _Unwind_Context* frame) __asm__("__gxx_personality_v0");

// How many of the calls on this stack would stop an exception of an unknown type: those in a noexcept
// function, and those under a `catch (...)`. The search phase changes nothing.
[[gnu::cold, gnu::noinline]] inline int count_exception_stops() {
  int stops = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* count) {
        _Unwind_Exception foreign{};
        if (cxx_personality(1, _UA_SEARCH_PHASE, 0, &foreign, frame) == _URC_HANDLER_FOUND)
          ++*static_cast<int*>(count);
        return _URC_NO_REASON;
      },
      &stops);
  return stops;
}

}  // namespace WEFT_NAMESPACE::detail
