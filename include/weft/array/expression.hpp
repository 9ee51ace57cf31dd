// Lazy expressions: their nodes, their types and their shapes.
#pragma once

#include "weft/array/cursor.hpp"

namespace WEFT_NAMESPACE {

/// A view, or a lazy expression.
template <class T>
concept AnyArray = AnyView<T> || detail::is_expression<T>;

/// An array, or a number, which stands for that value everywhere.
template <class T>
concept ArrayOperand = AnyArray<T> || detail::ComplexOrReal<T>;

namespace detail {

// Every node has a value_type, a rank, a Memory (void if it reads none), a shape(), and two ways in:
// for_each_input(visit) names its views and indices, and cursor<Rank>(steps_of) readies it for a kernel.
//
// They appear in users' types, so their own namespace keeps argument-dependent lookup out of the rest.
namespace nodes {

template <class E>
struct CallNode;

template <class V>
struct ViewNode {
  using value_type = typename V::non_const_value_type;
  using Memory = typename V::memory_space;
  static constexpr int rank = V::rank.value;

  V view;

  Shape shape() const { return ViewAccess::geometry(view); }

  template <class Visit>
  void for_each_input(const Visit& visit) const {
    visit(named("View", view), true);
  }

  template <int Rank, class Steps>
  MemoryCursor<value_type, Rank> cursor(const Steps& steps_of) const {
    return {view.data(), steps_of(shape())};
  }
};

// The offsets of an array's elements. Those of a plain vector are 0 to count - 1.
template <int Dimensions>
struct IndexNode {
  using value_type = Index;
  using Memory = void;
  static constexpr int rank = Dimensions;

  Shape offsets;

  Shape shape() const { return offsets; }

  template <class Visit>
  void for_each_input(const Visit& visit) const {
    visit(Named{"the range", "map", {nullptr, 0, shape()}}, false);
  }

  template <int Rank, class Steps>
  IndexCursor<Rank> cursor(const Steps& steps_of) const {
    return {steps_of(shape())};
  }
};

template <class T>
struct ConstantNode {
  using value_type = T;
  using Memory = void;
  static constexpr int rank = 0;

  T value;

  static Shape shape() { return {}; }

  template <class Visit>
  void for_each_input(const Visit& /*visit*/) const {}

  template <int Rank, class Steps>
  ConstantCursor<T> cursor(const Steps& /*steps_of*/) const {
    return {value};
  }
};

}  // namespace nodes

using nodes::CallNode, nodes::ConstantNode, nodes::IndexNode, nodes::ViewNode;

// An operand as an error names it.
template <class Node>
Message described(const Node& node) {
  const Shape shape = node.shape();
  Message message;
  if constexpr (requires { node.view; }) {
    message << "View " << Quoted{named("", node.view).label};
  } else {
    message << "an expression";
  }
  return message << " is " << shape.extents();
}

// Widens `shape` by NumPy's rule, and says whether the two were compatible.
inline bool broadcast_into(Shape& shape, const Shape& other) {
  Shape both = shape.rank >= other.rank ? shape : other;
  const Shape& shorter = shape.rank >= other.rank ? other : shape;
  for (int r = 0; r < shorter.rank; ++r) {
    Index& extent = both.extent[r + both.rank - shorter.rank];
    if (extent == 1) extent = shorter.extent[r];
    if (shorter.extent[r] != 1 && shorter.extent[r] != extent) return false;
  }
  shape = both;
  return true;
}

inline constexpr int highest(std::initializer_list<int> ranks) { return std::max(ranks); }

}  // namespace detail

/// A function of arrays and numbers, element by element, that has not been computed yet. Operators and `map`
/// make these. It keeps its views alive, and reads them when it is assigned, evaluated or reduced.
template <class Function, class... Nodes>
class Expression {
 public:
  /// What the function returns for one element.
  using value_type =
      std::remove_cvref_t<std::invoke_result_t<const Function&, typename Nodes::value_type...>>;
  /// The highest rank among the operands.
  static constexpr detail::Count<detail::highest({Nodes::rank...})> rank{};

  /// Throws Error, naming both shapes, unless the operands broadcast together.
  Expression(const char* operation, const Function& function, const Nodes&... operands)
      : function_(function), nodes_{{operands}...} {
    const auto add = [&](const auto& node) {
      if (detail::broadcast_into(shape_, node.shape())) return;
      detail::Message message;
      message << operation << ": the shapes do not broadcast";
      const char* separator = ": ";
      ((message << std::exchange(separator, " and ") << detail::described(operands).text()), ...);
      detail::throw_error(message);
    };
    (add(operands), ...);
    if (const char* const problem = detail::extents_problem(shape_, 1))
      detail::throw_error(detail::Message()
                          << operation << ": the result is " << shape_.extents() << ", and " << problem);
  }

  /// The extent of dimension r, or 1 beyond the rank.
  std::size_t extent(IndexLike auto r) const {
    const auto d = static_cast<Index>(r);
    return d >= 0 && d < shape_.rank ? static_cast<std::size_t>(shape_.extent[d]) : 1;
  }

  /// The number of elements.
  std::size_t size() const { return static_cast<std::size_t>(shape_.size()); }

  WEFT_DETAIL_MISTAKE(write_eval_of_the_expression,
                      "weft: an expression is not yet a View; write `auto y = weft::eval(x + 1)`, or "
                      "weft::assign(y, x + 1) for a View that exists",
                      (class D, class... P), (true), operator View<D, P...>() const);
  WEFT_DETAIL_MISTAKE(write_any_or_all_of_the_array,
                      "weft: an array of truth values is neither true nor false; write weft::any(x > 0) or "
                      "weft::all(x > 0)",
                      (class T), (std::is_same_v<T, bool>), explicit operator T() const);

 private:
  template <class>
  friend struct detail::nodes::CallNode;

  Function function_;
  detail::Pack<Nodes...> nodes_;
  detail::Shape shape_;
};

namespace detail {

template <class Function, class... Nodes>
inline constexpr bool is_expression<Expression<Function, Nodes...>> = true;

template <class Function, class... Nodes>
struct nodes::CallNode<Expression<Function, Nodes...>> {
  using value_type = typename Expression<Function, Nodes...>::value_type;
  using Memory = typename FirstMatch<
      void, Candidate<!std::is_void_v<typename Nodes::Memory>, typename Nodes::Memory>...>::type;
  static constexpr int rank = Expression<Function, Nodes...>::rank.value;
  static_assert(((std::is_void_v<typename Nodes::Memory> || std::is_same_v<typename Nodes::Memory, Memory>) &&
                 ...),
                "weft: the views of an expression must be in one memory space");

  Expression<Function, Nodes...> expression;

  Shape shape() const { return expression.shape_; }

  template <class Visit>
  void for_each_input(const Visit& visit) const {
    with_nodes([&](const Nodes&... operands) { (operands.for_each_input(visit), ...); });
  }

  template <int Rank, class Steps>
  auto cursor(const Steps& steps_of) const {
    return with_nodes([&](const Nodes&... operands) {
      return CallCursor<value_type, Function, decltype(operands.template cursor<Rank>(steps_of))...>{
          expression.function_, {{operands.template cursor<Rank>(steps_of)}...}};
    });
  }

 private:
  template <class Use>
  auto with_nodes(const Use& use) const {
    return with_nodes(use, std::index_sequence_for<Nodes...>{});
  }

  template <class Use, std::size_t... I>
  auto with_nodes(const Use& use, std::index_sequence<I...> /*all*/) const {
    return use(get_at<I>(expression.nodes_)...);
  }
};

template <class A>
using NodeOf = std::conditional_t<AnyView<A>, ViewNode<A>,
                                  std::conditional_t<is_expression<A>, CallNode<A>, ConstantNode<A>>>;

template <class A>
using ElementOf = typename NodeOf<A>::value_type;

template <class A>
inline constexpr int rank_of = NodeOf<A>::rank;

// Where an array is computed unless told otherwise.
template <class A>
using SpaceOf = typename std::conditional_t<std::is_void_v<typename NodeOf<A>::Memory>, DefaultExecutionSpace,
                                            typename NodeOf<A>::Memory>::execution_space;

// Where the results that come from a node live.
template <class Node, class Space>
using MemoryOf = std::conditional_t<std::is_void_v<typename Node::Memory>, typename Space::memory_space,
                                    typename Node::Memory>;

// The second choice is for the memory that both sides share.
template <class Space, class A>
concept SpaceForArray =
    ExecutionSpace<Space> && (std::is_same_v<typename Space::memory_space, MemoryOf<NodeOf<A>, Space>> ||
                              (std::is_same_v<Space, SpaceOf<A>> && OnBothSides<MemoryOf<NodeOf<A>, Space>>));

// The type of a new array: plain View<T*> in the default memory.
template <class T, int Rank, class Space>
using NewView =
    std::conditional_t<std::is_same_v<typename Space::memory_space, DefaultExecutionSpace::memory_space>,
                       View<DynamicData<T, Rank>>, View<DynamicData<T, Rank>, typename Space::memory_space>>;

template <class V, class Space>
V allocated(const Space& space, const char* label, const Shape& shape) {
  typename V::array_layout layout;
  for (int r = 0; r < V::Rank; ++r) layout.dimension[r] = static_cast<std::size_t>(shape.extent[r]);
  return {view_alloc(label, WithoutInitializing, space), layout};
}

template <class T, int Rank, class Space>
NewView<T, Rank, Space> new_view(const Space& space, const char* label, const Shape& shape) {
  return allocated<NewView<T, Rank, Space>>(space, label, shape);
}

template <class T, int Rank, class Node, class Space>
auto new_result_of(const Space& space, const char* label, const Shape& shape) {
  return allocated<NewView<T, Rank, MemoryOf<Node, Space>>>(space, label, shape);
}

// A node's shape with the strides of its largest view, along whose contiguous dimension it is best read.
// Throws if a view refers to no memory.
template <class Node>
Shape shape_in_memory_order(const char* operation, const Node& node) {
  Shape shape = node.shape();
  const Walk<max_rank> walk(shape);
  Index most = -1;
  node.for_each_input([&](const Named& input, bool in_memory) {
    if (in_memory) check_readable(operation, input);
    if (input.place.shape.size() <= most) return;
    most = input.place.shape.size();
    const Point<max_rank> steps = walk.steps_of(input.place.shape);
    std::copy(steps.begin(), steps.end(), shape.stride);
  });
  return shape;
}

template <class Node, int Rank>
auto cursor_for(const Node& node, const Walk<Rank>& walk) {
  return node.template cursor<Rank>([&](const Shape& operand) { return walk.steps_of(operand); });
}

template <class Node, int Rank, class Test>
bool all_steps(const Node& node, const Walk<Rank>& walk, const Test& test) {
  bool all = true;
  node.for_each_input(
      [&](const Named& input, bool /*in_memory*/) { all = all && test(walk.steps_of(input.place.shape)); });
  return all;
}

namespace qualified_only {

/// The lazy array of function(a, b, ...) over the elements of arrays and numbers that broadcast together.
template <Functor Function, ArrayOperand... A>
  requires(AnyArray<A> || ...) && std::invocable<const Function&, ElementOf<A>...>
Expression<Function, NodeOf<A>...> map(const Function& function, const A&... operands) {
  return {"map", function, NodeOf<A>{operands}...};
}

/// The lazy vector of function(0), ..., function(count - 1).
template <IndexLike Count, Functor Function>
  requires std::invocable<const Function&, Index>
Expression<Function, IndexNode<1>> map(Count count, const Function& function) {
  return {"map", function, IndexNode<1>{Geometry<1>{{static_cast<Index>(count)}, {1}}}};
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
