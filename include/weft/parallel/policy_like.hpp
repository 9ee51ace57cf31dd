// policy_like: the policy that walks a view in the order of its elements in memory.
#pragma once

#include "weft/parallel/for.hpp"
#include "weft/parallel/reduce.hpp"
#include "weft/view/offset_view.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// A box whose order only a view's strides tell.
template <class Space, unsigned N>
class StridedPolicy : public MDRangePolicy<Space, Rank<N>> {
 public:
  static constexpr int rank = N;

  StridedPolicy(const Space& space, const Corner<rank>& lower, const Corner<rank>& upper,
                const Geometry<rank>& geometry)
      : MDRangePolicy<Space, Rank<N>>(space, lower, upper) {
    // A dimension that is not walked, or that stays on one element, goes last.
    const auto key = [&](int d) {
      const bool walked = length_of(lower.point[d], upper.point[d]) > 1 && geometry.stride[d] != 0;
      return walked ? max(geometry.stride[d], -geometry.stride[d]) : largest_index;
    };
    Index previous = -1;
    for (int d = 0; d < rank; ++d) {
      for (int other = 0; other < rank; ++other)
        place_[d] += key(other) < key(d) || (key(other) == key(d) && other < d) ? 1 : 0;
      if (key(d) == largest_index) continue;
      if (previous >= 0) (key(d) < previous ? is_left_ : is_right_) = false;
      previous = key(d);
    }
  }

  // How many dimensions are faster than each.
  const Array<int, N>& places() const { return place_; }
  bool is_left_or_right() const { return is_left_ || is_right_; }

  // Calls launch(policy), with the nearer of the two directions.
  template <class Launch>
  void with_direction(const Launch& launch) const {
    if (is_left_ || (!is_right_ && place_[0] < place_[N - 1])) {
      launch(MDRangePolicy<Space, Rank<N, Iterate::Left>>(this->space(), this->lower(), this->upper()));
    } else {
      launch(MDRangePolicy<Space, Rank<N, Iterate::Right>>(this->space(), this->lower(), this->upper()));
    }
  }

 private:
  Array<int, N> place_{};
  bool is_left_ = true;
  bool is_right_ = true;
};

template <class Space, unsigned N>
inline constexpr bool is_policy<StridedPolicy<Space, N>> = true;

// Takes the indices from the fastest to the slowest, and gives them to the body in its own order.
template <class Body, std::size_t N>
struct Permuted {
  Body body;
  Array<int, N> places;

  template <class... I>
  WEFT_FORCE_INLINE void operator()(I... indices) const {
    Array<Index, N> point{};
    WEFT_UNROLL
    for (std::size_t d = 0; d < N; ++d) {
      int place = 0;
      ((point[d] = place++ == places[d] ? indices : point[d]), ...);
    }
    call_at(body, point, std::make_index_sequence<N>{});
  }
};

template <class V>
concept ViewWithIndices = (AnyView<V> || AnyOffsetView<V>) && V::rank.value > 0;

template <class V>
inline constexpr int rank_of_view = V::rank.value;

template <class V>
using CornerOf = std::type_identity_t<Corner<rank_of_view<V>>>;

template <ViewWithIndices V>
auto geometry_of(const V& view) {
  if constexpr (AnyView<V>) {
    return ViewAccess::geometry(view);
  } else {
    return ViewAccess::geometry(view.view());
  }
}

namespace qualified_only {

/// A policy over [lower, upper) that walks in the order in which `view` lies in memory: a RangePolicy for
/// rank 1, and otherwise a box. It runs on `space`, or else where the view lives.
template <ExecutionSpace Space, ViewWithIndices V>
auto policy_like(const Space& space, [[maybe_unused]] const V& view, const CornerOf<V>& lower,
                 const CornerOf<V>& upper) {
  constexpr unsigned rank = V::rank.value;
  if constexpr (rank == 1) {
    return RangePolicy<Space>(space, lower.point[0], upper.point[0]);
  } else if constexpr (std::is_same_v<typename V::array_layout, LayoutStride>) {
    return StridedPolicy<Space, rank>(space, lower, upper, detail::geometry_of(view));
  } else {
    constexpr bool left = std::is_same_v<typename V::array_layout, LayoutLeft>;
    return MDRangePolicy<Space, Rank<rank, left ? Iterate::Left : Iterate::Right>>(space, lower, upper);
  }
}

template <ViewWithIndices V>
auto policy_like(const V& view, const CornerOf<V>& lower, const CornerOf<V>& upper) {
  return qualified_only::policy_like(typename V::execution_space{}, view, lower, upper);
}

/// The same over all of the view's elements.
template <ExecutionSpace Space, ViewWithIndices V>
auto policy_like(const Space& space, const V& view) {
  if constexpr (AnyView<V>) {
    return qualified_only::policy_like(space, view, {}, detail::geometry_of(view).extent);
  } else {
    return qualified_only::policy_like(space, view, view.begins(), view.ends());
  }
}

template <ViewWithIndices V>
auto policy_like(const V& view) {
  return qualified_only::policy_like(typename V::execution_space{}, view);
}

}  // namespace qualified_only
}  // namespace detail

// The checked back end keeps to the two directions, so that its reports name the body's own indices.
template <class Space, unsigned N, Functor Body>
void parallel_for(std::string_view label, const detail::StridedPolicy<Space, N>& policy, const Body& body) {
  if constexpr (N > 2 && (detail::on_host<Space> || !detail::simulates_device)) {
    if (!policy.is_left_or_right()) {
      const auto box = detail::iterations_of(policy);
      detail::check_body<Body, void, detail::TypeList<>>(label, box);
      detail::Box<int{N}, true> permuted;
      for (unsigned d = 0; d < N; ++d) {
        permuted.begin[policy.places()[d]] = box.begin[d];
        permuted.extent[policy.places()[d]] = box.extent[d];
      }
      if (detail::is_recording())
        return detail::record_call(policy.space(), label,
                                   [=](std::string_view kept) { weft::parallel_for(kept, policy, body); });
      const detail::ProfiledLaunch profiled(policy.space(), label);
      return detail::launch_box(policy.space(), label, permuted,
                                detail::Permuted<detail::BoundBody<Space, void, Body>, N>{
                                    detail::bind_body<Space, void>(body), policy.places()});
    }
  }
  policy.with_direction([&](const auto& box) { weft::parallel_for(label, box, body); });
}

template <class Space, unsigned N, Functor Body>
void parallel_for(const detail::StridedPolicy<Space, N>& policy, const Body& body) {
  weft::parallel_for("parallel_for", policy, body);
}

// The order of a reduction's joins depends on the order of the dimensions, so they cannot be permuted.
template <class Space, unsigned N, Functor Body, ReductionResult... Results>
  requires(sizeof...(Results) > 0)
void parallel_reduce(std::string_view label, const detail::StridedPolicy<Space, N>& policy, const Body& body,
                     Results&&... results) {
  policy.with_direction(
      [&](const auto& box) { weft::parallel_reduce(label, box, body, static_cast<Results&&>(results)...); });
}

template <class Space, unsigned N, Functor Body, ReductionResult... Results>
  requires(sizeof...(Results) > 0)
void parallel_reduce(const detail::StridedPolicy<Space, N>& policy, const Body& body, Results&&... results) {
  weft::parallel_reduce("parallel_reduce", policy, body, static_cast<Results&&>(results)...);
}

}  // namespace WEFT_NAMESPACE
