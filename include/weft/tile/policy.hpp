// TilePolicy, and parallel_for over it.
#pragma once

#include "weft/parallel/for.hpp"
#include "weft/tile/cuda/backend.hpp"
#include "weft/tile/host/checked.hpp"
#include "weft/tile/host/rows.hpp"
#include "weft/tile/tile.hpp"

namespace WEFT_NAMESPACE {

/// The tiles of a rows × columns result whose sums have the type T. The optional template arguments are an
/// execution space, and LayoutLeft or LayoutRight: that of the result, by default the space's own. The layout
/// and `depth`, the number of terms in a sum, are hints for speed.
template <TileScalar T, class... Properties>
class TilePolicy {
  template <class P>
  static constexpr bool is_order = std::is_same_v<P, LayoutLeft> || std::is_same_v<P, LayoutRight>;
  static_assert(((ExecutionSpace<Properties> || is_order<Properties>) && ...) &&
                    (0 + ... + int{ExecutionSpace<Properties>}) <= 1 &&
                    (0 + ... + int{is_order<Properties>}) <= 1,
                "weft: a TilePolicy takes at most one execution space, and LayoutLeft or LayoutRight");

 public:
  using value_type = T;
  using execution_space =
      typename detail::FirstMatch<DefaultExecutionSpace,
                                  detail::Candidate<ExecutionSpace<Properties>, Properties>...>::type;
  using array_layout =
      typename detail::FirstMatch<typename execution_space::array_layout,
                                  detail::Candidate<is_order<Properties>, Properties>...>::type;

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

  const execution_space& space() const { return space_; }
  Index rows() const { return tiles_.rows; }
  Index columns() const { return tiles_.columns; }
  Index depth() const { return tiles_.depth; }
  Index batches() const { return tiles_.batches; }

 private:
  void check() const {
    const bool negative = rows() < 0 || columns() < 0 || depth() < 0 || batches() < 0;
    Index count = 0;
    if (negative || __builtin_mul_overflow(rows(), columns(), &count) ||
        __builtin_mul_overflow(count, batches(), &count)) {
      detail::throw_error(detail::Message()
                          << "TilePolicy: " << batches() << " of " << rows() << "×" << columns()
                          << " at depth " << depth()
                          << (negative ? " has a negative size" : " has more than 2^63 elements"));
    }
  }

  execution_space space_;
  detail::Tiles tiles_;
};

namespace detail {

template <class T, bool Left, class Body>
struct TileBody {
  Body body;
  Index rows;
  Index columns;

  template <class Backend>
  WEFT_FORCE_INLINE void operator()(Backend& backend) const {
    Tile<T, Left, Backend> tile(backend, rows, columns);
    static_assert(std::is_invocable_v<const Body&, decltype(tile)&>,
                  "weft: a tile kernel must have a const call operator that takes any tile by reference");
    if constexpr (Backend::on_host) {  // NOLINT(bugprone-branch-clone): they differ under nvcc
      WEFT_IF_HOST(body(tile);)
    } else {
      body(tile);
    }
  }
};

}  // namespace detail

/// Calls `body(tile)` for each tile of the result, in any order and at the same time. weft chooses the tiles.
/// Many threads may run the body of one tile together, so it must make the same calls in each, and write
/// only from the functions that it passes to `for_each` and `store`.
template <class T, class... Properties, Functor Body>
void parallel_for(std::string_view label, const TilePolicy<T, Properties...>& policy, const Body& body) {
  constexpr bool left = std::is_same_v<typename TilePolicy<T, Properties...>::array_layout, LayoutLeft>;
  const Index rows = policy.rows();
  const Index columns = policy.columns();
  if (rows * columns * policy.batches() == 0) return;
  const detail::Tiles tiles{left ? rows : columns, left ? columns : rows, policy.depth(), policy.batches()};
  const detail::ProfiledLaunch profiled(policy.space(), label);
  detail::launch_tiles<T>(policy.space(), label, tiles, detail::TileBody<T, left, Body>{body, rows, columns});
}

/// The same without a label.
template <class T, class... Properties, Functor Body>
void parallel_for(const TilePolicy<T, Properties...>& policy, const Body& body) {
  weft::parallel_for("parallel_for", policy, body);
}

}  // namespace WEFT_NAMESPACE
