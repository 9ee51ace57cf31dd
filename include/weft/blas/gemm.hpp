// The product of two matrices.
#pragma once

#include "weft/blas/update.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// Each batch takes one part of the depth, and has its own result. There is one, unless the result is small.
template <class T, bool ALeft, bool BLeft>
struct Gemm {
  Matrix<const T, ALeft> a;
  Matrix<const T, BLeft> b;
  Update<T> update;
  Index parts = 1;

  template <AnyTile Tile>
  WEFT_FORCE_INLINE void operator()(Tile& tile) const {
    const Interval depth = piece_of(a.columns, depth_part_unit, tile.batch(), parts);
    tile.add_product(a.columns_in(depth), b.rows_in(depth));

    Update<T> own = update;
    own.out.data += tile.batch() * a.rows * b.columns;
    tile.store(own.out, [own](Index i, Index j, T sum) { return own.value(i, j, sum); });
  }
};

template <class Space, class T, bool ALeft, bool BLeft>
void run_gemm(const Space& space, const Matrix<const T, ALeft>& a, const Matrix<const T, BLeft>& b,
              const Update<T>& update) {
  if (a.rows == 0 || b.columns == 0) return;
  if (a.columns == 0 || update.alpha == T{0}) return scale_output(space, "gemm", update);
  const TilePolicy<T, Space, LayoutLeft> policy(space, a.rows, b.columns, a.columns);
  const Index parts = tile_depth_parts(space, Tiles{a.rows, b.columns, a.columns});
  if (parts == 1) return weft::parallel_for("gemm", policy, Gemm<T, ALeft, BLeft>{a, b, update});
  update_from_parts(space, "gemm", update, parts, [&](const Matrix<T, true>& partial) {
    const Update<T> first_part{T{1}, T{0}, {partial.data, a.rows, b.columns, 1, a.rows}};
    weft::parallel_for("gemm", policy.with_batches(parts), Gemm<T, ALeft, BLeft>{a, b, first_part, parts});
  });
}

inline void check_gemm(const Named& a, const Named& b, const Named& c) {
  check_extents("gemm", a, 1, b, 0);
  check_extents("gemm", a, 0, c, 0);
  check_extents("gemm", b, 1, c, 1);
  check_writable("gemm", c);
  check_input("gemm", a, c);
  check_input("gemm", b, c);
}

}  // namespace detail

namespace blas {

/// C = alpha A B + beta C, in order on `space`. C is not read if beta is 0, nor A and B if alpha is. Throws
/// Error if the extents do not match or C overlaps A or B.
template <Output<2> C, MatrixFor<C> A, MatrixFor<C> B, SpaceFor<C> Space>
void gemm(const Space& space, typename C::value_type alpha, const A& a, const B& b,
          typename C::value_type beta, const C& c) {
  using T = typename C::value_type;
  detail::check_gemm(detail::named("A", detail::view_of(a)), detail::named("B", detail::view_of(b)),
                     detail::named("C", c));
  const detail::ProfiledLaunch profiled(space, "gemm");
  detail::along_grain<A>(detail::matrix_of<const T>(a), [&](const auto& left) {
    detail::along_grain<B>(detail::matrix_of<const T>(b), [&](const auto& right) {
      detail::along_grain<C>(detail::matrix_of<T>(c), [&]<bool Left>(const detail::Matrix<T, Left>& out) {
        if constexpr (Left) {
          detail::run_gemm(space, left, right, detail::Update<T>{alpha, beta, out});
        } else {  // Cᵀ = Bᵀ Aᵀ
          detail::run_gemm(space, right.transposed(), left.transposed(),
                           detail::Update<T>{alpha, beta, out.transposed()});
        }
      });
    });
  });
}

/// The same on the default instance of C's execution space.
template <Output<2> C, MatrixFor<C> A, MatrixFor<C> B>
void gemm(typename C::value_type alpha, const A& a, const B& b, typename C::value_type beta, const C& c) {
  blas::gemm(typename C::execution_space{}, alpha, a, b, beta, c);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
