// Fills views with random numbers.
#pragma once

#include "weft/core.hpp"
#include "weft/kernels/kernels.hpp"
#include "weft/random/draws.hpp"

namespace WEFT_NAMESPACE {

/// A view that can be filled with random numbers.
template <class V>
concept RandomFillable = WritableView<V> && RandomValue<typename V::value_type>;

namespace detail {

// Walks the view in memory order. `loop[k].from` is the step in row-major position. An iteration draws
// several elements along one of the loops.
template <class T, int Rank, class Draw>
struct FillRandom {
  T* data;
  Draw draw;
  Index extent;  // of that loop
  Array<CopyLoop, std::size_t{Rank}> loop{};
  Array<Index, std::size_t{Rank}> index_step{};  // zero for the other loops

  template <class... I>
  WEFT_FORCE_INLINE void operator()(I... indices) const {
    Index offset = 0;
    Index position = 0;
    Index index = 0;
    int k = 0;
    ((offset += indices * loop[k].to, position += indices * loop[k].from, index += indices * index_step[k],
      ++k),
     ...);
    draw(data + offset, position, extent - index);
  }
};

// The innermost or the outermost loop that is long enough to waste few lanes, or else the longest.
inline int loop_to_draw_along(const CopyPlan& plan, bool innermost) {
  constexpr Index long_enough = 64;
  int best = 0;
  for (int k = 1; k < plan.rank; ++k) {
    const Index extent = min(plan.loop[k].extent, long_enough);
    const Index to_beat = min(plan.loop[best].extent, long_enough);
    if (innermost ? extent > to_beat : extent >= to_beat) best = k;
  }
  return best;
}

template <int Rank, bool Normal, class Stream, class Space, class T>
void launch_fill(const char* name, const Space& space, T* data, const CopyPlan& plan, std::uint64_t seed,
                 std::uint64_t step) {
  constexpr bool in_vectors = Kernels<Space>::consecutive_draws > 1;
  const int along = loop_to_draw_along(plan, in_vectors);
  const CopyLoop line = plan.loop[along];
  const auto draws = [&](Index gap) {
    return Draws{philox_key(seed, step), static_cast<std::uint32_t>(step), line.to * gap, line.from * gap};
  };
  const auto launch = [&]<class Draw>(const Draw& draw, Index iterations, Index index_step) {
    FillRandom<T, Rank, Draw> kernel{data, draw, line.extent};
    Box<Rank, true> box;
    for (int k = 0; k < Rank; ++k) {
      kernel.loop[k] =
          k == along ? CopyLoop{iterations, line.to * index_step, line.from * index_step} : plan.loop[k];
      kernel.index_step[k] = k == along ? index_step : 0;
      box.extent[k] = kernel.loop[k].extent;
    }
    box.serial_limit = Kernels<Space>::least_parallel_draws * iterations / line.extent;
    launch_box(space, name, box, kernel);
  };
  if constexpr (in_vectors) {
    const Index length = min(line.extent, Kernels<Space>::consecutive_draws);
    launch(DrawConsecutive<T, Normal>(draws(1), length), ceil_div(line.extent, length), length);
  } else {
    constexpr int count = Kernels<Space>::spread_draws / (Normal ? 2 : 1) / reals_in<T>;
    // In a long loop, a warp's stores keep the alignment of the first.
    const Index gap = round_up(ceil_div(line.extent, count), line.extent >= 65'536 ? 32 : 1);
    launch(DrawSpread<T, Normal, Stream, count>{draws(gap), gap, static_cast<int>(line.extent / gap)}, gap,
           1);
  }
}

template <bool Normal, class Space, class V>
void fill_random(const char* name, const Space& space, const V& view, std::uint64_t seed,
                 std::uint64_t stream) {
  static_assert(can_access<Space, V>, "weft: this execution space cannot touch the view's memory");
  check_writable(name, named("target", view));
  if (view.size() == 0) return;
  if (is_recording())
    return record_call(space, name, [=](std::string_view /*label*/) {
      fill_random<Normal>(name, space, view, seed, stream);
    });
  const Shape shape = ViewAccess::geometry(view);
  Shape positions = shape;
  for (Index r = shape.rank - 1, step = 1; r >= 0; step *= shape.extent[r--]) positions.stride[r] = step;
  const CopyPlan plan(shape, positions);
  const ProfiledLaunch profiled(space, name);
  if (plan.rank <= 1 && view.size() <= Index{1} << 32) {
    launch_fill<1, Normal, std::uint32_t>(name, space, view.data(), plan, seed, ~stream);
  } else {
    launch_fill<max(V::rank.value, 1), Normal, Index>(name, space, view.data(), plan, seed, ~stream);
  }
}

namespace qualified_only {

/// Sets the element at row-major position p to `Random(seed, p, -1 - stream).uniform()`, whatever the layout.
/// Fills with the same seed and stream draw the same bits, so give each view its own stream.
template <ExecutionSpace Space, RandomFillable V, IndexLike Stream = int>
void fill_uniform(const Space& space, const V& view, IndexLike auto seed, Stream stream = 0) {
  fill_random<false>("fill_uniform", space, view, static_cast<std::uint64_t>(seed),
                     static_cast<std::uint64_t>(stream));
}

template <RandomFillable V, IndexLike Stream = int>
void fill_uniform(const V& view, IndexLike auto seed, Stream stream = 0) {
  qualified_only::fill_uniform(typename V::execution_space{}, view, seed, stream);
}

/// The same with `normal()`.
template <ExecutionSpace Space, RandomFillable V, IndexLike Stream = int>
void fill_normal(const Space& space, const V& view, IndexLike auto seed, Stream stream = 0) {
  fill_random<true>("fill_normal", space, view, static_cast<std::uint64_t>(seed),
                    static_cast<std::uint64_t>(stream));
}

template <RandomFillable V, IndexLike Stream = int>
void fill_normal(const V& view, IndexLike auto seed, Stream stream = 0) {
  qualified_only::fill_normal(typename V::execution_space{}, view, seed, stream);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
