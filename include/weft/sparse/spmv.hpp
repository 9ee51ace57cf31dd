// The product of a sparse matrix and a vector.
#pragma once

#include "weft/blas/scale_output.hpp"
#include "weft/sparse/csr.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// The operands, as the kernels of kernels/spmv.hpp see them.
template <class A, class X, class AnyUpdate = Update<typename A::value_type>>
struct SparseProduct {
  using T = typename A::value_type;

  const typename A::offset_type* offsets;
  const typename A::ordinal_type* columns;
  const T* values;
  X x;
  AnyUpdate update;

  WEFT_FORCE_INLINE Index rows() const { return update.out.rows; }
  WEFT_FORCE_INLINE Index start_of(Index row) const { return static_cast<Index>(offsets[row]); }
  WEFT_FORCE_INLINE T term(Index entry) const { return static_cast<T>(values[entry] * x(columns[entry])); }
  WEFT_FORCE_INLINE void finish(Index row, T sum) const { update(row, 0, sum); }
};

template <class A>
void check_spmv(const A& a, const Named& x, const Named& y) {
  Named matrix{"A", a.label().c_str(), {nullptr, 0, Geometry<2>{{a.rows(), a.columns()}, {}}}};
  check_extents("spmv", matrix, 1, x, 0);
  check_extents("spmv", matrix, 0, y, 0);
  check_writable("spmv", y);
  check_input("spmv", x, y);
  matrix.place = footprint(a.values());
  check_input("spmv", matrix, y);
}

// A graph keeps the `owners` of what the update points to.
template <class Space, class A, class X, class AnyUpdate, class... Owners>
void run_spmv(const Space& space, const A& a, const X& x, const AnyUpdate& update, const Owners&... owners) {
  if (a.rows() == 0) return;
  if (is_recording())
    return record_call(space, "spmv",
                       [=](std::string_view /*label*/) { run_spmv(space, a, x, update, owners...); });
  const ProfiledLaunch profiled(space, "spmv");
  if (is_known_to_be(update.alpha, typename A::value_type{0}))
    return scale_output(space, "spmv", update.beta, update.out);
  spmv_kernel_of(a).launch(space, a.entries(),
                           SparseProduct<A, X, AnyUpdate>{a.row_offsets().data(), a.column_indices().data(),
                                                          a.values().data(), x, update});
}

template <class A>
inline constexpr bool is_csr = false;
template <class T, class Space, class Ordinal, class Offset>
inline constexpr bool is_csr<CsrMatrix<T, Space, Ordinal, Offset>> = true;

template <class A, class Y>
concept CsrFor = is_csr<A> && std::is_same_v<typename A::value_type, typename Y::value_type> &&
                 std::is_same_v<typename A::memory_space, typename Y::memory_space>;

namespace qualified_only {

/// y = alpha A x + beta y, in order on `space`. y is not read if beta is 0, nor A and x if alpha is. Throws
/// Error if the extents do not match or y overlaps x or A's values.
template <blas::Output<1> Y, CsrFor<Y> A, blas::InputLike<Y> X, blas::SpaceFor<Y> Space>
void spmv(const Space& space, ScalarFor<Y> alpha, const A& a, const X& x, ScalarFor<Y> beta, const Y& y) {
  using T = typename Y::value_type;
  check_spmv(a, named("x", x), named("y", y));
  run_spmv(space, a, x, Update<T>{alpha, beta, matrix_of<T>(y)}, y);
}

template <blas::Output<1> Y, CsrFor<Y> A, blas::InputLike<Y> X>
void spmv(ScalarFor<Y> alpha, const A& a, const X& x, ScalarFor<Y> beta, const Y& y) {
  qualified_only::spmv(typename Y::execution_space{}, alpha, a, x, beta, y);
}

/// The same with alpha, beta or both in a rank-0 view, which is read in order on `space`.
template <blas::Output<1> Y, CsrFor<Y> A, blas::InputLike<Y> X, blas::SpaceFor<Y> Space, class Alpha,
          class Beta>
  requires blas::ScalarViewsFor<Alpha, Beta, Y>
void spmv(const Space& space, const Alpha& alpha, const A& a, const X& x, const Beta& beta, const Y& y) {
  check_spmv(a, named("x", x), named("y", y));
  run_spmv(space, a, x, checked_update("spmv", alpha, beta, y), alpha, beta, y);
}

template <blas::Output<1> Y, CsrFor<Y> A, blas::InputLike<Y> X, class Alpha, class Beta>
  requires blas::ScalarViewsFor<Alpha, Beta, Y>
void spmv(const Alpha& alpha, const A& a, const X& x, const Beta& beta, const Y& y) {
  qualified_only::spmv(typename Y::execution_space{}, alpha, a, x, beta, y);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
