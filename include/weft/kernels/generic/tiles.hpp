// The portable form of a tile, which is one element. It shows what the tile of any back end has.
#pragma once

#include "weft/backend/backend.hpp"
#include "weft/kernels/generic/manifest.hpp"
#include "weft/kernels/register_tile.hpp"
#include "weft/kernels/update.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T, class Space>
struct ElementTile {
  using memory_space = typename Space::memory_space;
  static constexpr bool runs_on_cpu = HostExecutionSpace<Space>;

  TilePlace where;
  T sum{};

  WEFT_FORCE_INLINE const TilePlace& place() const { return where; }

  // Adds a × bᵀ, which have the tile's own rows and columns.
  template <class A, class B>
  WEFT_FORCE_INLINE void add_product(const A& a, const B& b) {
    for (Index first = 0; first < a.columns; first += product_segment) {
      Chain<T> chain{};
      for (Index p = first; p < min(first + product_segment, a.columns); ++p)
        add_product_to(chain, static_cast<T>(a.value(0, p)), static_cast<T>(b.value(0, p)));
      sum = static_cast<T>(sum + static_cast<T>(chain));
    }
  }

  WEFT_FORCE_INLINE void scale(T factor) { sum *= factor; }

  // Calls visit(i, j, sum) for each element, and clears the sums. So do the other two.
  template <class Visit>
  WEFT_FORCE_INLINE void for_each(const Visit& visit) {
    visit(where.rows.begin, where.columns.begin, sum);
    sum = T{};
  }

  template <class Result, bool Left, class Value>
  WEFT_FORCE_INLINE void store(const Matrix<Result, Left>& result, const Value& value) {
    for_each([&](Index i, Index j, T total) { result(i, j) = static_cast<Result>(value(i, j, total)); });
  }

  template <class Result>
  WEFT_FORCE_INLINE void store(const Update<T, Result>& update) {
    for_each(update);
  }
};

template <class T, class Space, class Body>
struct ElementTileKernel {
  Body body;

  WEFT_FUNCTION void operator()(Index i, Index j, Index batch) const {
    ElementTile<T, Space> tile{{{i, i + 1}, {j, j + 1}, batch}};
    body(tile);
  }
};

template <class T, class Operand, class Space, class Body>
void GenericKernels::tiles(const Space& space, std::string_view label, const Tiles& shape, const Body& body) {
  launch_box(space, label, Box<3, true>{{}, {shape.rows, shape.columns, shape.batches}},
             ElementTileKernel<T, Space, Body>{body});
}

}  // namespace WEFT_NAMESPACE::detail
