// Kokkos's ScatterView is weft's, which chooses between copies and atomics itself.
#pragma once

#include "Kokkos_Core.hpp"
#include "weft/containers/scatter_view.hpp"

namespace Kokkos::Experimental {

using weft::ScatterMax, weft::ScatterMin, weft::ScatterProd,
    weft::ScatterSum;  // NOLINT(misc-unused-using-decls)

struct ScatterDuplicated {};
struct ScatterNonDuplicated {};
struct ScatterAtomic {};
struct ScatterNonAtomic {};

template <class DataType, class Layout = DefaultExecutionSpace::array_layout,
          class Space = DefaultExecutionSpace, class Operation = ScatterSum, class Duplication = void,
          class Contribution = void>
using ScatterView = weft::ScatterView<
    View<DataType, Layout, Device<typename Space::execution_space, typename Space::memory_space>>, Operation>;

inline namespace WEFT_DETAIL_FILE_KIND {

template <class Operation = ScatterSum, class Duplication = void, class Contribution = void, weft::AnyView V>
auto create_scatter_view(const V& view) {
  return ScatterView<typename V::data_type, typename V::array_layout, typename V::device_type, Operation>(
      view);
}

}  // namespace WEFT_DETAIL_FILE_KIND

template <weft::AnyView Target, class V, class Operation>
void contribute(const Target& target, const weft::ScatterView<V, Operation>& updates) {
  updates.contribute_into(target);
}

template <weft::AnyView Target, class V, class Operation>
void contribute(const typename V::execution_space& space, const Target& target,
                const weft::ScatterView<V, Operation>& updates) {
  updates.contribute_into(space, target);
}

}  // namespace Kokkos::Experimental
