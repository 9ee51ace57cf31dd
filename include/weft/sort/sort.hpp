// sort and sort_by_key.
#pragma once

#include <functional>

#include "weft/backend/cuda/sort.hpp"
#include "weft/backend/host/sort.hpp"
#include "weft/core.hpp"
#include "weft/sort/merge_sort.hpp"

namespace WEFT_NAMESPACE {

/// A rank-1 view of plain values that can be rearranged.
template <class V>
concept Sortable =
    ViewOfRank<V, 1> && WritableView<V> && std::is_trivially_copyable_v<typename V::value_type>;

namespace detail {

// `<`, with NaN after everything, so that floats have an order.
struct Ascending {
  using is_ascending = void;

  template <class T>
  WEFT_FORCE_INLINE bool operator()(const T& a, const T& b) const {
    if constexpr (std::is_floating_point_v<T>) {
      return a < b || (std::isnan(b) && !std::isnan(a));
    } else {
      return a < b;
    }
  }
};

template <class Less, class Key>
concept StandardComparison = std::is_same_v<Less, std::less<Key>> || std::is_same_v<Less, std::less<>> ||
                             std::is_same_v<Less, std::greater<Key>> || std::is_same_v<Less, std::greater<>>;

// Whether the back end's own sort is safe. A GPU's may read out of bounds unless `Less` is a strict weak
// order.
template <class Space, class Key, class Less>
concept SortsNatively = on_host<Space> || (std::is_arithmetic_v<Key> && std::is_same_v<Less, Ascending>) ||
                        (std::is_integral_v<Key> && StandardComparison<Less, Key>);

// Calls use(pointer) on the view's elements, or on a copy without gaps that is then copied back.
template <class Space, class V, class Use>
void without_gaps(const Space& space, const V& view, const Use& use) {
  static_assert(can_access<Space, V>, "weft: this execution space cannot touch the view's memory");
  if (view.span_is_contiguous()) return use(view.data());
  const auto packed = weft::create_mirror(WithoutInitializing, space, view);
  weft::deep_copy(space, packed, view);
  use(packed.data());
  weft::deep_copy(space, view, packed);
}

}  // namespace detail

/// Sorts stably, in order on `space`. `less` must work in kernels; by default it is `<`, with NaN last. If it
/// is no strict weak order, the elements come out in any order. Throws Error, and changes nothing, if there
/// is no room for a copy of them.
template <ExecutionSpace Space, Sortable V, Functor Less = detail::Ascending>
void sort(const Space& space, const V& view, const Less& less = {}) {
  detail::check_writable("sort", detail::named("View", view));
  const detail::ProfiledLaunch profiled(space, "sort");
  detail::without_gaps(space, view, [&]<class Key>(Key* data) {
    const auto count = static_cast<Index>(view.size());
    if constexpr (detail::SortsNatively<Space, Key, Less>) {
      detail::sort_stably(space, "sort", data, count, less);
    } else {
      detail::merge_sort(space, "sort", data, static_cast<void*>(nullptr), count, less);
    }
  });
}

template <Sortable V, Functor Less = detail::Ascending>
void sort(const V& view, const Less& less = {}) {
  weft::sort(typename V::execution_space{}, view, less);
}

/// Sorts the keys likewise, and moves each value with its key. Throws Error if the views differ in length or
/// overlap.
template <ExecutionSpace Space, Sortable Keys, Sortable Values, Functor Less = detail::Ascending>
void sort_by_key(const Space& space, const Keys& keys, const Values& values, const Less& less = {}) {
  const detail::Named first = detail::named("keys", keys);
  const detail::Named second = detail::named("values", values);
  if (keys.size() != values.size()) detail::throw_mismatch("sort_by_key", first, second);
  detail::check_writable("sort_by_key", first);
  detail::check_writable("sort_by_key", second);
  detail::check_input("sort_by_key", second, first);
  const detail::ProfiledLaunch profiled(space, "sort_by_key");
  detail::without_gaps(space, keys, [&]<class Key>(Key* key_data) {
    detail::without_gaps(space, values, [&](auto* value_data) {
      const auto count = static_cast<Index>(keys.size());
      if constexpr (detail::SortsNatively<Space, Key, Less>) {
        detail::sort_stably(space, "sort_by_key", key_data, value_data, count, less);
      } else {
        detail::merge_sort(space, "sort_by_key", key_data, value_data, count, less);
      }
    });
  });
}

template <Sortable Keys, Sortable Values, Functor Less = detail::Ascending>
void sort_by_key(const Keys& keys, const Values& values, const Less& less = {}) {
  weft::sort_by_key(typename Keys::execution_space{}, keys, values, less);
}

}  // namespace WEFT_NAMESPACE
