// Reduces a copy between two strided arrays to as few loops as their strides allow.
#pragma once

#include <utility>

#include "weft/view/shape.hpp"

namespace WEFT_NAMESPACE::detail {

struct CopyLoop {
  Index extent = 1;
  Index to = 0;    // the target's stride
  Index from = 0;  // the source's stride
};

// Loop 0 follows the target's contiguous dimension. If the source's contiguous dimension differs, loop 1
// follows that.
struct CopyPlan {
  int rank = 0;
  CopyLoop loop[max_rank];

  CopyPlan(const Shape& to, const Shape& from) {
    const Array<int, max_rank> order = to.by_stride();
    for (int k = 0; k < to.rank; ++k) {
      const CopyLoop next{to.extent[order[k]], to.stride[order[k]], from.stride[order[k]]};
      if (next.extent == 1) continue;
      CopyLoop& last = loop[rank > 0 ? rank - 1 : 0];
      if (rank > 0 && next.to == last.to * last.extent && next.from == last.from * last.extent) {
        last.extent *= next.extent;
      } else {
        loop[rank++] = next;
      }
    }
    for (int k = 2; k < rank; ++k) {
      if (loop[k].from < loop[0].from && loop[k].from < loop[1].from) std::swap(loop[k], loop[1]);
    }
  }

  bool is_one_block() const { return rank == 0 || (rank == 1 && loop[0].to == 1 && loop[0].from == 1); }
  bool transposes() const { return rank > 1 && loop[1].from < loop[0].from; }
};

}  // namespace WEFT_NAMESPACE::detail
