// The block sparse matrix of Kokkos Kernels: a graph whose entries are dense square blocks, each stored by
// rows.
#pragma once

#include <map>

#include "weft_kokkos/kernels/sparse.hpp"

namespace KokkosSparse::Experimental {

template <class Scalar, class Ordinal, class Space, class Traits = void, class Size = int>
class BsrMatrix {
  using Points = CrsMatrix<Scalar, Ordinal, Space, Traits, Size>;

 public:
  using execution_space = typename Points::execution_space;
  using memory_space = typename Points::memory_space;
  using device_type = typename Points::device_type;
  using value_type = Scalar;
  using ordinal_type = Ordinal;
  using size_type = Size;
  using non_const_value_type = std::remove_const_t<Scalar>;
  using non_const_ordinal_type = std::remove_const_t<Ordinal>;
  using non_const_size_type = std::remove_const_t<Size>;
  using memory_traits = Traits;
  using StaticCrsGraphType = typename Points::StaticCrsGraphType;
  using staticcrsgraph_type = StaticCrsGraphType;
  using index_type = typename Points::index_type;
  using row_map_type = typename Points::row_map_type;
  using values_type = typename Points::values_type;
  using block_layout_type = Kokkos::LayoutRight;
  using block_type = Kokkos::View<Scalar**, block_layout_type, device_type, Kokkos::MemoryUnmanaged>;
  using const_block_type = typename block_type::const_type;

  StaticCrsGraphType graph;
  values_type values;

  BsrMatrix() = default;

  /// Sizes count blocks. Throws weft::Error unless there are values for each.
  BsrMatrix(std::string_view label, Ordinal columns, const values_type& entries,
            const StaticCrsGraphType& pattern, Ordinal block)
      : graph(pattern), values(entries), columns_(columns), block_(block) {
    if (values.size() != graph.entries.size() * area(label, block))
      throw weft::Error("BsrMatrix \"" + std::string(label) + "\": " + std::to_string(values.size()) +
                        " values do not fill its " + std::to_string(nnz()) + " blocks");
  }

  BsrMatrix(std::string_view label, Ordinal rows, Ordinal columns, Size count, const values_type& entries,
            const row_map_type& offsets, const index_type& indices, Ordinal block)
      : BsrMatrix(label, columns, entries, {indices, offsets}, block) {
    if (numRows() != rows || nnz() != count)
      throw weft::Error("BsrMatrix \"" + std::string(label) + "\": its views have " +
                        std::to_string(numRows()) + " rows and " + std::to_string(nnz()) + " blocks, not " +
                        std::to_string(rows) + " and " + std::to_string(count));
  }

  /// With blocks of zeros, and as many columns as the graph uses.
  BsrMatrix(std::string_view label, const StaticCrsGraphType& pattern, Ordinal block)
      : BsrMatrix(label, pattern.entries.size() == 0 ? 0 : Kokkos::maximum_entry(pattern) + 1,
                  values_type(label, pattern.entries.size() * area(label, block)), pattern, block) {}

  /// The blocks in which a matrix has entries. The host gathers them.
  template <class... P>
  BsrMatrix(const CrsMatrix<P...>& points, Ordinal block) : block_(block) {
    const std::string label = points.label();
    const std::size_t size = area(label, block);
    const auto edge = static_cast<std::size_t>(block);
    if (points.numRows() % block != 0 || points.numCols() % block != 0)
      throw weft::Error("BsrMatrix \"" + label + "\": its extents are not multiples of " +
                        std::to_string(block));
    const auto offsets = list_of(points.graph.row_map);
    const auto indices = list_of(points.graph.entries);
    const auto numbers = list_of(points.values);
    std::vector<non_const_size_type> starts{0};
    std::vector<non_const_ordinal_type> columns;
    std::vector<non_const_value_type> blocks;
    for (std::size_t first = 0; first + 1 < offsets.size(); first += edge) {
      std::map<std::size_t, std::size_t> places;
      for (auto e = offsets(first); e < offsets(first + edge); ++e)
        places[static_cast<std::size_t>(indices(e)) / edge];
      for (auto& [column, place] : places) {
        place = columns.size() * size;
        columns.push_back(static_cast<Ordinal>(column));
      }
      blocks.resize(columns.size() * size);
      for (std::size_t i = 0; i < edge; ++i) {
        for (auto e = offsets(first + i); e < offsets(first + i + 1); ++e) {
          const auto j = static_cast<std::size_t>(indices(e));
          blocks[places[j / edge] + i * edge + j % edge] += numbers(e);
        }
      }
      starts.push_back(static_cast<Size>(columns.size()));
    }
    graph = {copy_of(label, columns), copy_of(label, starts)};
    values = copy_of(label, blocks);
    columns_ = points.numCols() / block;
  }

  WEFT_FUNCTION Ordinal numRows() const { return static_cast<Ordinal>(graph.numRows()); }
  WEFT_FUNCTION Ordinal numCols() const { return columns_; }
  WEFT_FUNCTION Ordinal blockDim() const { return block_; }
  WEFT_FUNCTION Ordinal numPointRows() const { return numRows() * block_; }
  WEFT_FUNCTION Ordinal numPointCols() const { return columns_ * block_; }
  WEFT_FUNCTION Size nnz() const { return static_cast<Size>(graph.entries.size()); }

  /// The block of one entry of the graph.
  WEFT_FUNCTION block_type unmanaged_block(weft::IndexLike auto entry) const {
    const auto edge = static_cast<weft::Index>(block_);
    return block_type(&values(static_cast<weft::Index>(entry) * edge * edge), edge, edge);
  }

  WEFT_FUNCTION const_block_type unmanaged_block_const(weft::IndexLike auto entry) const {
    return unmanaged_block(entry);
  }

 private:
  static std::size_t area(std::string_view label, Ordinal block) {
    if (block < 1)
      throw weft::Error("BsrMatrix \"" + std::string(label) + "\": the size of a block must be at least 1");
    return static_cast<std::size_t>(block) * static_cast<std::size_t>(block);
  }

  template <class V>
  static auto list_of(const V& view) {
    const Kokkos::View<typename V::non_const_value_type*, Kokkos::HostSpace> list(view.label(), view.size());
    weft_detail::copy_vector(list, view);
    return list;
  }

  template <class T>
  static Kokkos::View<T*, device_type> copy_of(const std::string& label, const std::vector<T>& list) {
    const Kokkos::View<T*, device_type> view(label, list.size());
    weft_detail::copy_vector(view, list);
    return view;
  }

  non_const_ordinal_type columns_ = 0;
  non_const_ordinal_type block_ = 1;
};

}  // namespace KokkosSparse::Experimental
