// The same elements under other extents.
#pragma once

#include "weft/array/assign.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class Order>
concept ElementOrder = std::is_same_v<Order, LayoutRight> || std::is_same_v<Order, LayoutLeft>;

// The extents that were asked for, with any -1 worked out.
template <class Node, class... I>
Geometry<sizeof...(I)> extents_for(const char* name, const Node& node, I... extents) {
  constexpr int rank = sizeof...(I);
  const Geometry<rank> asked{{static_cast<Index>(extents)...}, {}};
  const Index size = node.shape().size();
  Geometry<rank> found = asked;
  Index known = 1;
  Index* unknown = nullptr;
  bool fits = true;
  for (Index& extent : found.extent) {
    if (extent == -1 && unknown == nullptr) {
      unknown = &extent;
    } else {
      fits = fits && extent >= 0 && !__builtin_mul_overflow(known, extent, &known);
    }
  }
  if (!fits || (unknown == nullptr ? known != size : known == 0 || size % known != 0)) {
    throw_error(Message() << name << ": " << described(node).text() << ", and its " << size
                          << " elements cannot make " << Shape(asked).extents());
  }
  if (unknown != nullptr) *unknown = size / known;
  return found;
}

// Fills in the strides under which `to` names the elements of `from` in the same order, if there are any.
template <bool Left, int Rank>
bool find_strides(const Shape& from, Geometry<Rank>& to) {
  Index step = 1;
  Index evenly_spaced = 1;  // elements that are `step` apart, and that no new dimension has taken yet
  int taken = 0;
  for (int k = 0; k < Rank; ++k) {
    const int r = Left ? k : Rank - 1 - k;
    while (from.size() > 0 && evenly_spaced % to.extent[r] != 0) {
      const int old = Left ? taken : from.rank - 1 - taken;
      ++taken;
      if (from.extent[old] == 1) continue;
      if (evenly_spaced == 1) step = from.stride[old];
      if (from.stride[old] != step * evenly_spaced) return false;
      evenly_spaced *= from.extent[old];
    }
    to.stride[r] = step;
    if (from.size() == 0) continue;
    step *= to.extent[r];
    evenly_spaced /= to.extent[r];
  }
  return true;
}

// A view keeps the order's layout where its own type says that it lies in that order.
template <class V, int Rank, class Order>
using InOrder = View<
    DynamicData<typename V::value_type, Rank>,
    std::conditional_t<std::is_same_v<typename V::array_layout, Order> ||
                           (V::rank.value <= 1 && !std::is_same_v<typename V::array_layout, LayoutStride>),
                       Order, LayoutStride>,
    typename V::device_type>;

// Makes `result` a view of the same elements, if its type can say where they lie.
template <class Order, class V, class Result, int Rank>
bool share_elements(const V& view, Geometry<Rank> to, Result& result) {
  using Map = Mapping<typename Result::array_layout, typename Result::dimension>;
  if (!find_strides<std::is_same_v<Order, LayoutLeft>>(ViewAccess::geometry(view), to)) return false;
  const Geometry<Rank> nearest = Map::nearest(to).geometry();
  if (!same_placement(to, nearest)) return false;
  result = ViewAccess::derive<Result>(ViewAccess::tracker(view), view.data(), nearest);
  return true;
}

inline namespace WEFT_DETAIL_FILE_KIND {

template <class Order, class Space, class Node, int Rank>
auto copy_in_order(const Space& space, const Node& node, const Geometry<Rank>& to) {
  using T = typename Node::value_type;
  using Memory = MemoryOf<Node, Space>;
  auto result = allocated<View<DynamicData<T, Rank>, Order, Memory>>(space, "reshape", to);
  const Shape shape = node.shape();
  Order layout;
  for (int r = 0; r < Node::rank; ++r) layout.dimension[r] = static_cast<std::size_t>(shape.extent[r]);
  using Target = View<DynamicData<T, Node::rank>, Order, Memory>;
  const auto geometry = Mapping<Order, typename Target::dimension>::geometry_of(layout);
  const auto target = ViewAccess::derive<Target>(ViewAccess::tracker(result), result.data(), geometry);
  if constexpr (requires { node.view; }) {
    weft::deep_copy(space, target, node.view);
  } else {
    run_assign(space, "reshape", target, node);
  }
  return result;
}

}  // namespace WEFT_DETAIL_FILE_KIND

template <class A, class... I>
concept Reshapable =
    AnyArray<A> && (sizeof...(I) <= max_rank) && (!AnyView<A> || !A::memory_traits::is_atomic);

namespace qualified_only {
inline namespace WEFT_DETAIL_FILE_KIND {

/// The array's elements under other extents, one of which may be -1 for whatever is left. They are counted
/// with the last index fastest, or with `reshape<LayoutLeft>` the first, whatever the array's layout. As in
/// NumPy, the result shares a view's elements where their spacing allows, and is a copy otherwise. Throws
/// Error if the number of elements differs.
template <ElementOrder Order = LayoutRight, AnyArray A, SpaceForArray<A> Space, IndexLike... I>
  requires Reshapable<A, I...> && std::is_trivially_copyable_v<ElementOf<A>>
auto reshape(const Space& space, const A& array, I... extents) {
  const NodeOf<A> node{array};
  const auto to = extents_for("reshape", node, extents...);
  if constexpr (AnyView<A>) {
    InOrder<A, sizeof...(I), Order> result;
    if (!share_elements<Order>(array, to, result)) result = copy_in_order<Order>(space, node, to);
    return result;
  } else {
    return copy_in_order<Order>(space, node, to);
  }
}

/// The same on the default instance.
template <ElementOrder Order = LayoutRight, AnyArray A, IndexLike... I>
  requires Reshapable<A, I...> && std::is_trivially_copyable_v<ElementOf<A>>
auto reshape(const A& array, I... extents) {
  return qualified_only::reshape<Order>(SpaceOf<A>{}, array, extents...);
}

}  // namespace WEFT_DETAIL_FILE_KIND

/// Like `reshape`, for a result that you will write through: it throws Error where that would copy.
template <ElementOrder Order = LayoutRight, AnyView V, IndexLike... I>
  requires Reshapable<V, I...>
InOrder<V, sizeof...(I), Order> reshape_view(const V& view, I... extents) {
  const ViewNode<V> node{view};
  const auto to = extents_for("reshape_view", node, extents...);
  InOrder<V, sizeof...(I), Order> result;
  if (share_elements<Order>(view, to, result)) return result;
  const Shape shape = node.shape();
  throw_error(Message() << "reshape_view: " << described(node).text() << " with strides (" << shape.strides()
                        << "), so " << Shape(to).extents() << " with the "
                        << (std::is_same_v<Order, LayoutLeft> ? "first" : "last")
                        << " index fastest needs a copy; name the view's own order, as in "
                           "reshape_view<LayoutLeft>, or use reshape");
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
