// What views and atomics tell the checked back end. On the others, each of these is empty.
#pragma once

#include <string_view>

#include "weft/base/array.hpp"

#ifdef WEFT_BACKEND_CHECKED
#include "weft/backend/checked/hooks.hpp"
#else
namespace WEFT_NAMESPACE::detail {

// A view has been made: over a new allocation if it has a label, and else over a pointer.
template <std::size_t Rank>
WEFT_FORCE_INLINE void on_new_view(const void* /*data*/, const char* /*label*/, std::size_t /*element_bytes*/,
                                   const Array<Index, Rank>& /*extent*/,
                                   const Array<Index, Rank>& /*stride*/) {}

// A new allocation's indices count from these, not from zero.
inline void on_new_begins(const void* /*data*/, const Index* /*begins*/) {}

// Code has taken a reference to an element of a view in Memory.
template <class Memory, class T>
WEFT_FORCE_INLINE void on_touch(T* /*element*/, const char* /*label*/) {}

// Returns operation(), which is atomic on `place`, and is an addition or a load if `adds`.
template <class T, class Operation>
[[gnu::always_inline]] inline T on_atomic(const T* /*place*/, bool /*adds*/, const Operation& operation) {
  return operation();
}

// A kernel uses a view that host code made, and that is no part of the launch's copy of its body.
inline void on_host_handle(const void* /*handle*/, const char* /*label*/) {}

// Code is about to do what only the host can. `action` completes "a GPU kernel cannot ...".
inline void on_host_call(const char* /*action*/, std::string_view /*label*/) {}

inline void on_memory_fence() {}
inline void mark_unwritten(void* /*data*/, std::size_t /*bytes*/) {}
inline void mark_races_as_intended(const void* /*data*/) {}

}  // namespace WEFT_NAMESPACE::detail
#endif
