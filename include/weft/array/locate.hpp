// Where the extremes of an array lie: argmax, argmin and unravel_index.
#pragma once

#include "weft/array/reduce.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// The lines of `node` along a dimension, each of which leaves a Result in an array of the shape `places`.
template <bool Least, class Space, class Node, class Result>
auto lines_to_search(const char* name, const Node& node, int dimension, Result* out, const Shape& places) {
  const Locating<Least, typename Node::value_type, Result> fold;
  const auto walk = Walk<Node::rank>::along(shape_in_memory_order(name, node));
  const auto job = lines_of(fold, node, walk, dimension, out, places, Kernels<Space>::short_searched_terms);
  return Lines<std::remove_const_t<decltype(fold)>, LocatingCursor<decltype(job.source)>, job.rank>{
      fold, {job.source}, job.extent, job.count, job.unit, job.packed, job.out, job.steps};
}

struct PlaceOf {
  template <class T>
  WEFT_FORCE_INLINE Index operator()(const Located<T>& found) const {
    return found.loc;
  }
};

// Each element of `result`, which has the node's rank, gets its line's Located or the place alone.
template <bool Least, class Space, class Node, class V>
void locate_into(const Space& space, const char* name, const Node& node, int dimension, const V& result) {
  if (is_recording()) {
    return record_call(space, name, [=](std::string_view /*label*/) {
      locate_into<Least>(space, name, node, dimension, result);
    });
  }
  const ProfiledLaunch profiled(space, name);
  const Shape places = ViewAccess::geometry(result);
  const auto job = lines_to_search<Least, Space>(name, node, dimension, result.data(), places);
  if constexpr (Kernels<Space>::has_locate_lines) {
    Kernels<Space>::locate_lines(space, name, job);
  } else if constexpr (!std::is_same_v<typename V::value_type, Index>) {
    fold_rounds(space, name, job);
  } else if (job.length() <= round_terms) {
    launch_range(space, name, Range{0, job.count}, LocateInLine<std::remove_const_t<decltype(job)>>{job});
  } else {
    const auto found = new_view<Located<typename Node::value_type>, Node::rank>(space, name, places);
    locate_into<Least>(space, name, node, dimension, found);
    qualified_only::assign(space, result, qualified_only::map(PlaceOf{}, found));
  }
}

// Turns a place along one dimension into one in the whole array. `start` is that of the line's first element.
struct PlaceInWhole {
  Index stride;

  template <class T>
  WEFT_FORCE_INLINE Located<T> operator()(const Located<T>& found, Index start) const {
    return {found.val, start + found.loc * stride};
  }
};

template <bool Least, class Space, class A, class... Along>
auto locate(const Space& space, const char* name, const A& array, Along... axis) {
  using T = ElementOf<A>;
  constexpr int rank = rank_of<A>;
  const NodeOf<A> node{array};
  check_not_empty(name, array, axis...);
  if constexpr (sizeof...(Along) == 1) {
    const int dimension = dimension_of(name, axis..., rank);
    const auto result =
        new_result_of<Index, rank - 1, NodeOf<A>>(space, name, without(node.shape(), dimension));
    if (result.size() > 0)
      locate_into<Least>(space, name, node, dimension, qualified_only::expand_dims(result, Axis{dimension}));
    return result;
  } else if constexpr (rank == 0) {
    return Index{0};
  } else {
    // Searching along the longest dimension first leaves the fewest values.
    refuse_recording("wait for the result of", name);
    Shape lines = in_c_order(node.shape());
    const auto dimension =
        static_cast<int>(std::max_element(lines.extent, lines.extent + rank) - lines.extent);
    lines.extent[dimension] = 1;
    const auto found = new_view<Located<T>, rank>(space, name, lines);
    locate_into<Least>(space, name, node, dimension, found);
    if constexpr (rank == 1) {
      Located<T> first;
      weft::deep_copy(space, first, weft::subview(found, 0));
      return first.loc;
    } else {
      const Expression in_whole(name, PlaceInWhole{lines.stride[dimension]},
                                NodeOf<std::remove_const_t<decltype(found)>>{found}, IndexNode<rank>{lines});
      const Locating<Least, T> join;
      return fold_array(space, name, in_whole, Fold<Located<T>, Locating<Least, T>>{join.identity, join}).loc;
    }
  }
}

template <class A>
concept OrderedArray = AnyArray<A> && (Arithmetic<ElementOf<A>> || ShortReal<ElementOf<A>>);

namespace qualified_only {

/// The place of the first greatest element, or of the first NaN. Without an axis it waits, and counts the
/// elements with the last index fastest, in every layout. With one it returns a new view of the other
/// dimensions. Throws Error if there are no elements to choose from.
template <OrderedArray A, SpaceForArray<A> Space, class... Along>
  requires OptionalAxis<A, Along...>
auto argmax(const Space& space, const A& array, Along... axis) {
  return locate<false>(space, "argmax", array, axis...);
}

/// The same on the default instance.
template <OrderedArray A, class... Along>
  requires OptionalAxis<A, Along...>
auto argmax(const A& array, Along... axis) {
  return qualified_only::argmax(SpaceOf<A>{}, array, axis...);
}

/// Like `argmax`, for the first least element.
template <OrderedArray A, SpaceForArray<A> Space, class... Along>
  requires OptionalAxis<A, Along...>
auto argmin(const Space& space, const A& array, Along... axis) {
  return locate<true>(space, "argmin", array, axis...);
}

/// The same on the default instance.
template <OrderedArray A, class... Along>
  requires OptionalAxis<A, Along...>
auto argmin(const A& array, Along... axis) {
  return qualified_only::argmin(SpaceOf<A>{}, array, axis...);
}

/// The indices of the element that `argmax` of the whole array calls `place`, as in
/// `auto [i, j] = unravel_index(argmax(a), a)`. Throws Error if there is no such element.
template <AnyArray A>
Array<Index, std::size_t{rank_of<A>}> unravel_index(Index place, const A& array) {
  const NodeOf<A> node{array};
  const Shape shape = in_c_order(node.shape());
  if (place < 0 || place >= shape.size())
    throw_error(Message() << "unravel_index: there is no element " << place << ", as "
                          << described(node).text());
  Array<Index, std::size_t{rank_of<A>}> indices{};
  for (int r = 0; r < rank_of<A>; ++r) indices[r] = place / shape.stride[r] % shape.extent[r];
  return indices;
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
