// Mirrors: views of the same shape in another memory space.
#pragma once

#include "weft/parallel/deep_copy.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class Space, class V>
using Mirror = View<typename V::non_const_data_type, typename V::array_layout, typename Space::memory_space>;

template <class Space, class V>
inline constexpr bool lives_in = std::is_same_v<typename Space::memory_space, typename V::memory_space>;

// The layout of `view` without its gaps.
template <class V>
typename V::array_layout packed_layout(const V& view) {
  auto layout = view.layout();
  if constexpr (std::is_same_v<typename V::array_layout, LayoutStride>) {
    const Shape packed = Shape(ViewAccess::geometry(view)).packed();
    for (int r = 0; r < packed.rank; ++r) layout.stride[r] = static_cast<std::size_t>(packed.stride[r]);
  } else {
    layout.stride = 0;
  }
  return layout;
}

template <class Space, class V, class... Options>
Mirror<Space, V> new_mirror([[maybe_unused]] const Space& space, const V& view, const Options&... options) {
  const std::string label = view.label() + "_mirror";
  if constexpr (ExecutionSpace<Space>) {
    return {view_alloc(label, options..., space), packed_layout(view)};
  } else {
    return {view_alloc(label, options...), packed_layout(view)};
  }
}

template <class Space, class V, class... Options>
Mirror<Space, V> mirror_if_needed([[maybe_unused]] const Space& space, const V& view,
                                  [[maybe_unused]] const Options&... options) {
  if constexpr (lives_in<Space, V> && WritableView<V>) {
    return view;
  } else {
    return new_mirror(space, view, options...);
  }
}

}  // namespace detail

/// A new, zeroed view with the extents and layout of `view` and no gaps, in the memory of `space` or of the
/// host.
template <AnySpace Space, AnyView V>
detail::Mirror<Space, V> create_mirror(const Space& space, const V& view) {
  return detail::new_mirror(space, view);
}

template <AnySpace Space, AnyView V>
detail::Mirror<Space, V> create_mirror(WithoutInitializing_t option, const Space& space, const V& view) {
  return detail::new_mirror(space, view, option);
}

template <AnyView V>
typename V::HostMirror create_mirror(const V& view) {
  return detail::new_mirror(typename V::host_mirror_space{}, view);
}

template <AnyView V>
typename V::HostMirror create_mirror(WithoutInitializing_t option, const V& view) {
  return detail::new_mirror(typename V::host_mirror_space{}, view, option);
}

/// Like `create_mirror`, but gives `view` itself if that is writable and already in the right memory.
template <AnySpace Space, AnyView V>
detail::Mirror<Space, V> create_mirror_view(const Space& space, const V& view) {
  return detail::mirror_if_needed(space, view);
}

template <AnySpace Space, AnyView V>
detail::Mirror<Space, V> create_mirror_view(WithoutInitializing_t option, const Space& space, const V& view) {
  return detail::mirror_if_needed(space, view, option);
}

template <AnyView V>
typename V::HostMirror create_mirror_view(const V& view) {
  return detail::mirror_if_needed(typename V::host_mirror_space{}, view);
}

template <AnyView V>
typename V::HostMirror create_mirror_view(WithoutInitializing_t option, const V& view) {
  return detail::mirror_if_needed(typename V::host_mirror_space{}, view, option);
}

inline namespace WEFT_DETAIL_FILE_KIND {

/// `create_mirror_view`, followed by a `deep_copy` that has finished when this returns.
template <AnySpace Space, AnyView V>
detail::Mirror<Space, V> create_mirror_view_and_copy(const Space& space, const V& view) {
  auto mirror = detail::mirror_if_needed(space, view, WithoutInitializing);
  weft::deep_copy(mirror, view);
  return mirror;
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace WEFT_NAMESPACE
