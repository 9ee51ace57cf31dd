// argsort: the order that would sort an array.
#pragma once

#include <bit>

#include "weft/array/axis.hpp"
#include "weft/array/create.hpp"
#include "weft/array/mistakes.hpp"
#include "weft/sort/sort.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// Up to this length, one iteration sorts a whole line. From the next on, a line is worth a sort of its own.
inline constexpr Index longest_inserted_line = 48;
inline constexpr Index shortest_lone_line = 1 << 15;

template <class Key, class Less>
struct InsertInLine {
  Key* keys;
  Index* order;
  Index length;
  Less less;

  WEFT_FUNCTION void operator()(Index line) const {
    Key* const key = keys + line * length;
    Index* const index = order + line * length;
    for (Index i = 0; i < length; ++i) {
      const Key next = key[i];
      Index place = i;
      for (; place > 0 && less(next, key[place - 1]); --place) {
        key[place] = key[place - 1];
        index[place] = index[place - 1];
      }
      key[place] = next;
      index[place] = i;
    }
  }
};

struct LineOf {
  Index length;

  WEFT_FORCE_INLINE Index operator()(Index place) const { return place / length; }
};

// `keys` holds lines of this length one after another, and is overwritten.
template <class Space, class Keys, class Order, class Less>
void order_lines(const Space& space, const Keys& keys, const Order& order, Index length, const Less& less) {
  const auto size = static_cast<Index>(keys.size());
  const Index lines = size / length;
  const Progression<Index> counting{0, 1};
  if (length <= longest_inserted_line) {
    weft::parallel_for(
        "argsort", RangePolicy<Space>(space, 0, lines),
        InsertInLine<typename Keys::value_type, Less>{keys.data(), order.data(), length, less});
  } else if (lines == 1 || length >= shortest_lone_line) {
    for (Index first = 0; first < size; first += length) {
      const Order own = weft::subview(order, pair(first, first + length));
      qualified_only::assign(space, own, qualified_only::map(length, counting));
      weft::sort_by_key(space, Keys(weft::subview(keys, pair(first, first + length))), own, less);
    }
  } else {
    // Both sorts are stable, so the second brings each line's elements together in the order of the first.
    qualified_only::assign(space, order, qualified_only::map(size, counting));
    weft::sort_by_key(space, keys, order, less);
    const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(lines - 1)));
    weft::sort_by_key(space, qualified_only::eval(space, qualified_only::map(LineOf{length}, order)), order,
                      AscendingBits{{}, bits});
    qualified_only::assign(space, order, order % length);
  }
}

template <class A>
concept SortableArray = AnyArray<A> && (rank_of<A> > 0) && std::is_trivially_copyable_v<ElementOf<A>>;

template <class Less, class A>
concept OrderOf = Functor<Less> && !(std::is_same_v<Less, Ascending> && is_complex<ElementOf<A>>) &&
                  std::is_invocable_r_v<bool, const Less&, const ElementOf<A>&, const ElementOf<A>&>;

namespace qualified_only {

/// A new view of the indices that would sort each line along the axis, as `sort` does: stably, and by default
/// with NaN last.
template <SortableArray A, SpaceForArray<A> Space, OrderOf<A> Less = Ascending>
NewView<Index, rank_of<A>, MemoryOf<NodeOf<A>, Space>> argsort(const Space& space, const A& array, Axis axis,
                                                               const Less& less = {}) {
  constexpr int rank = rank_of<A>;
  const NodeOf<A> node{array};
  const int dimension = dimension_of("argsort", axis, rank);
  auto result = new_result_of<Index, rank, NodeOf<A>>(space, "argsort", node.shape());
  if (result.size() == 0) return result;
  refuse_recording("call", "argsort");
  const ProfiledLaunch profiled(space, "argsort");
  Shape lines = ViewAccess::geometry(result);
  lines.stride[dimension] = 0;
  lines = lines.packed();
  const Geometry<1> flat{{lines.size()}, {1}};
  const auto keys = new_view<ElementOf<A>, 1>(space, "argsort", flat);
  shape_in_memory_order("argsort", node);  // for its checks
  write_elements<rank>(space, "argsort", Strided<ElementOf<A>>{keys.data(), lines}, node);
  using Order = NewView<Index, 1, Space>;
  const bool in_place = result.stride(dimension) == 1;
  const Order order =
      in_place ? Order(result.data(), flat.extent[0]) : new_view<Index, 1>(space, "argsort", flat);
  order_lines(space, keys, order, lines.extent[dimension], less);
  if (!in_place) copy_within(space, strided<Index>(result), Strided<const Index>{order.data(), lines});
  return result;
}

/// The same along the last axis.
template <SortableArray A, SpaceForArray<A> Space, OrderOf<A> Less = Ascending>
auto argsort(const Space& space, const A& array, const Less& less = {}) {
  return qualified_only::argsort(space, array, Axis{-1}, less);
}

/// Either of those on the default instance.
template <SortableArray A, class... Rest>
auto argsort(const A& array, const Rest&... rest)
    -> decltype(qualified_only::argsort(SpaceOf<A>{}, array, rest...)) {
  return qualified_only::argsort(SpaceOf<A>{}, array, rest...);
}

WEFT_DETAIL_MISTAKEN_CALL(give_an_array_then_an_Axis_then_a_comparison,
                          "weft: write weft::argsort(a, weft::Axis{0}, less), or leave out either of the "
                          "last two; complex numbers need a comparison",
                          argsort(mistakes::AnArray, Any = {}, Any = {}));

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
