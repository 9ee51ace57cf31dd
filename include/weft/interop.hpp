// Views to and from the standard containers, mdspan and Thrust's vectors. It includes no CUDA library.
#pragma once

#include <span>
#include <vector>

#include "weft/core.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class C>
concept HostContiguous = requires(C& container) {
  std::size(container);
  requires std::is_pointer_v<decltype(std::data(container))>;
};

// Thrust's vectors in GPU memory wrap their pointer.
template <class C>
concept DeviceVector = requires(C& container) {
  container.size();
  container.data().get();
};

template <class M>
concept Mdspan = requires(const M& span) {
  requires M::is_always_strided() && std::is_pointer_v<typename M::data_handle_type>;
  span.extents();
};

template <class V>
void check_contiguous(const char* operation, const V& view) {
  if (view.size() > 1 && view.stride(0) != 1) {
    throw_error(Message() << operation << ": " << named("View", view) << " has gaps, with a stride of "
                          << view.stride(0));
  }
}

namespace qualified_only {

/// A view of the elements of a std::vector, std::array, std::span or Thrust vector, which must outlive it.
template <class Container>
  requires(!AnyView<Container> && !AnyOffsetView<Container>) &&
          (HostContiguous<Container> || DeviceVector<Container>)
auto as_view(Container& container) {
  if constexpr (DeviceVector<Container>) {
    return View<decltype(container.data().get()), DefaultExecutionSpace::memory_space>(container.data().get(),
                                                                                       container.size());
  } else {
    return View<decltype(std::data(container)), HostSpace>(std::data(container), std::size(container));
  }
}

template <class T, std::size_t Extent>
View<T*, HostSpace> as_view(std::span<T, Extent>&& span) {
  return qualified_only::as_view(span);
}

/// A strided view of the elements of an mdspan. An mdspan does not know where they lie, so name their space.
template <AnySpace Space, Mdspan M>
auto as_view(const M& span) {
  LayoutStride layout;
  if constexpr (M::rank() > 0) {
    for (std::size_t r = 0; r < M::rank(); ++r) {
      layout.dimension[r] = static_cast<std::size_t>(span.extent(r));
      layout.stride[r] = static_cast<std::size_t>(span.stride(r));
    }
  }
  return View<DynamicData<typename M::element_type, M::rank()>, LayoutStride, Space>(span.data_handle(),
                                                                                     layout);
}

/// The elements of a rank-1 view in host memory. Throws Error if it has gaps.
template <ViewOfRank<1> V>
  requires on_host<V>
std::span<typename V::value_type> as_span(const V& view) {
  check_contiguous("as_span", view);
  return {view.data(), view.size()};
}

inline namespace WEFT_DETAIL_FILE_KIND {

/// A copy of a rank-1 view from any memory, once all work has finished.
template <ViewOfRank<1> V>
std::vector<typename V::non_const_value_type> to_vector(const V& view) {
  using T = typename V::non_const_value_type;
  refuse_recording("wait for to_vector");
  if constexpr (std::is_same_v<T, bool>) {  // its vector holds bits
    const View<bool*, HostSpace> host("to_vector", view.size());
    weft::deep_copy(host, view);
    return std::vector<bool>(host.data(), host.data() + host.size());
  } else {
    std::vector<T> values(view.size());
    weft::deep_copy(qualified_only::as_view(values), view);
    return values;
  }
}

/// A new view in `Space` that holds a copy of the vector.
template <AnySpace Space = DefaultExecutionSpace, class T, class Allocator>
View<T*, Space> from_vector(const std::vector<T, Allocator>& values, std::string_view label = "from_vector") {
  const View<T*, Space> view(view_alloc(label, WithoutInitializing), values.size());
  if constexpr (std::is_same_v<T, bool>) {
    const View<bool*, HostSpace> host(label, values.size());
    std::copy(values.begin(), values.end(), host.data());
    weft::deep_copy(view, host);
  } else {
    weft::deep_copy(view, qualified_only::as_view(values));
  }
  return view;
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
