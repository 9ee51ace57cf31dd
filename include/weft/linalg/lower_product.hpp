// Takes a product from the lower triangle of a matrix, and neither reads nor writes what is above it.
#pragma once

#include "weft/kernels/factorizations.hpp"
#include "weft/linalg/operands.hpp"

namespace WEFT_NAMESPACE::detail {

// c -= a bᵀ, in the elements whose i - j is in the band.
template <class T>
struct SubtractInBand {
  static constexpr bool is_library_kernel = true;
  static constexpr bool reads_ahead = true;

  Columns<const T> a;
  Columns<const T> b;
  Columns<T> c;
  Interval band;

  WEFT_FORCE_INLINE bool misses(Index first_row, Index last_row, Index first_column,
                                Index last_column) const {
    return last_row - first_column < band.begin || first_row - last_column >= band.end;
  }

  WEFT_FORCE_INLINE bool holds(Index i, Index j) const { return i - j >= band.begin && i - j < band.end; }
  WEFT_FORCE_INLINE T read(Index i, Index j) const { return holds(i, j) ? c(i, j) : T{}; }
  WEFT_FORCE_INLINE void write(Index i, Index j, T old, T sum) const {
    if (holds(i, j)) c(i, j) = T{-1} * sum + T{1} * old;  // the zeros' signs are those of a whole tile
  }
  WEFT_FORCE_INLINE void operator()(Index i, Index j, T sum) const { write(i, j, read(i, j), sum); }

  template <AnyTile Tile>
  WEFT_FORCE_INLINE void operator()(Tile& tile) const {
    const auto rows = tile.rows();
    const auto columns = tile.columns();
    if (misses(rows.first, rows.second - 1, columns.first, columns.second - 1)) return;
    tile.add_product(a, b.transposed());
    if (rows.first - (columns.second - 1) >= band.begin && rows.second - 1 - columns.first < band.end) {
      tile.store(c, T{-1}, T{1});
    } else {
      tile.for_each(*this);
    }
  }
};

// c -= a bᵀ, in the elements with i - j >= `least`.
template <class Space, class T>
void subtract_lower_product(const Space& space, const char* label, const Columns<const T>& a,
                            const Columns<const T>& b, const Columns<T>& c, Index least) {
  const auto update = [&](const Space& own, Interval rows, Interval columns) {
    const Index shifted = least - rows.begin + columns.begin;
    SubtractInBand<T> kernel{
        a.rows_in(rows), b.rows_in(columns), c.block(rows, columns), {shifted, largest_index}};
    if (kernel.misses(0, rows.size() - 1, 0, columns.size() - 1)) return;
    if (!c.leans_left())
      kernel = {kernel.b, kernel.a, transposed_columns(kernel.c), {-largest_index, 1 - shifted}};
    weft::parallel_for(
        label, TilePolicy<T, Space, LayoutLeft>(own, kernel.c.rows, kernel.c.columns, a.columns), kernel);
  };
  if (c.rows * c.columns > 0)
    Kernels<Space>::update_in_blocks(space, label, BlockUpdate{{0, c.rows}, {0, c.columns}, a.columns},
                                     update, nullptr);
}

}  // namespace WEFT_NAMESPACE::detail
