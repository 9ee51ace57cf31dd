// Kokkos's StaticCrsGraph: the two arrays that say where a sparse matrix has entries.
#pragma once

#include "Kokkos_Core.hpp"

namespace Kokkos {

template <class Ordinal, class LayoutOrSpace, class Space = void, class Traits = void,
          class Size = std::size_t>
class StaticCrsGraph {
 public:
  using entries_type = View<Ordinal*, LayoutOrSpace, Space, Traits>;
  using row_map_type = View<const Size*, LayoutOrSpace, Space, Traits>;
  using data_type = Ordinal;
  using size_type = Size;
  using array_layout = typename entries_type::array_layout;
  using execution_space = typename entries_type::execution_space;
  using device_type = typename entries_type::device_type;

  entries_type entries;
  row_map_type row_map;

  StaticCrsGraph() = default;
  WEFT_FUNCTION StaticCrsGraph(const entries_type& columns, const row_map_type& offsets)
      : entries(columns), row_map(offsets) {}

  WEFT_FUNCTION Size numRows() const {
    return static_cast<Size>(row_map.size() > 0 ? row_map.size() - 1 : 0);
  }
};

}  // namespace Kokkos
