// Tells where an exception would stop, without throwing one. It uses the Itanium C++ ABI's unwinder.
#pragma once

#include <unwind.h>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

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
