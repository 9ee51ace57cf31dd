// deep_copy and mirrors for OffsetView.
#pragma once

#include "weft/parallel/mirror.hpp"
#include "weft/view/offset_view.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class T>
decltype(auto) without_offsets(const T& argument) {
  if constexpr (AnyOffsetView<T>) {
    return argument.view();
  } else {
    return (argument);
  }
}

template <class V, class Like>
typename OffsetOf<V>::type with_offsets_of(const Like& like, const V& view) {
  return {view, like.begins()};
}

}  // namespace detail

/// These do what they do for a View. A mirror has the same indices.
template <AnyOffsetView V>
auto create_mirror(const V& view) {
  return detail::with_offsets_of(view, weft::create_mirror(view.view()));
}

template <AnySpace Space, AnyOffsetView V>
auto create_mirror(const Space& space, const V& view) {
  return detail::with_offsets_of(view, weft::create_mirror(space, view.view()));
}

template <AnyOffsetView V>
auto create_mirror_view(const V& view) {
  return detail::with_offsets_of(view, weft::create_mirror_view(view.view()));
}

template <AnySpace Space, AnyOffsetView V>
auto create_mirror_view(const Space& space, const V& view) {
  return detail::with_offsets_of(view, weft::create_mirror_view(space, view.view()));
}

inline namespace WEFT_DETAIL_FILE_KIND {

template <AnySpace Space, AnyOffsetView V>
auto create_mirror_view_and_copy(const Space& space, const V& view) {
  return detail::with_offsets_of(view, weft::create_mirror_view_and_copy(space, view.view()));
}

/// Copies by position: the extents must match, and the first indices need not.
template <class To, class From>
  requires AnyOffsetView<To> || AnyOffsetView<From>
void deep_copy(const To& to, const From& from) {
  weft::deep_copy(detail::without_offsets(to), detail::without_offsets(from));
}

template <ExecutionSpace Space, class To, class From>
  requires AnyOffsetView<To> || AnyOffsetView<From>
void deep_copy(const Space& space, const To& to, const From& from) {
  weft::deep_copy(space, detail::without_offsets(to), detail::without_offsets(from));
}

template <class To, class From>
  requires AnyOffsetView<To> && detail::Truncates<From, typename To::value_type>
WEFT_DETAIL_WARN_OF_TRUNCATION void deep_copy(const To& to, const From& from) {
  weft::deep_copy(to, static_cast<typename To::value_type>(from));
}

template <ExecutionSpace Space, class To, class From>
  requires AnyOffsetView<To> && detail::Truncates<From, typename To::value_type>
WEFT_DETAIL_WARN_OF_TRUNCATION void deep_copy(const Space& space, const To& to, const From& from) {
  weft::deep_copy(space, to, static_cast<typename To::value_type>(from));
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace WEFT_NAMESPACE
