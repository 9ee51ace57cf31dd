// Reductions of an array, whole or along an axis. Their order depends on the extents alone.
#pragma once

#include "weft/array/assign.hpp"
#include "weft/array/lines.hpp"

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

// Whether a fold's result is the same in any order. That of a float's minimum is not: zeros have two signs.
template <class F, class Join = decltype(F::join)>
concept AnyOrder = std::is_integral_v<typename F::Value> &&
                   (std::is_same_v<Join, elementwise::Plus> || std::is_same_v<Join, elementwise::Lesser> ||
                    std::is_same_v<Join, elementwise::Larger> || std::is_same_v<Join, elementwise::Either> ||
                    std::is_same_v<Join, elementwise::Both>);

template <class Space, class Node, class F>
typename F::Value fold_whole(const Space& space, const char* name, const Node& node, const F& fold) {
  constexpr int rank = max(Node::rank, 1);
  const Shape in_memory = shape_in_memory_order(name, node);
  const auto along = Walk<rank>::along(in_memory);
  if constexpr (AnyOrder<F>) {
    if (!all_steps(node, along, [&](const Point<rank>& steps) { return along.is_contiguous(steps); }))
      return fold_points<true, -1>(space, name, along, fold, cursor_for(node, along));
    return fold_points<true, 0>(
        space, name, Walk<1>(Geometry<1>{{in_memory.size()}, {1}}), fold,
        node.template cursor<1>([](const Shape& /*operand*/) { return Point<1>{1}; }));
  } else {
    const Walk<rank> walk(in_memory);
    const auto source = cursor_for(node, walk);
    const bool left = rank > 1 && along.dimension[0] == 0;
    const auto fold_towards = [&]<bool Left>(std::bool_constant<Left>) {
      // A kernel that knows its unit steps vectorises.
      constexpr int unit = Left ? 0 : rank - 1;
      return all_steps(node, walk, [](const Point<rank>& steps) { return steps[unit] == 1; })
                 ? fold_points<Left, unit>(space, name, walk, fold, source)
                 : fold_points<Left, -1>(space, name, walk, fold, source);
    };
    return left ? fold_towards(std::bool_constant<(rank > 1)>{}) : fold_towards(std::false_type{});
  }
}

template <class Space, class Job>
void fold_rounds(const Space& space, const char* name, Job job) {
  using T = typename Job::Value;
  const Rounds rounds = Kernels<Space>::line_rounds(space, job);
  Point<Job::rank> extent = job.extent;
  extent[1] = left_by(rounds, job.length());
  if (extent[1] == 1) return Kernels<Space>::fold_lines(space, name, job, rounds);
  const Workspace room(space, static_cast<std::size_t>(job.count * extent[1]) * sizeof(T));
  auto rest = packed_lines(job.fold, room.template as<T>(), extent, job.count);
  std::swap(job.out, rest.out);
  std::swap(job.steps, rest.steps);
  Kernels<Space>::fold_lines(space, name, job, rounds);
  fold_rounds(space, name, rest);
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
  const Shape places = ViewAccess::geometry(qualified_only::expand_dims(result, Axis{dimension}));
  const auto lines_into = [&](typename F::Value* out, const Shape& shape) {
    return lines_of(fold, node, walk, dimension, out, shape, Kernels<Space>::short_line_terms);
  };
  const auto job = lines_into(result.data(), places);
  // A result that lies the other way may keep short loops of the source apart. Then it is transposed
  // afterwards.
  if constexpr (Node::rank > 2) {
    Shape like = shape_in_memory_order(name, node);
    like.extent[dimension] = 1;
    if (job.extent[0] < 32 && job.length() >= 8 &&
        lines_into(nullptr, like.packed()).extent[0] > job.extent[0]) {
      const Buffer<Space, typename F::Value> buffer(space, like);
      fold_rounds(space, name, lines_into(buffer.target().data, buffer.target().shape));
      const auto packed = buffer.source();
      return launch_copy<(Node::rank <= 3 ? 3 : max_rank)>(space, CopyPlan(places, packed.shape),
                                                           result.data(), packed.data);
    }
  }
  fold_rounds(space, name, job);
}

template <class Space, class Node, class F>
auto fold_axis(const Space& space, const char* name, const Node& node, const F& fold, Axis axis) {
  constexpr int rank = Node::rank;
  const int dimension = dimension_of(name, axis, rank);
  const Shape rest = without(shape_in_memory_order(name, node), dimension);
  auto result = new_result_of<typename F::Value, rank - 1, Node>(space, name, rest);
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

// How many terms make up each result.
template <class A, class... Along>
Index term_count(const char* name, const A& array, Along... axis) {
  if constexpr (sizeof...(Along) == 0) {
    return static_cast<Index>(array.size());
  } else {
    return static_cast<Index>(array.extent(dimension_of(name, axis..., rank_of<A>)));
  }
}

template <class A, class... Along>
void check_not_empty(const char* name, const A& array, Along... axis) {
  if (term_count(name, array, axis...) > 0) return;
  throw_error(Message() << name << ": there are no elements to choose from, as "
                        << described(NodeOf<A>{array}).text());
}

// Maps floats to integers in their order, with -0 before 0 and NaN at the end that wins. Integers may join in
// any order, and so in that of memory.
template <bool Least, class T>
struct OrderedBits {
  using Bits = std::make_signed_t<WordOf<sizeof(T)>>;
  static constexpr Bits most = std::numeric_limits<Bits>::max();
  static constexpr Bits infinity = most - ((Bits{1} << (std::numeric_limits<T>::digits - 1)) - 1);

  // It is its own inverse.
  WEFT_FORCE_INLINE static Bits ordered(Bits bits) { return bits < 0 ? bits ^ most : bits; }

  WEFT_FORCE_INLINE Bits operator()(T value) const {
    const auto bits = __builtin_bit_cast(Bits, value);
    return (bits & most) > infinity ? (Least ? ~most : most) : ordered(bits);
  }

  static T value_of(Bits bits) {
    return bits == most || bits == ~most ? std::numeric_limits<T>::quiet_NaN()
                                         : __builtin_bit_cast(T, ordered(bits));
  }
};

template <bool Least, class Space, class A, class... Along>
auto fold_extreme(const Space& space, const char* name, const A& array, Along... axis) {
  using T = ElementOf<A>;
  check_not_empty(name, array, axis...);
  static_assert(!is_complex<T>, "weft: complex numbers have no order; compare their weft::abs or weft::real");
  if constexpr (is_complex<T>) {
    return T{};
  } else if constexpr (sizeof...(Along) == 0 && (std::is_same_v<T, float> || std::is_same_v<T, double>)) {
    using Order = OrderedBits<Least, T>;
    return Order::value_of(fold_extreme<Least>(space, name, qualified_only::map(Order{}, array)));
  } else {
    using Join = std::conditional_t<Least, elementwise::Lesser, elementwise::Larger>;
    return fold_array(space, name, array,
                      Fold<T, Join>{Least ? reduction_identity<T>::min() : reduction_identity<T>::max(), {}},
                      axis...);
  }
}

// Integers and bools are summed in 64 bits.
template <class T>
using SumOf = std::conditional_t<
    !std::is_integral_v<T>, T,
    std::conditional_t<std::is_unsigned_v<T> && !std::is_same_v<T, bool>, std::uint64_t, Index>>;

template <class T>
using Adding = Fold<T, elementwise::Plus>;

template <class Space, class A, class... Along>
auto fold_mean(const Space& space, const char* name, const A& array, Along... axis) {
  using T = std::conditional_t<std::is_integral_v<ElementOf<A>>, double, ElementOf<A>>;
  const auto count = static_cast<Real<T>>(term_count(name, array, axis...));
  auto total = fold_array(space, name, array, Adding<T>{}, axis...);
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

/// The least element, or NaN if there is one. Throws Error if there are no elements.
WEFT_DETAIL_REDUCTION(minimum, fold_extreme<true>(space, "minimum", array, axis...))
/// The greatest element, or NaN if there is one. Throws Error if there are no elements.
WEFT_DETAIL_REDUCTION(maximum, fold_extreme<false>(space, "maximum", array, axis...))

/// Whether at least one element is true.
WEFT_DETAIL_REDUCTION(any,
                      fold_array(space, "any", array, Fold<bool, elementwise::Either>{false, {}}, axis...))
/// Whether every element is true, which it is if there are none.
WEFT_DETAIL_REDUCTION(all, fold_array(space, "all", array, Fold<bool, elementwise::Both>{true, {}}, axis...))

/// The mean, which is a double for integers, and NaN if there are no elements.
WEFT_DETAIL_REDUCTION(mean, fold_mean(space, "mean", array, axis...))

#undef WEFT_DETAIL_REDUCTION

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
