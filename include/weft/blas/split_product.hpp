// A product of floats as three products of halves, after Ootomo and Yokota (2022).
//
// Each row of A and column of B is scaled by a power of two to the top of half's range. A scaled number is
// then high + low / 2¹¹ to 22 bits, and the product of two lows is below a float's precision. Rows and
// columns that do not fit that range are left to the default kernel.
#pragma once

#include "weft/blas/matrix_loop.hpp"
#include "weft/blas/scratch_matrix.hpp"
#include "weft/view/atomics.hpp"

namespace WEFT_NAMESPACE::detail {

// No side of a block is longer, which bounds the workspace.
inline constexpr Index split_block_edge = 8192;

// What is known of each row of an operand, which is outer × depth.
struct RowScales {
  static constexpr Index group = 32;  // rows that are left to the default kernel together

  unsigned* largest;   // the bits of each row's largest magnitude
  unsigned* is_unfit;  // for each group

  static Index words_for(Index rows) { return rows + ceil_div(rows, group); }

  // Times 2 to minus this power, a row's largest magnitude is below 2¹⁵, and unless it is tiny, at least 2¹⁴.
  WEFT_FORCE_INLINE int exponent(Index i) const { return static_cast<int>(max(largest[i] >> 23, 16)) - 141; }

  WEFT_FORCE_INLINE bool fits(Index i) const { return is_unfit[static_cast<unsigned>(i) / group] == 0; }

  WEFT_FORCE_INLINE bool all_fit(const pair<Index, Index>& rows) const {
    bool all = true;
    for (Index i = rows.first / group * group; i < rows.second; i += group) all = fits(i) && all;
    return all;
  }
};

struct ClearWords {
  unsigned* words;

  WEFT_FORCE_INLINE void operator()(Index e) const { words[e] = 0; }
};

// Neighbouring iterations read neighbouring elements. NaN counts as larger than infinity.
template <bool Left>
struct FindLargest {
  static constexpr Index parts = 64;

  Matrix<const float, Left> a;
  RowScales scales;

  WEFT_FORCE_INLINE void operator()(Index inner, Index outer) const {
    const Index i = Left ? inner : outer;
    unsigned largest = 0;
    WEFT_UNROLL_BY(8)
    for (Index p = Left ? outer : inner; p < a.columns; p += parts) {
      const float element = a(i, p);
      const unsigned size = __builtin_bit_cast(unsigned, element) & 0x7fffffffU;
      largest = size > largest ? size : largest;
    }
    weft::atomic_max(scales.largest + i, largest);
  }
};

// The three matrices are transposed unless Left, so an iteration takes a few neighbours in a column.
template <bool Left>
struct WriteParts {
  static constexpr int width = 4;
  struct alignas(width * sizeof(half)) Neighbours {
    half at[width];
  };

  Matrix<const float, true> whole;
  Matrix<half, true> high;  // their columns are aligned and padded
  Matrix<half, true> low;
  RowScales scales;

  WEFT_FORCE_INLINE void operator()(Index unit, Index column) const {
    float numbers[width];
    int exponents[width];
    unrolled<width>([&](int e) {
      const Index row = min(unit * width + e, whole.rows - 1);
      numbers[e] = whole(row, column);
      exponents[e] = scales.exponent(Left ? row : column);
    });
    Neighbours highs{};
    Neighbours lows{};
    bool fit = true;
    unrolled<width>([&](int e) {
      const int scale = (127 - exponents[e]) << 23;
      const float scaled = numbers[e] * __builtin_bit_cast(float, scale);
      highs.at[e] = scaled;
      lows.at[e] = (scaled - highs.at[e]) * 0x1p11F;
      fit = fit && (numbers[e] == 0 || (std::abs(scaled) >= 0x1p-14F && std::abs(scaled) < 0x1p15F));
    });
    *reinterpret_cast<Neighbours*>(&high(unit * width, column)) = highs;
    *reinterpret_cast<Neighbours*>(&low(unit * width, column)) = lows;
    if (!fit) weft::atomic_store(scales.is_unfit + (Left ? unit * width : column) / RowScales::group, 1U);
  }
};

// An operand's two parts, for as long as this lives.
template <class Space, bool Left>
class SplitOperand {
 public:
  SplitOperand(const Space& space, std::string_view label, const Matrix<const float, Left>& a)
      : high_(space, a.rows, a.columns),
        low_(space, a.rows, a.columns),
        words_(space, static_cast<std::size_t>(RowScales::words_for(a.rows)) * sizeof(unsigned)),
        scales_{words_.template as<unsigned>(), words_.template as<unsigned>() + a.rows} {
    constexpr Index parts = FindLargest<Left>::parts;
    launch_range(space, label, Range{0, RowScales::words_for(a.rows)}, ClearWords{scales_.largest});
    launch_matrix(space, label, Left ? a.rows : parts, Left ? parts : a.rows, FindLargest<Left>{a, scales_});
    const WriteParts<Left> split{by_lines(a), by_lines(high_.matrix()), by_lines(low_.matrix()), scales_};
    launch_matrix(space, label, ceil_div(split.whole.rows, split.width), split.whole.columns, split);
  }

  Matrix<const half, Left> high() const { return high_.matrix().readonly(); }
  Matrix<const half, Left> low() const { return low_.matrix().readonly(); }
  const RowScales& scales() const { return scales_; }

 private:
  ScratchMatrix<Space, half, Left> high_;
  ScratchMatrix<Space, half, Left> low_;
  Workspace<typename Space::memory_space> words_;
  RowScales scales_;
};

template <bool ALeft, bool BLeft>
struct SplitGemm {
  static constexpr bool is_library_kernel = true;
  // Tensor cores round towards zero, so a long chain would fall short of its sum.
  static constexpr Index segment = 64;

  Matrix<const half, ALeft> a_high, a_low;
  Matrix<const half, BLeft> b_high, b_low;
  RowScales rows, columns;
  Update<float> update;

  template <AnyTile Tile>
  WEFT_FORCE_INLINE void operator()(Tile& tile) const {
    WEFT_UNROLL_BY(1)
    for (int product = 0; product < 3; ++product) {
      if (product == 2) tile.scale_sums(0x1p-11F);
      tile.add_product(product == 0 ? a_low : a_high, product == 1 ? b_low : b_high);
    }
    if (rows.all_fit(tile.rows()) && columns.all_fit(tile.columns())) {
      tile.store(update.out,
                 [this](Index i, Index j, float sum) { return update.value(i, j, unscaled(i, j, sum)); });
    } else {
      tile.for_each([this](Index i, Index j, float sum) {
        if (rows.fits(i) && columns.fits(j)) update(i, j, unscaled(i, j, sum));
      });
    }
  }

  // A double has room for the scale, so the result is rounded once, even if it is subnormal.
  WEFT_FORCE_INLINE float unscaled(Index i, Index j, float sum) const {
    const auto scale = static_cast<std::uint64_t>(1023 + rows.exponent(i) + columns.exponent(j)) << 52;
    return static_cast<float>(static_cast<double>(sum) * __builtin_bit_cast(double, scale));
  }
};

// The elements that SplitGemm leaves.
template <bool ALeft, bool BLeft>
struct UnsplitGemm {
  static constexpr bool is_library_kernel = true;

  Matrix<const float, ALeft> a;
  Matrix<const float, BLeft> b;
  RowScales rows, columns;
  Update<float> update;

  template <AnyTile Tile>
  WEFT_FORCE_INLINE void operator()(Tile& tile) const {
    if (rows.all_fit(tile.rows()) && columns.all_fit(tile.columns())) return;
    tile.add_product(a, b);
    tile.for_each([this](Index i, Index j, float sum) {
      if (!rows.fits(i) || !columns.fits(j)) update(i, j, sum);
    });
  }
};

// out = alpha a b + beta out, in blocks of at most this edge. Neither alpha nor any extent is zero.
template <class Space, bool ALeft, bool BLeft, bool Left>
void multiply_split(const Space& space, std::string_view label, float alpha,
                    const Matrix<const float, ALeft>& a, const Matrix<const float, BLeft>& b, float beta,
                    const Matrix<float, Left>& out, Index edge = split_block_edge) {
  if constexpr (!Left) {
    multiply_split(space, label, alpha, b.transposed(), a.transposed(), beta, out.transposed(), edge);
  } else {
    const auto for_each_block = [edge](Index length, const auto& visit) {
      const Index count = ceil_div(length, edge);
      for (Index block = 0; block < count; ++block) visit(aligned_share_of(length, edge / 32, block, count));
    };
    for_each_block(a.columns, [&](Interval depth) {
      for_each_block(a.rows, [&](Interval rows) {
        const SplitOperand<Space, ALeft> left(space, label, a.block(rows, depth));
        for_each_block(b.columns, [&](Interval columns) {
          const SplitOperand<Space, !BLeft> right(space, label, b.block(depth, columns).transposed());
          const Update<float> update{alpha, depth.begin == 0 ? beta : 1, out.block(rows, columns)};
          weft::parallel_for(
              label,
              TilePolicy<float, Space, LayoutLeft, Operands<half>>(space, rows.size(), columns.size(),
                                                                   3 * depth.size()),
              SplitGemm<ALeft, BLeft>{left.high(), left.low(), right.high().transposed(),
                                      right.low().transposed(), left.scales(), right.scales(), update});
          weft::parallel_for(
              label, TilePolicy<float, Space, LayoutLeft>(space, rows.size(), columns.size(), depth.size()),
              UnsplitGemm<ALeft, BLeft>{a.block(rows, depth), b.block(depth, columns), left.scales(),
                                        right.scales(), update});
        });
      });
    });
  }
}

}  // namespace WEFT_NAMESPACE::detail
