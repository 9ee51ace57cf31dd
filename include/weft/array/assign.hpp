// Computes an expression in one kernel: assign, eval, to_vector and the compound assignments.
#pragma once

#include "weft/array/operators.hpp"
#include "weft/base/narrowing.hpp"
#include "weft/interop.hpp"
#include "weft/kernels/assign.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class T, int Rank, int Unit, class Cursor>
struct AssignElement {
  T* out;
  Point<Rank> steps;
  Cursor source;

  template <class... I>
  WEFT_FORCE_INLINE void operator()(I... indices) const {
    const Point<Rank> point{indices...};
    out[offset_at<Unit>(point, steps)] = static_cast<T>(source.template at<Unit>(point));
  }
};

// Arrays that all lie alike are walked as one vector, whatever their rank.
template <int Rank, class Space, class T, class Node>
void write_elements(const Space& space, const char* label, const Strided<T>& target, const Node& node) {
  auto walk = Walk<Rank>::along(target.shape);
  const Point<Rank> steps = walk.steps_of(target.shape);
  if (walk.is_contiguous(steps) &&
      all_steps(node, walk, [&](const Point<Rank>& own) { return own == steps; })) {
    const auto source = node.template cursor<1>([](const Shape& /*operand*/) { return Point<1>{1}; });
    launch_points(space, label, Point<1>{target.shape.size()},
                  AssignElement<T, 1, 0, decltype(source)>{target.data, {1}, source});
  } else {
    // The second loop follows an operand that lies the other way, so that both use whole cache lines.
    for (int k = 2; k < Rank; ++k) {
      if (all_steps(node, walk, [&](const Point<Rank>& own) { return own[k] != 1 || own[0] <= 1; })) continue;
      std::swap(walk.extent[1], walk.extent[k]);
      std::swap(walk.dimension[1], walk.dimension[k]);
      break;
    }
    using Cursor = decltype(cursor_for(node, walk));
    const AssignElement<T, Rank, -1, Cursor> job{target.data, walk.steps_of(target.shape),
                                                 cursor_for(node, walk)};
    if constexpr (Rank > 1 && has_tiles<Cursor>) {
      if (Kernels<Space>::assign_tiles(space, label, job, walk.extent)) return;
    }
    launch_points(space, label, walk.extent, job);
  }
}

// Whether one iteration might read an element of `source` that another writes.
inline bool reads_across(const Footprint& source, const Footprint& target) {
  const Walk<max_rank> walk(target.shape);
  const bool in_step = source.data == target.data && source.element_bytes == target.element_bytes &&
                       walk.steps_of(source.shape) == walk.steps_of(target.shape);
  return !in_step && overlap(source, target);
}

template <class Space, class V, class Node>
void run_assign(const Space& space, const char* name, const V& view, const Node& node) {
  using T = typename V::value_type;
  constexpr int rank = max(V::rank.value, 1);
  const Named target = named("target", view);
  Shape both = target.place.shape;
  if (!broadcast_into(both, node.shape()) ||
      !std::equal(both.extent, both.extent + both.rank, target.place.shape.extent)) {
    throw_error(Message() << name << ": " << target << " is " << target.place.shape.extents() << " but "
                          << described(node).text());
  }
  check_writable(name, target);
  bool needs_copy = false;
  node.for_each_input([&](const Named& input, bool in_memory) {
    if (in_memory) check_readable(name, input);
    needs_copy = needs_copy || (in_memory && reads_across(input.place, target.place));
  });
  if (view.size() == 0) return;
  if (is_recording())
    return record_call(space, name, [=](std::string_view /*label*/) { run_assign(space, name, view, node); });
  const ProfiledLaunch profiled(space, name);
  if (!needs_copy) return write_elements<rank>(space, name, strided<T>(view), node);
  const Buffer<Space, T> buffer(space, target.place.shape);
  write_elements<rank>(space, name, buffer.target(), node);
  copy_within(space, strided<T>(view), buffer.source());
}

// An array or number that a view of type V can take.
template <class A, class V>
concept AssignableTo = WritableView<V> && ArrayOperand<A> && (rank_of<A> <= rank_of<V>) &&
                       std::is_trivially_copyable_v<typename V::value_type> &&
                       std::constructible_from<typename V::value_type, ElementOf<A>> &&
                       SpaceForArray<typename V::execution_space, A>;

namespace qualified_only {

/// Computes `source` into `target` in one kernel, in order on `space`, as if all of it were read first.
/// Elements convert as by static_cast. Throws Error unless the source broadcasts to the target's shape.
template <WritableView V, AssignableTo<V> A, SpaceForArray<V> Space>
void assign(const Space& space, const V& target, const A& source) {
  run_assign(space, "assign", target, NodeOf<A>{source});
}

template <WritableView V, AssignableTo<V> A>
void assign(const V& target, const A& source) {
  qualified_only::assign(typename V::execution_space{}, target, source);
}

template <WritableView V, AssignableTo<V> A, SpaceForArray<V> Space>
  requires Truncates<A, typename V::value_type>
WEFT_DETAIL_WARN_OF_TRUNCATION void assign(const Space& space, const V& target, const A& source) {
  qualified_only::assign(space, target, static_cast<typename V::value_type>(source));
}

template <WritableView V, AssignableTo<V> A>
  requires Truncates<A, typename V::value_type>
WEFT_DETAIL_WARN_OF_TRUNCATION void assign(const V& target, const A& source) {
  qualified_only::assign(target, static_cast<typename V::value_type>(source));
}

/// A new view, in the default layout of its space, that holds the array's values.
template <AnyArray A, SpaceForArray<A> Space>
NewView<ElementOf<A>, rank_of<A>, MemoryOf<NodeOf<A>, Space>> eval(const Space& space, const A& array) {
  const NodeOf<A> node{array};
  const auto result = new_result_of<ElementOf<A>, rank_of<A>, NodeOf<A>>(space, "eval", node.shape());
  run_assign(space, "eval", result, node);
  return result;
}

template <AnyArray A>
auto eval(const A& array) {
  return qualified_only::eval(SpaceOf<A>{}, array);
}

/// The values of a lazy vector, on the host.
template <class Function, class... Nodes>
  requires(Expression<Function, Nodes...>::rank.value == 1)
auto to_vector(const Expression<Function, Nodes...>& expression) {
  return qualified_only::to_vector(qualified_only::eval(expression));
}

}  // namespace qualified_only
}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define WEFT_DETAIL_COMPOUND(symbol)                                                                      \
  /** Updates the view in place: `a += b` is `assign(a, a + b)`, and so on. */                            \
  template <WritableView V, detail::AssignableTo<V> A>                                                    \
  void operator symbol##=(const V& target, const A& operand) {                                            \
    const auto result = target symbol operand;                                                            \
    detail::run_assign(typename V::execution_space{}, "operator" #symbol "=", target,                     \
                       detail::NodeOf<std::remove_const_t<decltype(result)>>{result});                    \
  }                                                                                                       \
  template <WritableView V, detail::AssignableTo<V> A>                                                    \
    requires detail::Truncates<A, typename V::value_type>                                                 \
  [[deprecated(                                                                                           \
      "weft: the result narrows to the elements' integer type; use assign and astype if that is meant")]] \
  void operator symbol##=(const V& target, const A& operand) {                                            \
    detail::qualified_only::assign(target, astype<typename V::value_type>(target symbol operand));        \
  }
// NOLINTEND(bugprone-macro-parentheses)

WEFT_DETAIL_COMPOUND(+)
WEFT_DETAIL_COMPOUND(-)
WEFT_DETAIL_COMPOUND(*)
WEFT_DETAIL_COMPOUND(%)
WEFT_DETAIL_COMPOUND(&)
WEFT_DETAIL_COMPOUND(|)
WEFT_DETAIL_COMPOUND(^)

#undef WEFT_DETAIL_COMPOUND

/// Integers cannot hold their quotients, so as in NumPy they have no `/=`.
template <WritableView V, detail::AssignableTo<V> A>
  requires(!std::is_integral_v<typename V::value_type>)
void operator/=(const V& target, const A& operand) {
  detail::qualified_only::assign(target, target / operand);
}

}  // namespace WEFT_NAMESPACE
