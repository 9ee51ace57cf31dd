// Shares a box among the threads of a CPU back end.
#pragma once

#include "weft/backend/host/loops.hpp"

namespace WEFT_NAMESPACE::detail {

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

// Calls visit(point, length) for each segment among the `count` points from `point` on: a segment is a line
// of neighbours along the contiguous dimension. With Skipped = 1 that dimension is left out, so that a step
// is a whole row and a segment is a sheet of them.
template <bool Left, int Skipped = 0, std::size_t Rank, class Visit>
[[gnu::always_inline]] inline void for_each_segment(const Array<Index, Rank>& extent,
                                                    Array<Index, Rank> point, Index count,
                                                    const Visit& visit) {
  using Order = Box<Rank, Left>;
  constexpr int along = Order::dimension(Skipped);
  while (count > 0) {
    const Index length = min(count, extent[along] - point[along]);
    visit(point, length);
    count -= length;
    point[along] = 0;
    for (int k = Skipped + 1; k < static_cast<int>(Rank); ++k) {
      if (++point[Order::dimension(k)] < extent[Order::dimension(k)]) break;
      point[Order::dimension(k)] = 0;
    }
  }
}

// One thread's part of a box, as a few smaller boxes. Without tiles, each thread takes an equal share of the
// points; with them, of the tiles.
template <int Rank, bool Left>
class BoxShare {
 public:
  // Without tiles, a share begins and ends at a multiple of `unit` points.
  BoxShare(const Box<Rank, Left>& box, Index unit, int rank, int count) : box_(box), units_(box.extent) {
    Index total = 1;
    for (int d = 0; d < Rank; ++d) {
      box_.tile[d] = min(box.tile[d], most_points);
      if (tiled()) units_[d] = ceil_div(box.extent[d], box_.tile[d]);
      total *= units_[d];
    }
    const Interval own = aligned_share_of(total, unit, rank, count);
    next_ = point_at<Left>(units_, own.begin);
    left_ = own.size();
  }

  [[gnu::noinline]] bool next(Box<Rank, Left>& part) {
    if (left_ == 0) return false;
    // Whole dimensions, from the fastest on, and then as much of one more as there is.
    int k = 0;
    Index step = 1;
    const auto dimension = [&] { return box_.dimension(k); };
    const Index room = tiled() ? 1 : min(left_, most_points);
    for (; k + 1 < Rank && next_[dimension()] == 0 && units_[dimension()] * step <= room; ++k)
      step *= units_[dimension()];
    const Index length = min(room / step, units_[dimension()] - next_[dimension()]);
    for (int level = 0; level < Rank; ++level) {
      const int d = box_.dimension(level);
      const Index offset = tiled() ? next_[d] * box_.tile[d] : next_[d];
      const Index size = tiled() ? box_.tile[d] : level < k ? units_[d] : level == k ? length : 1;
      part.begin[d] = box_.begin[d] + offset;
      part.extent[d] = min(size, box_.extent[d] - offset);
    }
    left_ -= length * step;
    next_[dimension()] += length;
    while (k + 1 < Rank && next_[dimension()] == units_[dimension()]) {
      next_[dimension()] = 0;
      ++k;
      ++next_[dimension()];
    }
    return true;
  }

 private:
  static constexpr Index most_points = Index{1} << 30;  // so that an `int` holds each extent

  bool tiled() const { return box_.tile[0] > 0; }

  Box<Rank, Left> box_;
  Point<Rank> units_;  // points, or tiles
  Point<Rank> next_;
  Index left_;
};

inline constexpr int short_row_points = 7;

// Calls body(point...) for each point of a box, in the loops that one would write by hand. A short row is a
// loop of fixed length with an early exit, which the compiler unrolls and does not vectorise: the checks and
// remainders of a vector loop would cost more than its points.
template <class Counter, bool ShortRows, int Level, int Rank, bool Left, class Body>
[[gnu::always_inline]] inline void for_each_point(const Box<Rank, Left>& box, Point<Rank>& point,
                                                  const Body& body) {
  using Step = std::conditional_t<std::is_same_v<Counter, unsigned>, Index, Counter>;
  constexpr int d = Box<Rank, Left>::dimension(Level);
  constexpr bool is_short = ShortRows && Level == 0;
  const auto first = static_cast<Step>(box.begin[d]);
  const auto length = static_cast<Step>(box.extent[d]);
  if (length < 1) __builtin_unreachable();
  // An `int` loop vectorises if it counts from 0, and an `unsigned` one if it does not.
  const Step origin = std::is_same_v<Counter, unsigned> && !is_short ? 0 : first;
  const Step begin = first - origin;
  const Step end = begin + (is_short ? short_row_points : length);
  assume_held_by<Counter>(begin, end);
  for (Step i = begin; i < end; ++i) {
    point[d] = origin + i;
    if constexpr (Level > 0) {
      for_each_point<Counter, ShortRows, Level - 1>(box, point, body);
    } else {
      call_at(body, point, std::make_index_sequence<std::size_t{Rank}>{});
    }
    if (is_short && i + 1 == length) break;
  }
}

template <class Counter, bool ShortRows, int Rank, bool Left>
struct BoxWork {
  Box<Rank, Left> box;

  template <class Body>
  [[gnu::always_inline]] void operator()(const Body& body, int rank, int count) const {
    BoxShare<Rank, Left> share(box, ShortRows ? box.extent[box.contiguous] : 1, rank, count);
    for (Box<Rank, Left> next; share.next(next);) {
      const Box<Rank, Left> part = next;  // which no store of the body's can change
      Point<Rank> point{};
      for_each_point<Counter, ShortRows, Rank - 1>(part, point, body);
    }
  }
};

template <class Counter = Index, HostExecutionSpace Space, int Rank, bool Left, class Body>
void launch_box(const Space& space, std::string_view label, const Box<Rank, Left>& box, const Body& body) {
  if (box.count() == 0) return;
  run_workers(space, label, box.count() > box.serial_limit, body, BoxWork<Counter, false, Rank, Left>{box});
}

// Compilers inline a large body only if it has one caller. Flattening the second caller leaves it one.
template <class Body, class Work>
struct FlattenedTask : Task<Body, Work> {
  [[gnu::noinline, gnu::flatten]] void operator()(int rank, int count) const noexcept {
    Task<Body, Work>::operator()(rank, count);
  }
};

// The same with a second copy of the body, for short rows. A body that captures much is taken to be too heavy
// to gain by it.
template <class Counter, HostExecutionSpace Space, int Rank, bool Left, class Body>
void launch_users_box(const Space& space, std::string_view label, const Box<Rank, Left>& box,
                      const Body& body) {
  if constexpr (Rank > 1 && sizeof(Body) <= 384 && !bounds_check) {
    if (box.count() >= Index{64} * space.concurrency() && box.tile[0] == 0 &&
        box.extent[box.contiguous] <= short_row_points) {
      return run_workers<FlattenedTask>(space, label, box.count() > box.serial_limit, body,
                                        BoxWork<Counter, true, Rank, Left>{box});
    }
  }
  launch_box<Counter>(space, label, box, body);
}

}  // namespace WEFT_NAMESPACE::detail
