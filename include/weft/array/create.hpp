// New views with values: zeros, ones, linspace and rand.
#pragma once

#include "weft/array/assign.hpp"
#include "weft/array/evenly_spaced.hpp"
#include "weft/random/fill.hpp"

namespace WEFT_NAMESPACE {

/// Which random numbers `rand` gives. It has a type of its own so that it cannot pass for an extent.
struct Seed {
  std::uint64_t value;
};

namespace detail {

namespace qualified_only {

/// A new view of these extents that holds zeros, or ones.
template <ComplexOrReal T = double, AnySpace Space = DefaultExecutionSpace, IndexLike... I>
NewView<T, sizeof...(I), Space> zeros(I... extents) {
  using Result = NewView<T, sizeof...(I), Space>;
  if (is_recording()) return Result(view_alloc("zeros", typename Result::execution_space{}), extents...);
  return Result("zeros", extents...);
}

template <ComplexOrReal T = double, AnySpace Space = DefaultExecutionSpace, IndexLike... I>
NewView<T, sizeof...(I), Space> ones(I... extents) {
  const NewView<T, sizeof...(I), Space> view(view_alloc("ones", WithoutInitializing), extents...);
  qualified_only::assign(view, T{1});
  return view;
}

/// A new vector of `count` evenly spaced numbers, from exactly `first` to exactly `last`. Each is
/// rounded once.
template <std::floating_point T = double, AnySpace Space = DefaultExecutionSpace>
NewView<T, 1, Space> linspace(std::type_identity_t<T> first, std::type_identity_t<T> last,
                              IndexLike auto count) {
  const NewView<T, 1, Space> view(view_alloc("linspace", WithoutInitializing), count);
  qualified_only::assign(
      view, qualified_only::map(count, EvenlySpaced<T>{first, last, static_cast<Index>(count) - 1}));
  return view;
}

/// A new view of these extents, uniform in [0, 1), as `fill_uniform` makes it.
template <RandomValue T = double, AnySpace Space = DefaultExecutionSpace, IndexLike... I>
NewView<T, sizeof...(I), Space> rand(Seed seed, I... extents) {
  const NewView<T, sizeof...(I), Space> view(view_alloc("rand", WithoutInitializing), extents...);
  qualified_only::fill_uniform(view, seed.value);
  return view;
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
