// A loop that leaves no loop behind, so that the arrays that it indexes stay in registers.
#pragma once

#include <utility>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Step, int... I>
WEFT_FORCE_INLINE void call_each([[maybe_unused]] const Step& step,
                                 std::integer_sequence<int, I...> /*all*/) {
  (step(I), ...);
}

// Calls step(0) to step(Count - 1), at any optimisation level.
template <int Count, class Step>
WEFT_FORCE_INLINE void unrolled(const Step& step) {
  WEFT_IF_HOST(call_each(step, std::make_integer_sequence<int, Count>{});)
  WEFT_IF_DEVICE(WEFT_UNROLL for (int i = 0; i < Count; ++i) step(i);)
}

}  // namespace WEFT_NAMESPACE::detail
