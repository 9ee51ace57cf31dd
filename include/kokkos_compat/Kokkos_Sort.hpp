// Kokkos's sorts, on weft's. All of them are stable.
#pragma once

#include "Kokkos_Core.hpp"
#include "weft/sort.hpp"
#include "weft_kokkos/bin_sort.hpp"

namespace Kokkos {

using weft::sort;

template <weft::ExecutionSpace Space, weft::Sortable V>
void sort(const Space& space, const V& view, std::size_t begin, std::size_t end) {
  weft::sort(space, weft::subview(view, pair(begin, end)));
}

template <weft::Sortable V>
void sort(const V& view, std::size_t begin, std::size_t end) {
  weft::sort(weft::subview(view, pair(begin, end)));
}

namespace Experimental {

using weft::sort_by_key;  // NOLINT(misc-unused-using-decls)

}  // namespace Experimental
}  // namespace Kokkos
