// The product of two matrices.
#pragma once

#include "weft/blas/split_k.hpp"
#include "weft/blas/update.hpp"
#include "weft/tile/host/in_place.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// Each batch has its own result: that of a product of its own, or of one part of a small product's depth.
template <class T, bool ALeft, bool BLeft>
struct Gemm {
  Matrix<const T, ALeft> a;
  Matrix<const T, BLeft> b;
  Update<T> update;
  Batches batches;
  Index parts = 1;

  template <AnyTile Tile>
  WEFT_FORCE_INLINE void operator()(Tile& tile) const {
    const Interval depth = aligned_share_of(a.columns, split_k_unit, tile.batch(), parts);
    tile.add_product(a.moved_by(tile.batch() * batches.a_step).columns_in(depth),
                     b.moved_by(tile.batch() * batches.b_step).rows_in(depth));

    Update<T> own = update;
    own.out.data += tile.batch() * batches.out_step;
    tile.store(own.out, [own](Index i, Index j, T sum) { return own.value(i, j, sum); });
  }
};

template <class Space, class T, bool ALeft, bool BLeft>
void run_gemm(const Space& space, const char* label, const Matrix<const T, ALeft>& a,
              const Matrix<const T, BLeft>& b, const Update<T>& update, const Batches& batches) {
  using Kernel = Gemm<T, ALeft, BLeft>;
  if (a.rows == 0 || b.columns == 0) return;
  if (a.columns == 0 || update.alpha == T{0}) return scale_output(space, label, update, batches);
  const SmallProducts<T> whole{
      update.alpha, a.template with_layout<true>(), b.template with_layout<true>(), update.beta, update.out,
      batches};
  if (multiply_directly(space, whole)) return;
  const TilePolicy<T, Space, LayoutLeft> policy(space, a.rows, b.columns, a.columns);
  const Index parts = batches.count > 1 ? 1 : gemm_split_k(space, Tiles{a.rows, b.columns, a.columns});
  if (parts == 1)
    return weft::parallel_for(label, policy.with_batches(batches.count), Kernel{a, b, update, batches});
  update_from_parts(space, label, update, parts, [&](const Matrix<T, true>& partial) {
    const Update<T> first_part{T{1}, T{0}, {partial.data, a.rows, b.columns, 1, a.rows}};
    weft::parallel_for(label, policy.with_batches(parts),
                       Kernel{a, b, first_part, {parts, 0, 0, partial.rows}, parts});
  });
}

// out = alpha a b + beta out. A CPU's tiles look at the strides, so one kernel serves all layouts there.
template <class Space, class T, bool ALeft, bool BLeft, bool Left>
void multiply_matrices(const Space& space, const char* label, T alpha, const Matrix<const T, ALeft>& a,
                       const Matrix<const T, BLeft>& b, T beta, const Matrix<T, Left>& out,
                       const Batches& batches = {}) {
  if constexpr (Left) {
    run_gemm(space, label, a.template with_layout<(ALeft || on_host<Space>)>(),
             b.template with_layout<(BLeft || on_host<Space>)>(), Update<T>{alpha, beta, out}, batches);
  } else {  // Cᵀ = Bᵀ Aᵀ
    multiply_matrices(space, label, alpha, b.transposed(), a.transposed(), beta, out.transposed(),
                      batches.transposed());
  }
}

// The same for the matrices of operands of the types A, B and C.
template <class A, class B, class C, class Space, class T, bool ALeft, bool BLeft, bool Left>
void multiply_in_own_layouts(const Space& space, const char* label, T alpha, const Matrix<const T, ALeft>& a,
                             const Matrix<const T, BLeft>& b, T beta, const Matrix<T, Left>& c,
                             const Batches& batches = {}) {
  with_own_layout<A>(a, [&](const auto& left) {
    with_own_layout<B>(b, [&](const auto& right) {
      with_own_layout<C>(c, [&](const auto& out) {
        multiply_matrices(space, label, alpha, left, right, beta, out, batches);
      });
    });
  });
}

// A quick test that the usual operands pass. Only the others need the exact checks, which cost as much as an
// 8×8 product.
template <class A, class B, class C>
bool passes_quick_check(const A& a, const B& b, const C& c) {
  return a.columns == b.rows && a.rows == c.rows && b.columns == c.columns && plainly_writable(c) &&
         plainly_apart(a, c) && plainly_apart(b, c);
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
void gemm(const Space& space, detail::ScalarFor<C> alpha, const A& a, const B& b, detail::ScalarFor<C> beta,
          const C& c) {
  using T = typename C::value_type;
  const auto left = detail::matrix_of<const T>(a);
  const auto right = detail::matrix_of<const T>(b);
  const auto out = detail::matrix_of<T>(c);
  if (!detail::passes_quick_check(left, right, out)) {
    detail::check_gemm(detail::named("A", detail::view_of(a)), detail::named("B", detail::view_of(b)),
                       detail::named("C", c));
  }
  const detail::ProfiledLaunch profiled(space, "gemm");
  detail::multiply_in_own_layouts<A, B, C>(space, "gemm", T{alpha}, left, right, T{beta}, out);
}

/// The same on the default instance of C's execution space.
template <Output<2> C, MatrixFor<C> A, MatrixFor<C> B>
void gemm(detail::ScalarFor<C> alpha, const A& a, const B& b, detail::ScalarFor<C> beta, const C& c) {
  blas::gemm(typename C::execution_space{}, alpha, a, b, beta, c);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
