// TilePolicy: the shape and the types of a product's result.
#pragma once

#include "weft/base/half.hpp"
#include "weft/kernels/matrix.hpp"
#include "weft/parallel/policies.hpp"
#include "weft/simd/storage.hpp"

namespace WEFT_NAMESPACE {

/// What tiles and the BLAS compute with: float, double, their complex forms, or an integer type.
template <class T>
concept TileScalar = SimdScalar<T>;

/// What the operands of a tile's products may hold: those, or half or bfloat16.
template <class T>
concept TileOperand = TileScalar<T> || detail::ShortReal<T>;

/// For a TilePolicy: the element type of the products' operands, where it is narrower than that of the sums.
template <TileOperand T>
struct Operands {
  /// The operands' element type.
  using type = T;
};

/// For a TilePolicy: the kernel calls `for_each` or `store` once. weft may then cut long sums into parts,
/// which keeps all threads busy on a small result.
struct SplitK {};

namespace detail {

template <class P>
inline constexpr bool is_operands = false;
template <class T>
inline constexpr bool is_operands<Operands<T>> = true;

template <class Operand, class Sum>
concept SummableAs =
    is_complex<Operand> == is_complex<Sum> && (std::is_integral_v<Operand> || !std::is_integral_v<Sum>) &&
    std::numeric_limits<Real<Operand>>::digits <= std::numeric_limits<Real<Sum>>::digits &&
    (std::is_unsigned_v<Operand> || !std::is_unsigned_v<Sum>);

}  // namespace detail

/// The tiles of a rows × columns result whose sums have the type T. The optional template arguments are an
/// execution space, `Operands<U>`, SplitK, and LayoutLeft or LayoutRight: that of the result, by default the
/// space's own. The layout and `depth`, the number of terms in a sum, are hints for speed.
template <TileOperand T, class... Properties>
class TilePolicy {
  static_assert(TileScalar<T>,
                "weft: half and bfloat16 are summed in float, so write TilePolicy<float, Operands<half>>");
  template <class P>
  static constexpr bool is_order = std::is_same_v<P, LayoutLeft> || std::is_same_v<P, LayoutRight>;
  static_assert((ExecutionSpace<Properties> || ...) + (is_order<Properties> || ...) +
                        (detail::is_operands<Properties> || ...) +
                        (std::is_same_v<Properties, SplitK> || ...) ==
                    sizeof...(Properties),
                "weft: a TilePolicy takes at most one execution space, and LayoutLeft or LayoutRight, and "
                "Operands<U> and SplitK");

 public:
  /// The template arguments, with their defaults filled in.
  /// @{
  using value_type = T;
  using execution_space =
      typename detail::FirstMatch<DefaultExecutionSpace,
                                  detail::Candidate<ExecutionSpace<Properties>, Properties>...>::type;
  using array_layout =
      typename detail::FirstMatch<typename execution_space::array_layout,
                                  detail::Candidate<is_order<Properties>, Properties>...>::type;
  using operand_type = typename detail::FirstMatch<
      Operands<T>, detail::Candidate<detail::is_operands<Properties>, Properties>...>::type::type;
  /// @}
  static_assert(detail::SummableAs<operand_type, T>,
                "weft: the type of a TilePolicy's sums must hold every value of its Operands, and both or "
                "neither must be complex");

  TilePolicy(detail::Bound rows, detail::Bound columns, detail::Bound depth)
      : TilePolicy(execution_space{}, rows, columns, depth) {}

  /// Throws Error if a size is negative, or the result has more than 2^63 elements.
  TilePolicy(const execution_space& space, detail::Bound rows, detail::Bound columns, detail::Bound depth)
      : space_(space), tiles_{rows.value, columns.value, depth.value} {
    check();
  }

  /// A policy for `count` results of this shape, which the kernel tells apart by `tile.batch()`.
  TilePolicy with_batches(detail::Bound count) const {
    TilePolicy policy = *this;
    policy.tiles_.batches = count.value;
    policy.check();
    return policy;
  }

  /// What the constructor and with_batches were given.
  /// @{
  const execution_space& space() const { return space_; }
  Index rows() const { return tiles_.rows; }
  Index columns() const { return tiles_.columns; }
  Index depth() const { return tiles_.depth; }
  Index batches() const { return tiles_.batches; }
  /// @}

 private:
  [[gnu::always_inline]] void check() const {
    Index count = 0;
    if ((rows() | columns() | depth() | batches()) < 0 || __builtin_mul_overflow(rows(), columns(), &count) ||
        __builtin_mul_overflow(count, batches(), &count)) {
      refuse(rows(), columns(), depth(), batches());
    }
  }

  [[noreturn, gnu::cold, gnu::noinline]] static void refuse(Index rows, Index columns, Index depth,
                                                            Index batches) {
    const bool negative = (rows | columns | depth | batches) < 0;
    detail::throw_error(detail::Message()
                        << "TilePolicy: " << batches << " of " << rows << "×" << columns << " at depth "
                        << depth << (negative ? " has a negative size" : " has more than 2^63 elements"));
  }

  execution_space space_;
  detail::Tiles tiles_;
};

}  // namespace WEFT_NAMESPACE
