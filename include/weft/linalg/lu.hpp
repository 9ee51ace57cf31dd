// The LU factorisation of a square matrix.
#pragma once

#include "weft/linalg/lu_panels.hpp"
#include "weft/linalg/square_solver.hpp"
#include "weft/small/arithmetic.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class Space, class T>
struct LuPivotShares {
  using R = Real<T>;

  Columns<const T> lu;
  PivotShare<R>* shares;

  WEFT_FUNCTION void operator()(const TeamMember<Space>& team) const {
    const Index j = team.league_rank();
    const R terms = 2 * static_cast<R>(j + 1);
    const R scale = largest_part(lu(j, j)) > 1 ? 1 / terms : 1;  // keeps the sums in range
    const R pivot = largest_part(lu(j, j)) * scale;
    Vec<R, 2> sums{};
    weft::parallel_reduce(
        TeamVectorRange(team, j),
        [&](Index k, Vec<R, 2>& own) {
          const R above = largest_part(lu(k, j)) * scale;
          own(0) += largest_part(lu(j, k)) * above;
          own(1) += above;
        },
        sums);
    weft::single(PerTeam(team), [&] {
      shares[j] = {PivotShare<R>::of(pivot, sums(0)), PivotShare<R>::of(pivot, sums(1) / std::sqrt(terms))};
    });
  }
};

template <class T>
void check_overflow(const char* operation, const Named& a, const T& pivot, Index column) {
  if (has_finite_parts(pivot)) return;
  throw_error(Message() << operation << ": the factors of " << a << " overflow in column " << column
                        << "; scale the matrix down");
}

}  // namespace detail

/// P A = L U for a square matrix, with partial pivoting. Copies share the factors. All work is in order on
/// the instance given.
template <blas::Scalar T, ExecutionSpace Space = DefaultExecutionSpace,
          detail::MemoryFor<Space> Memory = typename Space::memory_space>
class LU : public SquareSolver<LU<T, Space, Memory>, T, Space, Memory> {
  using Base = SquareSolver<LU, T, Space, Memory>;
  friend Base;

 public:
  /// Factors a copy of `a`, and waits. Throws Error, naming the column, if it is singular or not finite.
  template <detail::MatrixIn<T, Memory> A>
  LU(const Space& space, const A& a, const FactorOptions& options = {})
      : Base(space, "LU", detail::named("A", detail::view_of(a)), options) {
    const detail::ProfiledLaunch profiled(space, "lu");
    const auto given = detail::as_columns<const T>(a);
    // Rows that are contiguous are the fastest to interchange.
    this->factors_ = detail::new_factors<T, Memory>(
        space, "LU", given.rows, given.rows, given.rows <= detail::Kernels<Space>::widest_single_lu_panel);
    detail::copy_part(space, "lu", detail::as_columns<T>(this->factors_), given);
    detail::with_memory_order(detail::as_columns<T>(this->factors_),
                              [&](const auto& matrix) { factor(matrix); });
    if (const auto column = options.check ? failed_column() : std::nullopt) {
      detail::check_finite(space, "LU", this->named_a(), given);
      refuse(*column);
    }
  }

  template <detail::MatrixIn<T, Memory> A>
  explicit LU(const A& a, const FactorOptions& options = {}) : LU(Space{}, a, options) {}

  /// What `lu_in_place` calls.
  template <detail::MatrixIn<T, Memory> A>
  LU(detail::InPlace /*tag*/, const Space& space, const A& a, const FactorOptions& options)
      : Base(space, "lu_in_place", detail::named("A", a), options) {
    detail::check_writable("lu_in_place", detail::named("A", a));
    const detail::ProfiledLaunch profiled(space, "lu");
    this->factors_ = a;
    if (options.check) detail::check_finite(space, "lu_in_place", this->named_a(), this->stored());
    detail::with_own_layout<A>(detail::matrix_of<T>(a), [&](const auto& matrix) { factor(matrix); });
    if (const auto column = options.check ? failed_column() : std::nullopt) refuse(*column);
  }

  /// The same as `solve`, with Aᴴ in place of A.
  template <detail::ColumnsOf<T, Memory> B>
  auto solve_adjoint(const B& b) const {
    return this->solved("solve_adjoint", true, b);
  }

  /// The factors themselves, as LAPACK stores them: U, and below it L without its diagonal of ones.
  View<const T**, LayoutStride, Memory> factors() const { return this->factors_; }

  /// The interchanges: for each k in turn, row k was swapped with row `pivots()(k)`.
  View<const Index*, Memory> pivots() const { return pivots_; }

  /// New views of each factor, with its zeros and ones.
  /// @{
  auto l() const { return this->triangle("L", false, detail::Copied::unit_lower); }
  auto u() const { return this->triangle("U", true, detail::Copied::lower_only); }
  /// @}

  /// The first column whose pivot is zero to within rounding, or is not finite. It waits.
  std::optional<Index> failed_column() const {
    const auto both = this->stored();
    detail::SharedList<Space, detail::PivotShare<detail::Real<T>>> shares(this->space_, both.rows);
    weft::parallel_for("lu", TeamPolicy<Space>(this->space_, both.rows, AUTO),
                       detail::LuPivotShares<Space, T>{both, shares.in_kernels()});
    return detail::first_lost_pivot(this->space_, "lu", shares.fetch("lu"), both,
                                    detail::transposed_columns(both), true);
  }

 private:
  template <bool Left>
  void factor(const detail::Matrix<T, Left>& a) {
    pivots_ = View<Index*, Memory>(view_alloc("pivots", this->space_, WithoutInitializing), a.rows);
    detail::factor_lu(this->space_, a, pivots_.data());
  }

  std::vector<T> diagonal() const { return detail::diagonal_of(this->space_, "lu", this->stored()); }

  [[noreturn]] void refuse(Index column) const {
    detail::check_overflow("LU", this->named_a(), diagonal()[static_cast<std::size_t>(column)], column);
    detail::throw_error(detail::Message() << "LU: " << this->named_a() << " is singular: column " << column
                                          << " is zero or depends on the columns before it");
  }

  void apply_inverse(const char* label, bool adjoint, const detail::Columns<T>& b) const {
    detail::Columns<const T> both = this->stored();
    both.conjugated = adjoint;
    detail::solve_lu(this->space_, label, both, pivots_.data(), adjoint, b);
  }

  // With L U, whose norms are those of A.
  void apply_matrix(const char* label, bool adjoint, const detail::Columns<T>& x) const {
    detail::Columns<const T> both = adjoint ? detail::transposed_columns(this->stored()) : this->stored();
    both.conjugated = adjoint;
    detail::with_memory_order(both, [&](const auto& matrix) {
      detail::run_triangular<false, true>(this->space_, label, matrix, false, adjoint, T{1}, x);
      detail::run_triangular<false, true>(this->space_, label, matrix, true, !adjoint, T{1}, x);
    });
  }

  detail::Real<T> largest_pivot() const {
    detail::Real<T> most = 0;
    for (const T& pivot : diagonal()) most = std::max(most, weft::abs(pivot));
    return most;
  }

  detail::ScaledProduct<T> product_of_pivots() const {
    const detail::ProfiledLaunch profiled(this->space_, "det");
    std::vector<Index> swaps(pivots_.size());
    if (!swaps.empty())
      detail::copy_bytes(this->space_, swaps.data(), pivots_.data(), swaps.size() * sizeof(Index));
    detail::ScaledProduct<T> product;
    for (Index k = 0; const T& value : diagonal()) {  // which waits for the copy too
      product.multiply(swaps.data()[k] == k ? value : -value);
      ++k;
    }
    return product;
  }

  View<Index*, Memory> pivots_;
};

template <DenseMatrix A>
LU(const A&, FactorOptions = {})
    -> LU<detail::DenseElement<A>, detail::DenseSpace<A>, detail::DenseMemory<A>>;

template <ExecutionSpace Space, DenseMatrix A>
LU(const Space&, const A&, FactorOptions = {}) -> LU<detail::DenseElement<A>, Space, detail::DenseMemory<A>>;

namespace detail::qualified_only {

/// Overwrites `a` with its factors, and returns an LU that shares them. It needs room for a few panels only.
template <WritableDenseMatrix A, blas::SpaceFor<A> Space>
LU<DenseElement<A>, Space, DenseMemory<A>> lu_in_place(const Space& space, const A& a,
                                                       const FactorOptions& options = {}) {
  return {InPlace{}, space, a, options};
}

template <WritableDenseMatrix A>
auto lu_in_place(const A& a, const FactorOptions& options = {}) {
  return qualified_only::lu_in_place(DenseSpace<A>{}, a, options);
}

}  // namespace detail::qualified_only
}  // namespace WEFT_NAMESPACE
