// Elements picked by their indices: take, flip and permute.
#pragma once

#include "weft/algorithms/launcher.hpp"
#include "weft/array/create.hpp"
#include "weft/array/reduce.hpp"

namespace WEFT_NAMESPACE {

/// A view or an expression of integers, which are not bools.
template <class T>
concept IndexArray =
    AnyArray<T> && std::is_integral_v<detail::ElementOf<T>> && !std::is_same_v<detail::ElementOf<T>, bool>;

namespace detail {

template <class Space, class A>
auto evaluated([[maybe_unused]] const Space& space, const A& array) {
  if constexpr (AnyView<A>) {
    return array;
  } else {
    return qualified_only::eval(space, array);
  }
}

// A negative index counts from the end.
template <class I>
WEFT_FORCE_INLINE Index from_start(I index, Index extent) {
  return static_cast<Index>(index) + (is_negative(index) ? extent : 0);
}

template <class V>
struct GatherElement {
  V source;
  Index extent;
  Index stride;

  template <class I>
  WEFT_FORCE_INLINE typename V::non_const_value_type operator()(I index, Index offset = 0) const {
    return source.data()[from_start(index, extent) * stride + offset];
  }
};

// The expression in which the dimensions of `indices` take the place of one of the source's.
template <class V, class I>
auto gathered(const char* name, const V& source, const I& indices, int dimension) {
  constexpr int added = I::rank.value;
  constexpr int rank = V::rank.value - 1 + added;
  const Shape from = ViewAccess::geometry(source);
  const GatherElement<V> element{source, from.extent[dimension], from.stride[dimension]};
  if constexpr (V::rank.value == 1) {
    return Expression(name, element, ViewNode<I>{indices});
  } else {
    const Shape given = ViewAccess::geometry(indices);
    Geometry<rank> places;
    Geometry<rank> others;
    for (int r = 0; r < rank; ++r) {
      const bool indexed = r >= dimension && r < dimension + added;
      const int own = r < dimension ? r : std::max(r + 1 - added, 0);
      places.extent[r] = indexed ? given.extent[r - dimension] : 1;
      places.stride[r] = indexed ? given.stride[r - dimension] : 1;
      others.extent[r] = indexed ? 1 : from.extent[own];
      others.stride[r] = indexed ? 0 : from.stride[own];
    }
    using Places = typename Reshaped<I, rank, LayoutStride>::type;
    return Expression(
        name, element,
        ViewNode<Places>{ViewAccess::derive<Places>(ViewAccess::tracker(indices), indices.data(), places)},
        IndexNode<rank>{others});
  }
}

// The same for arrays without gaps, seen as planes of rows. Whole rows move, and their loop vectorises.
template <class T, class I>
struct GatherRows {
  T* out;
  const T* source;
  const I* indices;
  Index count;
  Index extent;
  Index row;

  WEFT_FORCE_INLINE void operator()(Index k, Index i, Index plane) const {
    out[(plane * count + i) * row + k] = source[(plane * extent + from_start(indices[i], extent)) * row + k];
  }

  // For rows of one element.
  WEFT_FORCE_INLINE void operator()(Index i, Index plane) const {
    out[plane * count + i] = source[plane * extent + from_start(indices[i], extent)];
  }
};

// The target has no gaps, and does not overlap the others.
template <class Space, class T, class V, class I>
void gather_into(const Space& space, const char* name, const Strided<T>& target, const V& source,
                 const I& indices, int dimension) {
  if (target.shape.size() == 0) return;
  if constexpr (I::rank.value == 1) {
    const Shape from = ViewAccess::geometry(source);
    Shape like = from;
    like.extent[dimension] = target.shape.extent[dimension];
    const Walk<max_rank> walk(like);
    if (from.is_contiguous() && indices.span_is_contiguous() && from.extent[dimension] > 1 &&
        like.extent[dimension] > 1 && walk.steps_of(like.packed()) == walk.steps_of(target.shape)) {
      const GatherRows<T, typename I::non_const_value_type> rows{target.data,
                                                                 source.data(),
                                                                 indices.data(),
                                                                 like.extent[dimension],
                                                                 from.extent[dimension],
                                                                 from.stride[dimension]};
      const Index planes = from.size() / (rows.extent * rows.row);
      if constexpr (V::rank.value > 1) {
        if (rows.row > 1) return launch_points(space, name, Point<3>{rows.row, rows.count, planes}, rows);
      }
      return launch_points(space, name, Point<2>{rows.count, planes}, rows);
    }
  }
  auto expression = gathered(name, source, indices, dimension);
  const NodeOf<decltype(expression)> node{expression};
  write_elements<max(node.rank, 1)>(space, name, target, node);
}

// A new array of this rank in the layout of V, unless that has arbitrary strides.
template <class V, int Rank, class Plain = NewView<typename V::non_const_value_type, Rank, V>>
using NewViewLike = std::conditional_t<
    Rank <= 1 || V::rank.value <= 1 || std::is_same_v<typename V::array_layout, LayoutStride> ||
        std::is_same_v<typename V::array_layout, typename Plain::array_layout>,
    Plain, View<typename Plain::data_type, typename V::array_layout, typename V::memory_space>>;

// The indices must be known to be valid.
template <class Space, class V, class I>
auto gather(const Space& space, const char* name, const V& source, const I& indices, int dimension) {
  check_readable(name, named("View", source));
  refuse_recording("call", name);
  const ProfiledLaunch profiled(space, name);
  auto expression = gathered(name, source, indices, dimension);
  const NodeOf<decltype(expression)> node{expression};
  auto result = allocated<NewViewLike<V, node.rank>>(space, name, node.shape());
  gather_into(space, name, strided<typename V::non_const_value_type>(result), source, indices, dimension);
  return result;
}

// How many elements come before the one that an index names, at the end from which it counts.
struct DistanceFromEnd {
  template <class I>
  WEFT_FORCE_INLINE auto operator()(I index) const {
    if constexpr (std::is_signed_v<I>) {
      return index < 0 ? static_cast<I>(~index) : index;
    } else {
      return index;
    }
  }
};

template <class Space, class I>
void check_indices_fit(const Space& space, const char* name, const I& indices, const Named& source,
                       int dimension) {
  using T = typename I::non_const_value_type;
  if (indices.size() == 0) return;
  const Index extent = source.place.shape.extent[dimension];
  T worst = fold_extreme<false>(space, name, qualified_only::map(DistanceFromEnd{}, indices));
  if (static_cast<std::uint64_t>(worst) < static_cast<std::uint64_t>(extent)) return;
  if constexpr (std::is_signed_v<T>) {
    if (const T least = fold_extreme<true>(space, name, indices); least == ~worst) worst = least;
  }
  throw_error(Message() << name << ": " << named("View", indices) << " holds the index " << +worst
                        << ", which does not fit extent " << extent << ", dimension " << dimension << " of "
                        << source << " of " << source.place.shape.extents());
}

// Several iterations may mark one place, if the order is no permutation. An index outside the order marks
// none.
template <class Order>
struct MarkPlaces {
  Order order;
  unsigned char* marks;

  WEFT_FUNCTION void operator()(Index i) const {
    const typename Order::non_const_value_type index = order(i);
    if (!is_negative(index) && static_cast<std::uint64_t>(index) < order.size())
      weft::atomic_store(marks + index, static_cast<unsigned char>(1));
  }
};

template <class Space, class Order>
void check_permutation(const Space& space, const Order& order, std::initializer_list<Named> views,
                       Axis axis) {
  const Named named_order = named("order", order);
  const auto count = static_cast<Index>(order.size());
  refuse_recording("call", "permute");
  for (const Named& view : views) {
    const int dimension = dimension_of("permute", axis, view.place.shape.rank);
    if (view.place.shape.extent[dimension] != count) {
      throw_error(Message() << "permute: " << named_order << " has " << count << " indices, but " << view
                            << " of " << view.place.shape.extents() << " has "
                            << view.place.shape.extent[dimension] << " along axis " << axis.index);
    }
    check_writable("permute", view);
    check_input("permute", named_order, view);
    for (const Named* earlier = views.begin(); earlier != &view; ++earlier)
      check_input("permute", *earlier, view);
  }
  const View<unsigned char*, typename Space::memory_space> marks(view_alloc("permute", space), count);
  weft::parallel_for("permute", RangePolicy<Space>(space, 0, count), MarkPlaces<Order>{order, marks.data()});
  if (count == 0 || fold_extreme<true>(space, "permute", marks) != 0) return;
  const Named& first = *views.begin();
  check_indices_fit(space, "permute", order, first, dimension_of("permute", axis, first.place.shape.rank));
  const Index missing = sequences::Launcher<Space>{space, "permute"}.find(count, sequences::negated(marks));
  throw_error(Message() << "permute: " << named_order << " is no permutation, as it lacks " << missing
                        << "; weft::take picks any indices");
}

// What `permute` can rearrange on this space.
template <class V, class Space>
concept Permutable = WritableView<V> && (V::rank.value > 0) && SpaceForArray<Space, V> &&
                     std::is_trivially_copyable_v<typename V::value_type>;

// An array of plain values, and an axis of it, which only a vector may leave out.
template <class A, class... Along>
concept HasSlices = AnyArray<A> && std::is_trivially_copyable_v<ElementOf<A>> && AxisOrVector<A, Along...>;

namespace qualified_only {

/// A new view of the slices of `array` along an axis that `indices` name, in their order. A negative index
/// counts from the end. The dimensions of `indices` take the place of the axis, and a view's layout is kept.
/// It waits to check the indices, and throws Error if one lies outside the array.
template <AnyArray A, IndexArray I, SpaceForArray<A> Space, class... Along>
  requires HasSlices<A, Along...> && SpaceForArray<Space, I> && (rank_of<A> + rank_of<I> <= max_rank + 1)
auto take(const Space& space, const A& array, const I& indices, Along... axis) {
  const int dimension = dimension_of("take", axis_or_first(axis...), rank_of<A>);
  const auto source = evaluated(space, array);
  const auto places = evaluated(space, indices);
  check_indices_fit(space, "take", places, named("View", source), dimension);
  return gather(space, "take", source, places, dimension);
}

/// The same on the default instance.
template <AnyArray A, IndexArray I, class... Along>
  requires HasSlices<A, Along...> && SpaceForArray<SpaceOf<A>, I>
auto take(const A& array, const I& indices, Along... axis) {
  return qualified_only::take(SpaceOf<A>{}, array, indices, axis...);
}

/// A new view that holds the array in reverse along an axis.
template <AnyArray A, SpaceForArray<A> Space, class... Along>
  requires HasSlices<A, Along...>
auto flip(const Space& space, const A& array, Along... axis) {
  const int dimension = dimension_of("flip", axis_or_first(axis...), rank_of<A>);
  const auto source = evaluated(space, array);
  if (source.size() == 0) {
    return allocated<NewViewLike<decltype(source), rank_of<A>>>(space, "flip", ViewAccess::geometry(source));
  }
  const auto count = static_cast<Index>(array.extent(dimension));
  const auto backwards = qualified_only::eval(space, qualified_only::map(count, Progression<Index>{-1, -1}));
  return gather(space, "flip", source, backwards, dimension);
}

/// The same on the default instance.
template <AnyArray A, class... Along>
  requires HasSlices<A, Along...>
auto flip(const A& array, Along... axis) {
  return qualified_only::flip(SpaceOf<A>{}, array, axis...);
}

/// Rearranges each view in place, so that its slice i along the axis is the one that was at `order(i)`. The
/// views may differ in rank, layout and element type. It waits to check its arguments, and throws Error,
/// changing nothing, if `order` is no permutation of the axis or if two of them overlap.
template <ExecutionSpace Space, IndexArray Order, Permutable<Space>... V>
  requires ViewOfRank<Order, 1> && SpaceForArray<Space, Order> && (sizeof...(V) > 0)
void permute(const Space& space, const Order& order, Axis axis, const V&... views) {
  check_permutation(space, order, {named("View", views)...}, axis);
  const ProfiledLaunch profiled(space, "permute");
  // One allocation before the first write, so that a lack of memory leaves all views in the same order.
  const Workspace room(space, std::max({std::size_t{1}, views.size() * sizeof(typename V::value_type)...}));
  const auto rearrange = [&]<class One>(const One& view) {
    using T = typename One::value_type;
    if (view.size() == 0) return;
    const Strided<T> buffer{room.template as<T>(), Shape(ViewAccess::geometry(view)).packed()};
    gather_into(space, "permute", buffer, view, order, dimension_of("permute", axis, One::rank.value));
    copy_within(space, strided<T>(view), Strided<const T>{buffer.data, buffer.shape});
  };
  (rearrange(views), ...);
}

/// The same along the first dimension.
template <ExecutionSpace Space, IndexArray Order, Permutable<Space>... V>
  requires ViewOfRank<Order, 1> && SpaceForArray<Space, Order> && (sizeof...(V) > 0)
void permute(const Space& space, const Order& order, const V&... views) {
  qualified_only::permute(space, order, Axis{0}, views...);
}

/// Either of those on the default instance.
template <ViewOfRank<1> Order, class... Rest>
auto permute(const Order& order, const Rest&... rest)
    -> decltype(qualified_only::permute(typename Order::execution_space{}, order, rest...)) {
  qualified_only::permute(typename Order::execution_space{}, order, rest...);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
