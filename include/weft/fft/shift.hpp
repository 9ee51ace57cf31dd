// Moves the zero frequency to the middle of a spectrum, and back: fftshift and ifftshift.
#pragma once

#include "weft/fft/blocks.hpp"
#include "weft/fft/options.hpp"

namespace WEFT_NAMESPACE::detail {

// Each axis is cut in two, and the halves change places. A bit of `corner` picks the half along its axis.
template <class Space, class V>
auto shift_halves(const Space& space, const char* name, const V& view, const FftList& axes, bool inverse) {
  constexpr int rank = V::rank.value;
  const Named in = named("input", view);
  check_readable(name, in);
  unsigned shifted = axes.size() == 0 ? (1U << rank) - 1 : 0;
  for (int k = 0; k < axes.size(); ++k) new_axis(name, axes, k, rank, shifted);
  const Shape& from = in.place.shape;
  const auto result = new_result_of<typename V::non_const_value_type, rank, NodeOf<V>>(space, name, from);
  const Shape to = ViewAccess::geometry(result);
  for (unsigned corner = 0; corner <= shifted; ++corner) {
    if ((corner & ~shifted) != 0) continue;
    Shape block = from;
    Index source = 0;
    Index target = 0;
    for (int r = 0; r < rank; ++r) {
      const Index n = from.extent[r];
      const Index cut = (shifted >> r & 1U) == 0 ? n : inverse ? n / 2 : n - n / 2;
      const bool is_second = (corner >> r & 1U) != 0;
      block.extent[r] = is_second ? n - cut : cut;
      source += (is_second ? cut : 0) * from.stride[r];
      target += (is_second ? 0 : n - cut) * to.stride[r];
    }
    if (block.size() == 0) continue;
    const typename V::const_value_type* const first = view.data() + source;
    qualified_only::assign(
        space, block_view<rank, Space>(result.data() + target, block, to, ViewAccess::tracker(result)),
        block_view<rank, Space>(first, block, from, ViewAccess::tracker(view)));
  }
  return result;
}

template <class A>
concept Shiftable = AnyArray<A> && (rank_of<A> > 0);

namespace qualified_only {

/// A new view of the array with its zero frequency moved to the middle of each axis, or of those named. It is
/// filled in order on `space`. Throws Error if an axis does not exist or is named twice.
template <ExecutionSpace Space, Shiftable A>
auto fftshift(const Space& space, const A& array, const FftList& axes = {}) {
  return with_values(space, array,
                     [&](const auto& view) { return shift_halves(space, "fftshift", view, axes, false); });
}

/// The same where the array lives.
template <Shiftable A>
auto fftshift(const A& array, const FftList& axes = {}) {
  return qualified_only::fftshift(SpaceOf<A>{}, array, axes);
}

/// The inverse of `fftshift`. The two differ along an axis of odd length.
template <ExecutionSpace Space, Shiftable A>
auto ifftshift(const Space& space, const A& array, const FftList& axes = {}) {
  return with_values(space, array,
                     [&](const auto& view) { return shift_halves(space, "ifftshift", view, axes, true); });
}

/// The same where the array lives.
template <Shiftable A>
auto ifftshift(const A& array, const FftList& axes = {}) {
  return qualified_only::ifftshift(SpaceOf<A>{}, array, axes);
}

}  // namespace qualified_only
}  // namespace WEFT_NAMESPACE::detail
