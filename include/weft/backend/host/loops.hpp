// Runs range and box launches on the CPU back ends.
#pragma once

#include "weft/backend/host/indices.hpp"
#include "weft/backend/host/workers.hpp"
#include "weft/backend/launch.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Counter = Index, HostExecutionSpace Space, class Body>
void launch_range(const Space& space, std::string_view label, const Range& range, const Body& body) {
  if (range.count <= 0) return;
  run_workers(space, label, range.count > range.serial_limit, body,
              [range](const Body& own, int rank, int count) {
                const Interval share = share_of(range.count, rank, count);
                for_each_index<Counter>(range.begin + share.begin, share.size(), own);
              });
}

// The point at `position` when a box of these extents is numbered in memory order.
template <bool Left, std::size_t Rank>
[[gnu::always_inline]] inline Array<Index, Rank> point_at(const Array<Index, Rank>& extent, Index position) {
  Array<Index, Rank> point{};
  for (int k = 0; k < static_cast<int>(Rank) && position > 0; ++k) {
    const int d = Box<Rank, Left>::dimension(k);
    point[d] = position % extent[d];
    position /= extent[d];
  }
  return point;
}

// Calls run(point, length) for each run along the contiguous dimension among the `count` points from `point`
// on. With Skipped = 1 the contiguous dimension is left out, so that a step is a whole row and a run is a
// sheet of them.
template <bool Left, int Skipped = 0, std::size_t Rank, class Run>
[[gnu::always_inline]] inline void for_each_run(const Array<Index, Rank>& extent, Array<Index, Rank> point,
                                                Index count, const Run& run) {
  using Shape = Box<Rank, Left>;
  constexpr int along = Shape::dimension(Skipped);
  while (count > 0) {
    const Index length = min(count, extent[along] - point[along]);
    run(point, length);
    count -= length;
    point[along] = 0;
    for (int k = Skipped + 1; k < static_cast<int>(Rank); ++k) {
      if (++point[Shape::dimension(k)] < extent[Shape::dimension(k)]) break;
      point[Shape::dimension(k)] = 0;
    }
  }
}

// Without tiles, each thread takes an equal share of the points; with them, of the tiles.
template <class Counter = Index, HostExecutionSpace Space, int Rank, bool Left, class Body>
void launch_box(const Space& space, std::string_view label, const Box<Rank, Left>& box, const Body& body) {
  if (box.count() == 0) return;
  run_workers(
      space, label, box.count() > box.serial_limit, body, [box](const Body& own, int rank, int count) {
        constexpr int contiguous = Box<Rank, Left>::contiguous;
        const bool tiled = box.tile[0] > 0;
        Box<Rank, Left> tiles;
        for (int d = 0; d < Rank; ++d) tiles.extent[d] = tiled ? ceil_div(box.extent[d], box.tile[d]) : 1;
        const Interval own_tiles = tiled ? share_of(tiles.count(), rank, count) : Interval{0, 1};

        for (Index t = own_tiles.begin; t < own_tiles.end; ++t) {
          Box<Rank, Left> part = box;
          const Point<Rank> tile = point_at<Left>(tiles.extent, t);
          for (int d = 0; tiled && d < Rank; ++d) {
            part.begin[d] += tile[d] * box.tile[d];
            part.extent[d] = min(box.tile[d], box.extent[d] - tile[d] * box.tile[d]);
          }
          const Interval points = tiled ? Interval{0, part.count()} : share_of(part.count(), rank, count);
          for_each_run<Left>(part.extent, point_at<Left>(part.extent, points.begin), points.size(),
                             [&](Point<Rank> point, Index length) {
                               for (int d = 0; d < Rank; ++d) point[d] += part.begin[d];
                               for_each_index<Counter>(
                                   point[contiguous], length, [&](Index i) WEFT_DETAIL_INLINED {
                                     point[contiguous] = i;
                                     call_at(own, point, std::make_index_sequence<std::size_t{Rank}>{});
                                   });
                             });
        }
      });
}

}  // namespace WEFT_NAMESPACE::detail
