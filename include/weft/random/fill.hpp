// Fills views with random numbers.
#pragma once

#include "weft/core.hpp"
#include "weft/kernels/kernels.hpp"
#include "weft/random/generator.hpp"

namespace WEFT_NAMESPACE {

/// A view that can be filled with random numbers.
template <class V>
concept RandomFillable = WritableView<V> && RandomValue<typename V::value_type>;

namespace detail {

// Walks the view in memory order. `loop[k].from` is the step in row-major position.
template <class T, int Rank, bool Normal>
struct FillRandom {
  T* data;
  std::uint64_t seed;
  std::uint64_t step;
  Array<CopyLoop, std::size_t{Rank}> loop;

  template <class... I>
  WEFT_FORCE_INLINE void operator()(I... indices) const {
    Index offset = 0;
    Index position = 0;
    int k = 0;
    ((offset += indices * loop[k].to, position += indices * loop[k].from, ++k), ...);
    Random random(seed, position, step);
    data[offset] = Normal ? random.normal<T>() : random.uniform<T>();
  }
};

template <bool Normal, class Space, class V>
void fill_random(const char* name, const Space& space, const V& view, std::uint64_t seed,
                 std::uint64_t stream) {
  static_assert(can_access<Space, V>, "weft: this execution space cannot touch the view's memory");
  check_writable(name, named("target", view));
  if (view.size() == 0) return;
  const Shape shape = ViewAccess::geometry(view);
  Shape positions = shape;
  for (Index r = shape.rank - 1, step = 1; r >= 0; step *= shape.extent[r--]) positions.stride[r] = step;
  const CopyPlan plan(shape, positions);
  constexpr int rank = max(V::rank.value, 1);
  FillRandom<typename V::value_type, rank, Normal> kernel{view.data(), seed, ~stream, {}};
  Box<rank, true> box;
  for (int k = 0; k < rank; ++k) {
    kernel.loop[k] = plan.loop[k];
    box.extent[k] = plan.loop[k].extent;
  }
  box.serial_limit = Kernels<Space>::least_parallel_draws;
  const ProfiledLaunch profiled(space, name);
  launch_box(space, name, box, kernel);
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
