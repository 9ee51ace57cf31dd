// Cholesky's factorisation of a Hermitian, positive definite matrix.
#pragma once

#include "weft/linalg/cholesky_panels.hpp"
#include "weft/linalg/square_solver.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class T>
struct CholeskyPivotShares {
  Columns<const T> l;
  const Real<T>* diagonal;
  PivotShare<Real<T>>* shares;

  WEFT_FUNCTION void operator()(Index j) const {
    const Real<T> root = weft::real(l(j, j));
    shares[j] = {PivotShare<Real<T>>::of(root * root, diagonal[j]), 1};
  }
};

}  // namespace detail

/// A = L Lᴴ for a symmetric or Hermitian matrix that is positive definite. Only the lower triangle is read.
/// Copies share the factor. All work is in order on the instance given.
template <blas::Scalar T, ExecutionSpace Space = DefaultExecutionSpace,
          detail::MemoryFor<Space> Memory = typename Space::memory_space>
class Cholesky : public SquareSolver<Cholesky<T, Space, Memory>, T, Space, Memory> {
  using Base = SquareSolver<Cholesky, T, Space, Memory>;
  using Diagonal = View<detail::Real<T>*, typename Space::memory_space>;
  friend Base;

 public:
  /// Factors a copy of `a`, and waits. Throws Error, naming the column, if it is not positive definite or not
  /// finite.
  template <detail::MatrixIn<T, Memory> A>
  Cholesky(const Space& space, const A& a, const FactorOptions& options = {})
      : Base(space, "Cholesky", detail::named("A", detail::view_of(a)), options) {
    const detail::ProfiledLaunch profiled(space, "cholesky");
    const auto given = detail::as_columns<const T>(a);
    this->factors_ = detail::new_factors<T, Memory>(space, "L", given.rows, given.rows, true);
    detail::copy_part(space, "cholesky", detail::as_columns<T>(this->factors_), given, detail::Copied::lower);
    factor();
    if (const auto column = options.check ? failed_column() : std::nullopt) {
      detail::check_finite(space, "Cholesky", this->named_a(), given, true);
      refuse(*column);
    }
  }

  template <detail::MatrixIn<T, Memory> A>
  explicit Cholesky(const A& a, const FactorOptions& options = {}) : Cholesky(Space{}, a, options) {}

  /// What `cholesky_in_place` calls.
  template <detail::MatrixIn<T, Memory> A>
  Cholesky(detail::InPlace /*tag*/, const Space& space, const A& a, const FactorOptions& options)
      : Base(space, "cholesky_in_place", detail::named("A", a), options) {
    detail::check_writable("cholesky_in_place", detail::named("A", a));
    const detail::ProfiledLaunch profiled(space, "cholesky");
    this->factors_ = a;
    if (options.check)
      detail::check_finite(space, "cholesky_in_place", this->named_a(), this->stored(), true);
    factor();
    if (const auto column = options.check ? failed_column() : std::nullopt) refuse(*column);
  }

  /// A new view of L, with zeros above its diagonal.
  auto l() const { return this->triangle("L", false, detail::Copied::lower_only); }

  /// The first column whose pivot is negative, zero to within rounding, or not finite. It waits.
  std::optional<Index> failed_column() const {
    const auto factor = this->stored();
    detail::SharedList<Space, detail::PivotShare<detail::Real<T>>> shares(this->space_, factor.rows);
    detail::launch_range(this->space_, "cholesky",
                         detail::Range{0, factor.rows, detail::least_parallel_elements},
                         detail::CholeskyPivotShares<T>{factor, diagonal_.data(), shares.in_kernels()});
    return detail::first_lost_pivot(this->space_, "cholesky", shares.fetch("cholesky"), factor, factor,
                                    false);
  }

 private:
  void factor() {
    diagonal_ = Diagonal(view_alloc("diagonal", this->space_, WithoutInitializing), this->size());
    detail::launch_range(this->space_, "cholesky",
                         detail::Range{0, this->size(), detail::least_parallel_elements},
                         detail::KeepDiagonal<T>{detail::as_columns<T>(this->factors_), diagonal_.data()});
    detail::factor_cholesky(this->space_, detail::as_columns<T>(this->factors_));
  }

  [[noreturn]] void refuse(Index column) const {
    detail::throw_error(detail::Message() << "Cholesky: " << this->named_a()
                                          << " is not positive definite: the pivot of column " << column
                                          << " is negative, or zero to within rounding");
  }

  void apply_inverse(const char* label, bool /*adjoint*/, const detail::Columns<T>& b) const {
    detail::solve_cholesky(this->space_, label, this->stored(), b);
  }

  void apply_matrix(const char* label, bool /*adjoint*/, const detail::Columns<T>& x) const {
    detail::with_memory_order(this->stored(), [&](const auto& lower) {
      detail::run_triangular<false, true>(this->space_, label, lower.adjoint(), false, false, T{1}, x);
      detail::run_triangular<false, true>(this->space_, label, lower, true, false, T{1}, x);
    });
  }

  detail::Real<T> largest_pivot() const {
    detail::Real<T> most = 0;
    for (const T& root : detail::diagonal_of(this->space_, "rcond", this->stored()))
      most = std::max(most, weft::real(root));
    return most * most;
  }

  detail::ScaledProduct<T> product_of_pivots() const {
    const detail::ProfiledLaunch profiled(this->space_, "det");
    detail::ScaledProduct<T> product;
    for (const T& root : detail::diagonal_of(this->space_, "det", this->stored())) {
      product.multiply(root);
      product.multiply(root);
    }
    return product;
  }

  Diagonal diagonal_;  // A's own
};

template <DenseMatrix A>
Cholesky(const A&, FactorOptions = {})
    -> Cholesky<detail::DenseElement<A>, detail::DenseSpace<A>, detail::DenseMemory<A>>;

template <ExecutionSpace Space, DenseMatrix A>
Cholesky(const Space&, const A&, FactorOptions = {})
    -> Cholesky<detail::DenseElement<A>, Space, detail::DenseMemory<A>>;

namespace detail::qualified_only {

/// Overwrites the lower triangle of `a` with L, and returns a Cholesky that shares it.
template <WritableDenseMatrix A, blas::SpaceFor<A> Space>
Cholesky<DenseElement<A>, Space, DenseMemory<A>> cholesky_in_place(const Space& space, const A& a,
                                                                   const FactorOptions& options = {}) {
  return {InPlace{}, space, a, options};
}

template <WritableDenseMatrix A>
auto cholesky_in_place(const A& a, const FactorOptions& options = {}) {
  return qualified_only::cholesky_in_place(DenseSpace<A>{}, a, options);
}

}  // namespace detail::qualified_only
}  // namespace WEFT_NAMESPACE
