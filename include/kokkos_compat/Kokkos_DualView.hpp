// Kokkos's DualView is weft's.
#pragma once

#include "Kokkos_Core.hpp"
#include "weft/containers/dual_view.hpp"

namespace Kokkos {

using weft::DualView;  // NOLINT(misc-unused-using-decls)

inline namespace WEFT_DETAIL_FILE_KIND {

template <class D, class... P, class... Extents>
void resize(DualView<D, P...>& view, const Extents&... extents) {
  view.resize(extents...);
}

template <class D, class... P, class... Extents>
void realloc(DualView<D, P...>& view, const Extents&... extents) {
  view.realloc(extents...);
}

/// Copies the newer side.
template <class D, class... P, class FromD, class... FromP>
void deep_copy(const DualView<D, P...>& to, const DualView<FromD, FromP...>& from) {
  const bool on_host = from.need_sync_device();
  on_host ? weft::deep_copy(to.view_host(), from.view_host())
          : weft::deep_copy(to.view_device(), from.view_device());
  to.clear_sync_state();
  on_host ? to.modify_host() : to.modify_device();
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace Kokkos
