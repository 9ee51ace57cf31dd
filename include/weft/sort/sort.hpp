// sort and sort_by_key.
#pragma once

#include "weft/kernels/sort.hpp"

namespace WEFT_NAMESPACE {

/// A rank-1 view of plain values that can be rearranged.
template <class V>
concept Sortable =
    ViewOfRank<V, 1> && WritableView<V> && std::is_trivially_copyable_v<typename V::value_type>;

namespace detail {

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
    using Sort = typename detail::Kernels<Space>::template Sort<Key, void>;
    Sort::launch(space, "sort", data, nullptr, static_cast<Index>(view.size()), less);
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
    detail::without_gaps(space, values, [&]<class Value>(Value* value_data) {
      using Sort = typename detail::Kernels<Space>::template Sort<Key, Value>;
      Sort::launch(space, "sort_by_key", key_data, value_data, static_cast<Index>(keys.size()), less);
    });
  });
}

template <Sortable Keys, Sortable Values, Functor Less = detail::Ascending>
void sort_by_key(const Keys& keys, const Values& values, const Less& less = {}) {
  weft::sort_by_key(typename Keys::execution_space{}, keys, values, less);
}

}  // namespace WEFT_NAMESPACE
