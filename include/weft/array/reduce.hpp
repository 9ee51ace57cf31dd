// Reductions of an array, whole or along an axis. Their order depends on the extents alone.
#pragma once

#include "weft/array/assign.hpp"
#include "weft/array/axis.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class T, class Join>
struct Fold {
  using Value = T;

  T identity;
  Join join;

  template <class Term>
  WEFT_FORCE_INLINE T operator()(const T& earlier, const Term& term) const {
    return static_cast<T>(join(earlier, static_cast<T>(term)));
  }
};

// A fold as the operations of parallel_reduce and parallel_scan.
template <class F>
struct FoldOperations {
  using value_type = typename F::Value;

  F fold;

  WEFT_FORCE_INLINE void init(value_type& value) const { value = fold.identity; }
  WEFT_FORCE_INLINE void join(value_type& into, const value_type& from) const { into = fold(into, from); }
};

template <class F, class Cursor, int Unit, class Loops>
struct FoldTerms;

template <class F, class Cursor, int Unit, std::size_t... K>
struct FoldTerms<F, Cursor, Unit, std::index_sequence<K...>> : FoldOperations<F> {
  Cursor source;

  WEFT_FORCE_INLINE void operator()(AnIndex<K>... indices, typename F::Value& value) const {
    value = this->fold(value, source.template at<Unit>(Point<sizeof...(K)>{indices...}));
  }
};

template <bool Left, int Unit, class Space, int Rank, class F, class Cursor>
typename F::Value fold_points(const Space& space, const char* name, const Walk<Rank>& walk, const F& fold,
                              const Cursor& source) {
  const FoldTerms<F, Cursor, Unit, std::make_index_sequence<std::size_t{Rank}>> terms{{fold}, source};
  typename F::Value result = fold.identity;
  if constexpr (Rank == 1) {
    weft::parallel_reduce(name, RangePolicy<Space>(space, 0, walk.extent[0]), terms, result);
  } else {
    using Policy = MDRangePolicy<Space, weft::Rank<unsigned{Rank}, Left ? Iterate::Left : Iterate::Right>>;
    weft::parallel_reduce(name, Policy(space, Point<Rank>{}, walk.extent), terms, result);
  }
  return result;
}

template <class Space, class Node, class F>
typename F::Value fold_whole(const Space& space, const char* name, const Node& node, const F& fold) {
  constexpr int rank = max(Node::rank, 1);
  const Shape in_memory = shape_in_memory_order(name, node);
  const Walk<rank> walk(in_memory);
  const auto source = cursor_for(node, walk);
  const bool left = rank > 1 && Walk<rank>::along(in_memory).dimension[0] == 0;
  // The space's own layout has a kernel that knows its unit steps, and so vectorises.
  constexpr bool own_left = rank > 1 && std::is_same_v<typename Space::array_layout, LayoutLeft>;
  constexpr int unit = own_left ? 0 : rank - 1;
  if (left != own_left) return fold_points<(rank > 1 && !own_left), -1>(space, name, walk, fold, source);
  if (all_steps(node, walk, [](const Point<rank>& steps) { return steps[unit] == 1; }))
    return fold_points<own_left, unit>(space, name, walk, fold, source);
  return fold_points<own_left, -1>(space, name, walk, fold, source);
}

// One round along an axis, which leaves a value for every 16. The axis is cut into segments, and in each,
// up to 32 lanes take the terms round-robin. So neighbouring iterations read neighbours in either layout.
template <class F, class Cursor, int Rank, int Width>
struct FoldAxis {
  static constexpr Index terms = 16;
  static constexpr Index most_lanes = 32;
  static_assert(most_lanes % Width == 0);

  F fold;
  Cursor source;
  int loop;
  Index length;
  Index first_extent;
  typename F::Value* out;
  Point<Rank> steps;

  // An iteration makes Width neighbours along the first loop, so that a CPU can use its vectors.
  template <class... I>
  WEFT_FORCE_INLINE void operator()(I... indices) const {
    Point<Rank> point{indices...};
    point[0] *= Width;
    const Index neighbours = Width == 1 ? 1 : min(Width, first_extent - point[0]);
    const Index place = coordinate(point, loop);
    const Index first = place / most_lanes * most_lanes * terms;
    const Index end = min(first + most_lanes * terms, length);
    const Index lanes = max(ceil_div(end - first, terms), 1);
    typename F::Value values[std::size_t{Width}];
    for (auto& value : values) value = fold.identity;
    WEFT_UNROLL_BY(4)
    for (Index p = first + place % most_lanes; p < end; p += lanes) {
      Point<Rank> term = with_coordinate(point, loop, p);
      const Index inside = Width > 1 && loop == 0 ? min(neighbours, end - p) : neighbours;
      for (Index w = 0; w < inside; ++w, ++term[0]) values[w] = fold(values[w], source.template at<-1>(term));
    }
    for (Index w = 0; w < neighbours; ++w, ++point[0]) out[offset_at<-1>(point, steps)] = values[w];
  }
};

template <class Space, class F, class Cursor, std::size_t Rank>
void fold_rounds(const Space& space, const char* name, const F& fold, const Cursor& source,
                 Array<Index, Rank> extent, int loop, typename F::Value* out,
                 const Array<Index, Rank>& out_steps) {
  using T = typename F::Value;
  constexpr int width = Kernels<Space>::axis_reduction_width;
  using Round = FoldAxis<F, Cursor, Rank, width>;
  const Index length = extent[loop];
  extent[loop] = max(ceil_div(length, Round::terms), 1);
  const bool last = extent[loop] == 1;
  Point<Rank> steps{};
  Index count = 1;
  for (std::size_t k = 0; k < Rank; count *= extent[k++]) steps[k] = count;
  const Workspace room(space, last ? 0 : static_cast<std::size_t>(count) * sizeof(T));
  T* const partial = room.template as<T>();
  launch_points(space, name, with_coordinate(extent, 0, ceil_div(extent[0], width)),
                Round{fold, source, loop, length, extent[0], last ? out : partial, last ? out_steps : steps},
                Kernels<Space>::least_parallel_points / Round::terms / width);
  if (!last)
    fold_rounds(space, name, fold, MemoryCursor<T, Rank>{partial, steps}, extent, loop, out, out_steps);
}

template <class Space, class Node, class F, class Result>
void fold_axis_into(const Space& space, const char* name, const Node& node, const F& fold, int dimension,
                    const Result& result) {
  if (is_recording())
    return record_call(space, name, [=](std::string_view /*label*/) {
      fold_axis_into(space, name, node, fold, dimension, result);
    });
  const ProfiledLaunch profiled(space, name);
  const auto walk = Walk<Node::rank>::along(shape_in_memory_order(name, node));
  fold_rounds(space, name, fold, cursor_for(node, walk), walk.extent, loop_of(walk, dimension), result.data(),
              walk.steps_of(ViewAccess::geometry(qualified_only::expand_dims(result, Axis{dimension}))));
}

template <class Space, class Node, class F>
auto fold_axis(const Space& space, const char* name, const Node& node, const F& fold, Axis axis) {
  constexpr int rank = Node::rank;
  const int dimension = dimension_of(name, axis, rank);
  const Shape in_memory = shape_in_memory_order(name, node);
  Shape rest = in_memory;
  for (int d = 0; d + 1 < rank; ++d) rest.extent[d] = in_memory.extent[d < dimension ? d : d + 1];
  auto result = new_view<typename F::Value, rank - 1>(space, name, rest);
  if (result.size() > 0) fold_axis_into(space, name, node, fold, dimension, result);
  return result;
}

template <class Space, class A, class F, class... Along>
auto fold_array(const Space& space, const char* name, const A& array, const F& fold, Along... axis) {
  if constexpr (sizeof...(Along) == 0) {
    return fold_whole(space, name, NodeOf<A>{array}, fold);
  } else {
    return fold_axis(space, name, NodeOf<A>{array}, fold, axis...);
  }
}

// No axis, or one of an array that has some.
template <class A, class... Along>
concept OptionalAxis = sizeof...(Along) == 0 ||
                       (sizeof...(Along) == 1 && rank_of<A> > 0 && (std::is_same_v<Along, Axis> && ...));

// How many terms make up each result.
template <class A, class... Along>
Index term_count(const char* name, const A& array, Along... axis) {
  if constexpr (sizeof...(Along) == 0) {
    return static_cast<Index>(array.size());
  } else {
    return static_cast<Index>(array.extent(dimension_of(name, axis..., rank_of<A>)));
  }
}

template <bool Least, class Space, class A, class... Along>
auto fold_extreme(const Space& space, const char* name, const A& array, Along... axis) {
  using T = ElementOf<A>;
  if (term_count(name, array, axis...) == 0)
    throw_error(Message() << name << ": there are no elements to choose from, as "
                          << described(NodeOf<A>{array}).text());
  using Join = std::conditional_t<Least, elementwise::Lesser, elementwise::Larger>;
  return fold_array(space, name, array,
                    Fold<T, Join>{Least ? reduction_identity<T>::min() : reduction_identity<T>::max(), {}},
                    axis...);
}

// Integers and bools are summed in 64 bits.
template <class T>
using SumOf = std::conditional_t<
    !std::is_integral_v<T>, T,
    std::conditional_t<std::is_unsigned_v<T> && !std::is_same_v<T, bool>, std::uint64_t, Index>>;

template <class T>
using Adding = Fold<T, elementwise::Plus>;

template <class Space, class A, class... Along>
auto fold_mean(const Space& space, const A& array, Along... axis) {
  using T = std::conditional_t<std::is_integral_v<ElementOf<A>>, double, ElementOf<A>>;
  const auto count = static_cast<Real<T>>(term_count("mean", array, axis...));
  auto total = fold_array(space, "mean", array, Adding<T>{}, axis...);
  if constexpr (sizeof...(Along) == 0) {
    return total / count;
  } else {
    qualified_only::assign(space, total, total / count);
    return total;
  }
}

template <class Join, class T>
concept JoinOf =
    Functor<Join> && std::is_trivially_copyable_v<T> && std::is_invocable_r_v<T, const Join&, T, T>;

// Whether converting A's elements to T drops their fractions or some of their bits.
template <class A, class T, class E = ElementOf<A>>
concept NarrowsTo = ComplexOrReal<E> && ComplexOrReal<T> && !std::is_same_v<T, bool> &&
                    (Truncates<E, T> ||
                     (std::is_integral_v<E> == std::is_integral_v<T> && sizeof(Real<T>) < sizeof(Real<E>)));

#define WEFT_DETAIL_WARN_OF_IDENTITY                                                                       \
  [[deprecated(                                                                                            \
      "weft: each element narrows to the identity's type; write the identity in the elements' type, such " \
      "as 0.0 for doubles, or convert them with astype")]]

namespace qualified_only {

// Without an axis, each of these waits, and returns one value. With one, it returns a new view of the other
// dimensions, in order on `space`.

/// Joins the elements, converted to T, by `join`, which must be associative and commute. `identity` must
/// change nothing that it joins.
template <AnyArray A, SpaceForArray<A> Space, class T, JoinOf<T> Join, class... Along>
  requires OptionalAxis<A, Along...>
auto reduce(const Space& space, const A& array, const T& identity, const Join& join, Along... axis) {
  return fold_array(space, "reduce", array, Fold<T, Join>{identity, join}, axis...);
}

template <AnyArray A, class T, JoinOf<T> Join, class... Along>
  requires OptionalAxis<A, Along...>
auto reduce(const A& array, const T& identity, const Join& join, Along... axis) {
  return qualified_only::reduce(SpaceOf<A>{}, array, identity, join, axis...);
}

template <AnyArray A, SpaceForArray<A> Space, class T, JoinOf<T> Join, class... Along>
  requires OptionalAxis<A, Along...> && NarrowsTo<A, T>
WEFT_DETAIL_WARN_OF_IDENTITY auto reduce(const Space& space, const A& array, const T& identity,
                                         const Join& join, Along... axis) {
  return fold_array(space, "reduce", array, Fold<T, Join>{identity, join}, axis...);
}

template <AnyArray A, class T, JoinOf<T> Join, class... Along>
  requires OptionalAxis<A, Along...> && NarrowsTo<A, T>
WEFT_DETAIL_WARN_OF_IDENTITY auto reduce(const A& array, const T& identity, const Join& join, Along... axis) {
  return fold_array(SpaceOf<A>{}, "reduce", array, Fold<T, Join>{identity, join}, axis...);
}

// Defines name(space, array, [axis]) and name(array, [axis]).
#define WEFT_DETAIL_REDUCTION(name, ...)                         \
  template <AnyArray A, SpaceForArray<A> Space, class... Along>  \
    requires OptionalAxis<A, Along...>                           \
  auto name(const Space& space, const A& array, Along... axis) { \
    return __VA_ARGS__;                                          \
  }                                                              \
  template <AnyArray A, class... Along>                          \
    requires OptionalAxis<A, Along...>                           \
  auto name(const A& array, Along... axis) {                     \
    return qualified_only::name(SpaceOf<A>{}, array, axis...);   \
  }

/// The sum. Integers and bools are summed in 64 bits.
WEFT_DETAIL_REDUCTION(sum, fold_array(space, "sum", array, Adding<SumOf<ElementOf<A>>>{}, axis...))

/// The least, or the greatest, element; or NaN if there is one. Throws Error if there are no elements.
WEFT_DETAIL_REDUCTION(minimum, fold_extreme<true>(space, "minimum", array, axis...))
WEFT_DETAIL_REDUCTION(maximum, fold_extreme<false>(space, "maximum", array, axis...))

/// Whether any element is true, and whether all are.
WEFT_DETAIL_REDUCTION(any,
                      fold_array(space, "any", array, Fold<bool, elementwise::Either>{false, {}}, axis...))
WEFT_DETAIL_REDUCTION(all, fold_array(space, "all", array, Fold<bool, elementwise::Both>{true, {}}, axis...))

/// The mean, which is a double for integers, and NaN if there are no elements.
WEFT_DETAIL_REDUCTION(mean, fold_mean(space, array, axis...))

#undef WEFT_DETAIL_REDUCTION

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
