// The transpose of a sparse matrix as a view of that matrix's values, and its product with a vector.
#pragma once

#include "weft/sparse/operations.hpp"
#include "weft/sparse/spmv.hpp"

namespace WEFT_NAMESPACE {

/// What `transpose_view` and `adjoint_view` return. It has a pattern of its own, but reads the values of the
/// matrix A, so it follows their changes. Like a view, it is a handle.
template <AnyCsrMatrix A>
class CsrTranspose;

namespace detail::sparse {

struct CountFromZero {
  Index* numbers;

  WEFT_FORCE_INLINE void operator()(Index i) const { numbers[i] = i; }
};

// As SparseProduct. The kernels take `values` for the array that they stream through.
template <class Value, class Ordinal, class X>
struct TransposedProduct {
  using T = Value;

  const Index* offsets;
  const Ordinal* columns;
  const Index* values;  // their places among the originals
  const T* originals;
  bool conjugates;
  X x;
  Update<T> update;

  WEFT_FORCE_INLINE Index rows() const { return update.out.rows; }
  WEFT_FORCE_INLINE Index start_of(Index row) const { return offsets[row]; }
  WEFT_FORCE_INLINE T term(Index entry) const {
    const T value = originals[values[entry]];
    return static_cast<T>((conjugates ? conjugate_of(value) : value) * x(columns[entry]));
  }
  WEFT_FORCE_INLINE void finish(Index row, T sum) const { update(row, 0, sum); }
};

struct TransposeAccess {
  template <class Space, class A>
  static CsrTranspose<A> make(const Space& space, const A& a, bool conjugates) {
    using Memory = typename A::memory_space;
    refuse_recording("transpose the CsrMatrix", a.label());
    const auto places = unwritten<Index, Memory>(a.label(), a.entries());
    launch_loop(space, "transpose", a.entries(), CountFromZero{places.data()}, least_parallel_elements);
    const CsrRows<Index, typename A::ordinal_type, typename A::offset_type> numbered{
        {a.row_offsets().data(), a.rows(), a.entries()},
        a.columns(),
        a.column_indices().data(),
        places.data()};
    CsrTranspose<A> view;
    view.matrix_ = a;
    view.conjugates_ = conjugates;
    view.places_ = CsrAccess::adopt<decltype(view.places_)>(
        space, a.label(), transposed<Memory>(space, a.label(), numbered, false));
    return view;
  }

  template <class Space, class A, class X, class T, class Y>
  static void multiply(const Space& space, const CsrTranspose<A>& a, const X& x, const Update<T>& update,
                       [[maybe_unused]] const Y& y) {
    if (a.rows() == 0) return;
    if (is_recording())
      return record_call(space, "spmv",
                         [=](std::string_view /*label*/) { multiply(space, a, x, update, y); });
    const ProfiledLaunch profiled(space, "spmv");
    if (update.alpha == T{0}) return scale_output(space, "spmv", update.beta, update.out);
    const auto places = rows_of(a.places_);
    CsrAccess::spmv(a.places_).launch(
        space, places.entries,
        TransposedProduct<T, typename A::ordinal_type, X>{places.offsets, places.indices, places.values,
                                                          a.values().data(), a.conjugates_, x, update});
  }
};

}  // namespace detail::sparse

template <AnyCsrMatrix A>
class CsrTranspose {
 public:
  /// The transpose's shape.
  /// @{
  Index rows() const { return matrix_.columns(); }
  Index columns() const { return matrix_.rows(); }
  /// @}

  /// Those of the matrix.
  /// @{
  const std::string& label() const { return matrix_.label(); }
  const auto& values() const { return matrix_.values(); }
  /// @}

 private:
  friend detail::sparse::TransposeAccess;

  A matrix_;
  CsrMatrix<Index, typename A::memory_space, typename A::ordinal_type> places_;
  bool conjugates_ = false;
};

namespace detail::qualified_only {

/// The transpose, for `spmv`, as a view of the matrix's values. Making it costs as much as `transpose`.
template <AnyCsrMatrix A, sparse::SpaceOfMatrix<A> Space>
CsrTranspose<A> transpose_view(const Space& space, const A& a) {
  return sparse::TransposeAccess::make(space, a, false);
}

template <AnyCsrMatrix A>
CsrTranspose<A> transpose_view(const A& a) {
  return sparse::TransposeAccess::make(typename A::execution_space{}, a, false);
}

/// The same for the conjugate of the transpose.
template <AnyCsrMatrix A, sparse::SpaceOfMatrix<A> Space>
CsrTranspose<A> adjoint_view(const Space& space, const A& a) {
  return sparse::TransposeAccess::make(space, a, true);
}

template <AnyCsrMatrix A>
CsrTranspose<A> adjoint_view(const A& a) {
  return sparse::TransposeAccess::make(typename A::execution_space{}, a, true);
}

/// The product of such a view and a vector.
template <blas::Output<1> Y, CsrFor<Y> A, blas::InputLike<Y> X, blas::SpaceFor<Y> Space>
void spmv(const Space& space, ScalarFor<Y> alpha, const CsrTranspose<A>& a, const X& x, ScalarFor<Y> beta,
          const Y& y) {
  using T = typename Y::value_type;
  check_spmv(a, named("x", x), named("y", y));
  sparse::TransposeAccess::multiply(space, a, x, Update<T>{alpha, beta, matrix_of<T>(y)}, y);
}

template <blas::Output<1> Y, CsrFor<Y> A, blas::InputLike<Y> X>
void spmv(ScalarFor<Y> alpha, const CsrTranspose<A>& a, const X& x, ScalarFor<Y> beta, const Y& y) {
  qualified_only::spmv(typename Y::execution_space{}, alpha, a, x, beta, y);
}

}  // namespace detail::qualified_only
}  // namespace WEFT_NAMESPACE
