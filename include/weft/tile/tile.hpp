// parallel_for over a TilePolicy, and the handle through which its kernel works on one tile.
#pragma once

#include "weft/base/narrowing.hpp"
#include "weft/kernels/products.hpp"
#include "weft/parallel/for.hpp"
#include "weft/tile/policy.hpp"
#include "weft/vectorized/operands.hpp"
#include "weft/vectorized/split_k.hpp"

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

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_second_visit() {
  fail(Message() << "a kernel whose TilePolicy has SplitK may call for_each or store only once");
}

// What a tile knows of its launch. The back ends' tiles run down columns, so one that is not Left computes
// the transpose. With split-K, a first launch computes `parts` parts of each sum as its batches, and keeps
// them in `partial`.
template <class T, class Operand, bool Left, bool SplitsK>
struct TileLaunch {
  using value_type = T;
  using operand_type = Operand;
  static constexpr bool left = Left;
  static constexpr bool splits_k = SplitsK;

  Index rows;
  Index columns;
  Index parts = 1;
  T* partial = nullptr;
};

template <class Launch, class Backend>
class Tile {
  using T = typename Launch::value_type;
  static constexpr bool left = Launch::left;
  static constexpr bool checks = !requires { Backend::was_checked; };

 public:
  using value_type = T;
  using operand_type = typename Launch::operand_type;

  WEFT_FORCE_INLINE Tile(const Launch& launch, Backend& backend) : launch_(launch), backend_(backend) {}

  Tile(const Tile&) = delete;
  Tile& operator=(const Tile&) = delete;
  ~Tile() = default;

  /// The half-open ranges of the result that this tile covers.
  WEFT_FORCE_INLINE pair<Index, Index> rows() const { return {row_span().begin, row_span().end}; }
  WEFT_FORCE_INLINE pair<Index, Index> columns() const { return {column_span().begin, column_span().end}; }

  /// Which of the policy's batches this tile belongs to.
  WEFT_FORCE_INLINE Index batch() const { return keeps_part() ? 0 : backend_.place().batch; }

  /// Adds this tile's part of a × b to its sums. Aborts unless the product has the policy's shape. Nothing
  /// may write to a or b while the kernel runs.
  template <MatrixOperand<operand_type> A, MatrixOperand<operand_type> B>
  WEFT_FORCE_INLINE void add_product(const A& a, const B& b) {
    static_assert(on_host<A> == on_host<Backend> && on_host<B> == on_host<Backend>,
                  "weft: a tile's operands must be in memory that its execution space can touch");
    const auto first = matrix_of<const operand_type>(a);
    const auto second = matrix_of<const operand_type>(b);
    if (checks &&
        (first.rows != launch_.rows || second.columns != launch_.columns || first.columns != second.rows)) {
      fail_tile_operands(label_of(a), first.rows, first.columns, label_of(b), second.rows, second.columns,
                         launch_.rows, launch_.columns);
    }
    add_product(first, second);
  }

  template <ViewOfRank<2> A, ViewOfRank<2> B>
    requires(!MatrixOperand<A, operand_type> || !MatrixOperand<B, operand_type>)
  WEFT_FORCE_INLINE void add_product(const A& /*a*/, const B& /*b*/) {
    static_assert(never<A>,
                  "weft: add_product takes two matrices of the TilePolicy's element type; for a narrower "
                  "type U, such as half, add Operands<U> to the policy");
  }

  /// Calls visit(i, j, sum) once for each element of the tile, in any order and at the same time. The sums
  /// then start again from zero.
  template <std::invocable<Index, Index, T> Visit>
  WEFT_FORCE_INLINE void for_each([[maybe_unused]] const Visit& visit) {
    if (store_part()) return;
    if constexpr (left) {
      WEFT_DETAIL_ON_SIDE(Backend::runs_on_cpu, backend_.for_each(visit))
    } else {
      WEFT_DETAIL_ON_SIDE(Backend::runs_on_cpu, backend_.for_each(Swapped<Visit>{visit}))
    }
  }

  /// Like for_each, but sets result(i, j) to value(i, j, sum), which is faster. `value` may read result(i,
  /// j). Aborts unless the result has the policy's shape.
  template <ViewOfRank<2> Result, std::invocable<Index, Index, T> Value>
    requires std::is_same_v<typename Result::value_type, T> ||
             std::is_same_v<typename Result::value_type, operand_type>
  WEFT_FORCE_INLINE void store(const Result& result, const Value& value) {
    store(checked_result(result), value);
  }

  /// The same with the value alpha × sum + beta × result(i, j). The result is not read if beta is 0.
  template <ViewOfRank<2> Result>
    requires std::is_same_v<typename Result::value_type, T> ||
             (std::is_same_v<typename Result::value_type, operand_type> && ShortReal<operand_type>)
  WEFT_FORCE_INLINE void store(const Result& result, ScalarFor<Result, T> alpha, ScalarFor<Result, T> beta) {
    store(checked_result(result), T{alpha}, T{beta});
  }

  // The same for the library's own kernels, which have checked their operands.
  template <bool ALeft, bool BLeft>
  WEFT_FORCE_INLINE void add_product(const Matrix<const operand_type, ALeft>& a,
                                     const Matrix<const operand_type, BLeft>& b) {
    [[maybe_unused]] auto rows = a.rows_in(row_span());
    [[maybe_unused]] auto columns = b.transposed().rows_in(column_span());
    if (keeps_part()) {
      const Index part = backend_.place().batch;
      const Interval depth = has_fixed_order<T>
                                 ? whole_segments_of(a.columns, product_segment, part, launch_.parts)
                                 : aligned_share_of(a.columns, split_k_unit, part, launch_.parts);
      rows = rows.columns_in(depth);
      columns = columns.columns_in(depth);
    }
    if constexpr (left) {
      WEFT_DETAIL_ON_SIDE(Backend::runs_on_cpu, backend_.add_product(rows, columns))
    } else {
      WEFT_DETAIL_ON_SIDE(Backend::runs_on_cpu, backend_.add_product(columns, rows))
    }
  }

  WEFT_FORCE_INLINE void scale_sums([[maybe_unused]] T factor) {
    WEFT_DETAIL_ON_SIDE(Backend::runs_on_cpu, backend_.scale(factor))
  }

  template <class Result, bool ResultLeft, class Value>
  WEFT_FORCE_INLINE void store(const Matrix<Result, ResultLeft>& result,
                               [[maybe_unused]] const Value& value) {
    [[maybe_unused]] const auto out = along_tile(result);
    if (store_part()) return;
    if constexpr (left) {
      WEFT_DETAIL_ON_SIDE(Backend::runs_on_cpu, backend_.store(out, value))
    } else {
      WEFT_DETAIL_ON_SIDE(Backend::runs_on_cpu, backend_.store(out, Swapped<Value>{value}))
    }
  }

  template <class Result, bool ResultLeft>
  WEFT_FORCE_INLINE void store(const Matrix<Result, ResultLeft>& result, T alpha, T beta) {
    [[maybe_unused]] Update<T, Result> update{alpha, beta, along_tile(result)};
    if constexpr (std::is_same_v<Result, T>) {  // one call then serves for a part too
      count_visit();
      if (keeps_part()) update = own_part();
    } else if (store_part()) {
      return;
    }
    WEFT_DETAIL_ON_SIDE(Backend::runs_on_cpu, backend_.store(update))
  }

 private:
  WEFT_FORCE_INLINE Interval row_span() const {
    return left ? backend_.place().rows : backend_.place().columns;
  }
  WEFT_FORCE_INLINE Interval column_span() const {
    return left ? backend_.place().columns : backend_.place().rows;
  }

  template <class Element, bool ResultLeft>
  WEFT_FORCE_INLINE static Matrix<Element, true> along_tile(const Matrix<Element, ResultLeft>& result) {
    return left ? result.template with_layout<true>() : result.transposed().template with_layout<true>();
  }

  template <class Result>
  WEFT_FORCE_INLINE auto checked_result(const Result& result) const {
    static_assert(on_host<Result> == on_host<Backend>,
                  "weft: a tile's result must be in memory that its execution space can touch");
    const auto out = matrix_of<typename Result::value_type>(result);
    if (checks && (out.rows != launch_.rows || out.columns != launch_.columns))
      fail_tile_result(label_of(result), out.rows, out.columns, launch_.rows, launch_.columns);
    return out;
  }

  template <class M>
  WEFT_FORCE_INLINE static const char* label_of(const M& operand) {
    return readable_label<typename M::memory_space>(ViewAccess::tracker(view_of(operand)));
  }

  WEFT_FORCE_INLINE bool keeps_part() const { return Launch::splits_k && launch_.partial != nullptr; }

  WEFT_FORCE_INLINE Update<T> own_part() const {
    const Index height = left ? launch_.rows : launch_.columns;
    const Index width = left ? launch_.columns : launch_.rows;
    return {
        T{1}, T{0}, {launch_.partial + backend_.place().batch * height * width, height, width, 1, height}};
  }

  WEFT_FORCE_INLINE void count_visit() {
    if (checks && Launch::splits_k && visited_) fail_second_visit();
    visited_ = true;
  }

  // Stores the sums if they are only a part, and says whether it did.
  WEFT_FORCE_INLINE bool store_part() {
    count_visit();
    if constexpr (Launch::splits_k) {
      if (keeps_part()) {
        WEFT_DETAIL_ON_SIDE(Backend::runs_on_cpu, backend_.store(own_part()))
      }
    }
    return keeps_part();
  }

  const Launch& launch_;
  Backend& backend_;
  bool visited_ = false;
};

template <class T>
inline constexpr bool is_tile = false;
template <class Launch, class Backend>
inline constexpr bool is_tile<Tile<Launch, Backend>> = true;

// One element, whose sum is complete.
template <class T, class Space>
struct FinishedTile : ElementTile<T, Space> {
  template <class A, class B>
  WEFT_FORCE_INLINE void add_product(const A& /*a*/, const B& /*b*/) {}
};

template <class Space, class Launch, class Body>
struct TileKernel {
  static constexpr bool is_library_kernel = LibraryKernel<std::remove_cvref_t<Body>>;
  static constexpr Index segment = wanted_segment<std::remove_cvref_t<Body>>;

  Body body;
  Launch launch;

  template <class Backend>
  WEFT_FORCE_INLINE void operator()(Backend& backend) const {
    run(launch, backend);
  }

  template <class Backend>
  WEFT_FORCE_INLINE void run(const Launch& own, Backend& backend) const {
    Tile<Launch, Backend> tile(own, backend);
    static_assert(std::is_invocable_v<const Body&, decltype(tile)&>,
                  "weft: a tile kernel must have a const call operator that takes any tile by reference");
    if constexpr (Backend::runs_on_cpu) {  // NOLINT(bugprone-branch-clone): they differ under nvcc
      WEFT_IF_HOST(body(tile);)
    } else {
      body(tile);
    }
  }

  // Split-K's second launch: the body gets each element's total.
  WEFT_FORCE_INLINE void operator()(Index element, Index /*part*/, typename Launch::value_type total) const {
    const Index height = Launch::left ? launch.rows : launch.columns;
    const Index i = element % height;
    const Index j = element / height;
    FinishedTile<typename Launch::value_type, Space> backend{{{{i, i + 1}, {j, j + 1}}, total}};
    run(Launch{launch.rows, launch.columns}, backend);
  }
};

// In the fixed order each segment is a part, so the bits are those of a sum that is not split.
template <class Space, class T, class Operand>
Index split_k_parts(const Tiles& tiles) {
  if (tiles.batches > 1) return 1;
  if constexpr (has_fixed_order<T>) {
    return tiles.rows * tiles.columns <= largest_split_result ? ceil_div(tiles.depth, product_segment) : 1;
  } else {
    return Kernels<Space>::template tile_parts<T, Operand>(tiles);
  }
}

template <class Space, class Launch, class Body>
[[gnu::noinline]] void launch_tiles(const Space& space, std::string_view label, Tiles tiles, Launch launch,
                                    const Body& body) {
  using T = typename Launch::value_type;
  TileKernel<Space, Launch, Body> kernel{borrow(body), launch};
  const auto run = [&] {
    Kernels<Space>::template tiles<T, typename Launch::operand_type>(space, label, tiles, kernel);
  };
  if constexpr (Launch::splits_k) {
    if (const Index parts = split_k_parts<Space, T, typename Launch::operand_type>(tiles); parts > 1) {
      tiles.batches = parts;
      tiles.depth = ceil_div(tiles.depth, parts);
      const PartialSums<Space, T> partial(space, launch.rows * launch.columns, parts);
      kernel.launch = {launch.rows, launch.columns, parts, partial.data()};
      run();
      return partial.add(space, label, kernel);
    }
  }
  run();
}

}  // namespace detail

/// The handle that a TilePolicy passes to its kernel. Its type depends on the back end and the tile's size.
/// It has `add_product(a, b)`, `for_each(f)`, `store(c, f)`, `store(c, alpha, beta)`, `rows()`, `columns()`
/// and `batch()`.
template <class T>
concept AnyTile = detail::is_tile<T>;

/// Calls `body(tile)` for each tile of the result, in any order and at the same time. weft chooses the tiles.
/// Many threads may run the body of one tile together, so it must make the same calls in each, and write
/// only from the functions that it passes to `for_each` and `store`.
template <class T, class... Properties, Functor Body>
[[gnu::always_inline]] inline void parallel_for(std::string_view label,
                                                const TilePolicy<T, Properties...>& policy,
                                                const Body& body) {
  using Policy = TilePolicy<T, Properties...>;
  using Space = typename Policy::execution_space;
  using Operand = typename Policy::operand_type;
  constexpr bool left = std::is_same_v<typename Policy::array_layout, LayoutLeft>;
  using Launch = detail::TileLaunch<T, Operand, left, (std::is_same_v<Properties, SplitK> || ...)>;
  const Space space = policy.space();
  const Index rows = policy.rows();
  const Index columns = policy.columns();
  if (rows * columns * policy.batches() == 0) return;
  if constexpr (!detail::LibraryKernel<Body>) {  // a routine records itself, with its views
    if (detail::is_recording())
      return detail::record_call(space, label,
                                 [=](std::string_view kept) { weft::parallel_for(kept, policy, body); });
  }
  const detail::ProfiledLaunch profiled(space, label);
  const detail::Tiles tiles{left ? rows : columns, left ? columns : rows, policy.depth(), policy.batches()};
  const detail::TileKernel<Space, Launch, const Body&> uncopied{body, {rows, columns}};
  if (!detail::Kernels<Space>::template one_tile<T, Operand>(space, label, tiles, uncopied))
    detail::launch_tiles(space, label, tiles, Launch{rows, columns}, body);
}

/// The same without a label.
template <class T, class... Properties, Functor Body>
void parallel_for(const TilePolicy<T, Properties...>& policy, const Body& body) {
  weft::parallel_for("parallel_for", policy, body);
}

}  // namespace WEFT_NAMESPACE
