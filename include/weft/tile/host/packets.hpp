// Loops over packets on a CPU, in its widest vectors whatever the compiler's flags.
#pragma once

#include "weft/backend/host/loops.hpp"
#include "weft/tile/host/instruction_sets.hpp"
#include "weft/tile/packet.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Body>
[[gnu::always_inline]] inline void visit_packets(const Body& shared, Point<2> extent, Interval share) {
  const Body body = shared;
  for_each_segment<true>(extent, point_at<true>(extent, share.begin), share.size(),
                         [&](const Point<2>& first, Index length) WEFT_DETAIL_INLINED {
                           for (Index i = first[0]; i < first[0] + length; ++i) body(i, first[1]);
                         });
}

// Width matters even out of cache: with fewer instructions to a line, a core has more lines in flight. On a
// Xeon, AXPY takes a quarter longer in 16-byte vectors than in 64.
template <class T, int Width, HostExecutionSpace Space, class Body>
  requires(on_host<Space> && Width > 1)
void launch_packets(const Space& space, std::string_view label, const Box<2, true>& box, const Body& body) {
  const auto visit = for_instruction_set<Real<T>, void(const Body&, Point<2>, Interval)>([]<class Isa>(Isa) {
    return &Isa::template run<visit_packets<Body>, const Body&, Point<2>, Interval>;
  });
  run_workers(space, label, box.count() > box.serial_limit, body,
              [box, visit](const Body& own, int rank, int count) {
                visit(own, box.extent, share_of(box.count(), rank, count));
              });
}

}  // namespace WEFT_NAMESPACE::detail
