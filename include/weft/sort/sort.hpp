// sort and sort_by_key.
#pragma once

#include "weft/backend/cuda/sort.hpp"
#include "weft/backend/host/sort.hpp"
#include "weft/core.hpp"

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

/// Sorts stably, in order on `space`. `less` is a strict weak order that works in kernels; by default it is
/// `<`, with NaN last.
template <ExecutionSpace Space, Sortable V, Functor Less = detail::Ascending>
void sort(const Space& space, const V& view, const Less& less = {}) {
  detail::check_writable("sort", detail::named("View", view));
  const detail::ProfiledLaunch profiled(space, "sort");
  detail::without_gaps(space, view, [&](auto* data) {
    detail::sort_stably(space, "sort", data, static_cast<Index>(view.size()), less);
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
  detail::without_gaps(space, keys, [&](auto* key_data) {
    detail::without_gaps(space, values, [&](auto* value_data) {
      detail::sort_stably(space, "sort_by_key", key_data, value_data, static_cast<Index>(keys.size()), less);
    });
  });
}

template <Sortable Keys, Sortable Values, Functor Less = detail::Ascending>
void sort_by_key(const Keys& keys, const Values& values, const Less& less = {}) {
  weft::sort_by_key(typename Keys::execution_space{}, keys, values, less);
}

}  // namespace WEFT_NAMESPACE
