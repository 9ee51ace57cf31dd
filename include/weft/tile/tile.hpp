// The handle through which a kernel works on one tile of a result.
#pragma once

#include "weft/parallel/deep_copy.hpp"
#include "weft/tile/operand.hpp"

// Calls a back end's tile where it has code: its functions exist on the host or on the device alone.
#define WEFT_DETAIL_ON_TILE(...)    \
  if constexpr (Backend::on_host) { \
    WEFT_IF_HOST(__VA_ARGS__;)      \
  } else {                          \
    WEFT_IF_DEVICE(__VA_ARGS__;)    \
  }

namespace WEFT_NAMESPACE {
namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_tile_operands(
    const char* a_label, Index a_rows, Index a_columns, const char* b_label, Index b_rows, Index b_columns,
    Index rows, Index columns) {
  fail(Message() << "add_product: A " << Quoted{a_label} << " is " << a_rows << "×" << a_columns << " and B "
                 << Quoted{b_label} << " is " << b_rows << "×" << b_columns << ", but the policy's result is "
                 << rows << "×" << columns);
}

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_tile_result(const char* label,
                                                                                  Index view_rows,
                                                                                  Index view_columns,
                                                                                  Index rows, Index columns) {
  fail(Message() << "store: " << Quoted{label} << " is " << view_rows << "×" << view_columns
                 << ", but the policy's result is " << rows << "×" << columns);
}

// A function of (i, j, sum), called as (j, i, sum).
template <class Function>
struct Swapped {
  std::conditional_t<std::is_trivially_copyable_v<Function>, Function, const Function&> function;

  template <class T>
  WEFT_FORCE_INLINE auto operator()(Index j, Index i, const T& sum) const {
    return function(i, j, sum);
  }
};

// The back ends' tiles run down columns. One that should run along rows computes the transpose.
template <class T, bool Left, class Backend>
class Tile {
 public:
  using value_type = T;

  WEFT_FORCE_INLINE Tile(Backend& backend, Index rows, Index columns)
      : backend_(backend), rows_(rows), columns_(columns) {}

  Tile(const Tile&) = delete;
  Tile& operator=(const Tile&) = delete;
  ~Tile() = default;

  /// The half-open ranges of the result that this tile covers.
  WEFT_FORCE_INLINE pair<Index, Index> rows() const { return {row_span().begin, row_span().end}; }
  WEFT_FORCE_INLINE pair<Index, Index> columns() const { return {column_span().begin, column_span().end}; }

  /// Which of the policy's batches this tile belongs to.
  WEFT_FORCE_INLINE Index batch() const { return backend_.place().batch; }

  /// Adds this tile's part of a × b to its sums. Aborts unless the product has the policy's shape. Nothing
  /// may write to a or b while the kernel runs.
  template <MatrixOperand<T> A, MatrixOperand<T> B>
  WEFT_FORCE_INLINE void add_product(const A& a, const B& b) {
    static_assert(on_host<A> == on_host<Backend> && on_host<B> == on_host<Backend>,
                  "weft: a tile's operands must be in memory that its execution space can touch");
    const auto left = matrix_of<const T>(a);
    const auto right = matrix_of<const T>(b);
    if (left.rows != rows_ || right.columns != columns_ || left.columns != right.rows) {
      fail_tile_operands(label_of(a), left.rows, left.columns, label_of(b), right.rows, right.columns, rows_,
                         columns_);
    }
    add_product(left, right);
  }

  /// Calls visit(i, j, sum) once for each element of the tile, in any order and at the same time. The sums
  /// then start again from zero.
  template <std::invocable<Index, Index, T> Visit>
  WEFT_FORCE_INLINE void for_each([[maybe_unused]] const Visit& visit) {
    if constexpr (Left) {
      WEFT_DETAIL_ON_TILE(backend_.for_each(visit))
    } else {
      WEFT_DETAIL_ON_TILE(backend_.for_each(Swapped<Visit>{visit}))
    }
  }

  /// Like for_each, but sets result(i, j) to value(i, j, sum), which is faster. `value` may read result(i,
  /// j). Aborts unless the result has the policy's shape.
  template <ViewOfRank<2> Result, std::invocable<Index, Index, T> Value>
    requires std::is_same_v<typename Result::value_type, T>
  WEFT_FORCE_INLINE void store(const Result& result, const Value& value) {
    static_assert(on_host<Result> == on_host<Backend>,
                  "weft: a tile's result must be in memory that its execution space can touch");
    const auto out = matrix_of<T>(result);
    if (out.rows != rows_ || out.columns != columns_) {
      fail_tile_result(label_of(result), out.rows, out.columns, rows_, columns_);
    }
    store(out, value);
  }

  // The same for the library's own kernels, which have checked their operands.
  template <bool ALeft, bool BLeft>
  WEFT_FORCE_INLINE void add_product(const Matrix<const T, ALeft>& a, const Matrix<const T, BLeft>& b) {
    [[maybe_unused]] const auto rows = a.rows_in(row_span());
    [[maybe_unused]] const auto columns = b.transposed().rows_in(column_span());
    if constexpr (Left) {
      WEFT_DETAIL_ON_TILE(backend_.add_product(rows, columns))
    } else {
      WEFT_DETAIL_ON_TILE(backend_.add_product(columns, rows))
    }
  }

  template <bool ResultLeft, class Value>
  WEFT_FORCE_INLINE void store([[maybe_unused]] const Matrix<T, ResultLeft>& result,
                               [[maybe_unused]] const Value& value) {
    if constexpr (Left) {
      WEFT_DETAIL_ON_TILE(backend_.store(result, value))
    } else {
      WEFT_DETAIL_ON_TILE(backend_.store(result.transposed(), Swapped<Value>{value}))
    }
  }

 private:
  WEFT_FORCE_INLINE Interval row_span() const {
    return Left ? backend_.place().rows : backend_.place().columns;
  }
  WEFT_FORCE_INLINE Interval column_span() const {
    return Left ? backend_.place().columns : backend_.place().rows;
  }

  template <class M>
  WEFT_FORCE_INLINE static const char* label_of(const M& operand) {
    return readable_label<typename M::memory_space>(ViewAccess::tracker(view_of(operand)));
  }

  Backend& backend_;
  Index rows_;
  Index columns_;
};

template <class T>
inline constexpr bool is_tile = false;
template <class T, bool Left, class Backend>
inline constexpr bool is_tile<Tile<T, Left, Backend>> = true;

}  // namespace detail

/// The handle that a TilePolicy passes to its kernel. Its type depends on the back end and the tile's size.
template <class T>
concept AnyTile = detail::is_tile<T>;

}  // namespace WEFT_NAMESPACE

#undef WEFT_DETAIL_ON_TILE
