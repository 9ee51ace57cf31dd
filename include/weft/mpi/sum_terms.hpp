// The terms of an exact sum, over arrays of any strides.
#pragma once

#include "weft/core.hpp"
#include "weft/mpi/exact_sum.hpp"

namespace WEFT_NAMESPACE::detail {

// A compiler that may reorder additions would simplify the error terms to zero.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
constexpr bool adds_as_written = false;
#else
constexpr bool adds_as_written = true;
#endif

// The elements of x, or their products with those of y. A loop's `to` is x's stride, and its `from` is y's.
template <class R, bool Products>
struct SumTerms {
  const R* x;
  const R* y;
  CopyPlan plan;
  Index count;

  // The offsets of a position, along x's contiguous dimension.
  WEFT_FORCE_INLINE CopyLoop locate(Index position) const {
    CopyLoop at{0, 0, 0};
    for (int k = 0; k < plan.rank; ++k) {
      const Index next = k + 1 == plan.rank ? 0 : position / plan.loop[k].extent;
      const Index i = position - next * plan.loop[k].extent;
      if (k == 0) at.extent = plan.loop[0].extent - i;  // what is left of this row
      at.to += i * plan.loop[k].to;
      at.from += i * plan.loop[k].from;
      position = next;
    }
    return at;
  }
};

}  // namespace WEFT_NAMESPACE::detail
