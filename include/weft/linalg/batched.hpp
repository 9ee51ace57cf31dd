// Many linear systems of one shape, on views whose first index is the batch.
#pragma once

#include "weft/linalg/batched_arguments.hpp"

namespace WEFT_NAMESPACE::detail {

inline NotGiven status_or_none() { return {}; }

template <class Status>
Status status_or_none(const Status& status) {
  return status;
}

// Factors a copy, which is interleaved if the matrices are.
template <class Space, class A, class B>
void solve_copied_batch(const Space& space, const char* operation, const A& a, const B& b,
                        const MatrixBatch<int>& status) {
  using T = typename B::value_type;
  const auto count = static_cast<Index>(a.extent(0));
  const auto n = static_cast<Index>(a.extent(1));
  const Workspace factors(space, a.size() * sizeof(T));
  const Workspace exchanges(space, static_cast<std::size_t>(count * n) * sizeof(int));
  const bool interleaved = batch_of<const T>(a).interleaved();
  const Index step = interleaved ? count : 1;
  const View<T***, LayoutStride, typename A::memory_space> copy(
      factors.template as<T>(),
      interleaved ? LayoutStride(count, 1, n, count, n, count * n) : LayoutStride(count, n * n, n, n, n, 1));
  const MatrixBatch<int> pivots{{exchanges.template as<int>(), n, 1, step, 0}, interleaved ? 1 : n};
  weft::deep_copy(space, copy, a);
  Kernels<Space>::factor_batch(space, operation,
                               BatchFactors<T, BatchMethod::lu>{count, batch_of<T>(copy), pivots, status});
  if (b.size() == 0) return;
  Kernels<Space>::solve_batch(
      space, operation,
      BatchSolves<T, BatchMethod::lu>{count, batch_of<const T>(copy), pivots.readonly(), batch_of<T>(b)});
}

namespace qualified_only {

/// Overwrites each matrix a(k) with its LU factors, by partial pivoting. Step i exchanged row i with row
/// pivots(k, i). An optional last argument gets each matrix's status: 0, or the first column, counted from 1,
/// whose pivot is zero to within rounding, or minus that column if its pivot is not finite. Without it, the
/// call waits, and throws Error for the first such matrix.
template <WritableBatch A, WritablePivots<A> Pivots, blas::SpaceFor<A> Space, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void lu_batched(const Space& space, const A& a, const Pivots& pivots, const Status&... status) {
  factor_batch<BatchMethod::lu>(space, "lu_batched", a, pivots, status_or_none(status...));
}

template <WritableBatch A, WritablePivots<A> Pivots, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void lu_batched(const A& a, const Pivots& pivots, const Status&... status) {
  qualified_only::lu_batched(typename A::execution_space{}, a, pivots, status...);
}

/// Overwrites each b(k), a vector or a matrix of them, with the solution from the results of `lu_batched`.
template <BatchOfMatrices A, BatchPivots<A> Pivots, BatchSides<A> B, blas::SpaceFor<A> Space>
void lu_solve_batched(const Space& space, const A& factors, const Pivots& pivots, const B& b) {
  solve_factored_batch<BatchMethod::lu>(space, "lu_solve_batched", factors, pivots, b);
}

template <BatchOfMatrices A, BatchPivots<A> Pivots, BatchSides<A> B>
void lu_solve_batched(const A& factors, const Pivots& pivots, const B& b) {
  qualified_only::lu_solve_batched(typename A::execution_space{}, factors, pivots, b);
}

/// `lu_batched` and `lu_solve_batched` in one call, which leaves `a` alone.
template <BatchOfMatrices A, BatchSides<A> B, blas::SpaceFor<A> Space, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void solve_batched(const Space& space, const A& a, const B& b, const Status&... status) {
  const char* const name = "solve_batched";
  BatchArguments(name, named("A", a), false, 0)
      .with("b", b, true)
      .with("status", status_or_none(status...), true);
  run_with_status(space, name, BatchMethod::lu, a, status_or_none(status...),
                  [=](const MatrixBatch<int>& statuses) { solve_copied_batch(space, name, a, b, statuses); });
}

template <BatchOfMatrices A, BatchSides<A> B, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void solve_batched(const A& a, const B& b, const Status&... status) {
  qualified_only::solve_batched(typename A::execution_space{}, a, b, status...);
}

/// Overwrites the lower triangle of each a(k) with the L of A = L Lᴴ. The rest is neither read nor written.
/// The status is as for `lu_batched`, with a positive one for a matrix that is not positive definite.
template <WritableBatch A, blas::SpaceFor<A> Space, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void cholesky_batched(const Space& space, const A& a, const Status&... status) {
  factor_batch<BatchMethod::cholesky>(space, "cholesky_batched", a, NotGiven{}, status_or_none(status...));
}

template <WritableBatch A, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void cholesky_batched(const A& a, const Status&... status) {
  qualified_only::cholesky_batched(typename A::execution_space{}, a, status...);
}

/// Overwrites each b(k) with the solution from the results of `cholesky_batched`.
template <BatchOfMatrices A, BatchSides<A> B, blas::SpaceFor<A> Space>
void cholesky_solve_batched(const Space& space, const A& factors, const B& b) {
  solve_factored_batch<BatchMethod::cholesky>(space, "cholesky_solve_batched", factors, NotGiven{}, b);
}

template <BatchOfMatrices A, BatchSides<A> B>
void cholesky_solve_batched(const A& factors, const B& b) {
  qualified_only::cholesky_solve_batched(typename A::execution_space{}, factors, b);
}

/// `solve_batched` for tridiagonal matrices, with partial pivoting. `a` is count × n × 3, and a(k, i, 0),
/// a(k, i, 1) and a(k, i, 2) are the elements of row i before, on and after the diagonal.
template <BatchOfMatrices A, BatchSides<A> B, blas::SpaceFor<A> Space, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void tridiagonal_solve_batched(const Space& space, const A& a, const B& b, const Status&... status) {
  using T = typename B::value_type;
  const char* const name = "tridiagonal_solve_batched";
  BatchArguments(name, named("A", a), false, 3)
      .with("b", b, true)
      .with("status", status_or_none(status...), true);
  run_with_status(space, name, BatchMethod::tridiagonal, a, status_or_none(status...),
                  [=](const MatrixBatch<int>& statuses) {
                    Kernels<Space>::tridiagonal_batch(
                        space, name,
                        TridiagonalSystems<T>{static_cast<Index>(a.extent(0)), batch_of<const T>(a),
                                              batch_of<T>(b), statuses});
                  });
}

template <BatchOfMatrices A, BatchSides<A> B, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void tridiagonal_solve_batched(const A& a, const B& b, const Status&... status) {
  qualified_only::tridiagonal_solve_batched(typename A::execution_space{}, a, b, status...);
}

/// `lu_batched` for tridiagonal matrices. `a` is count × n × 4: each row as `tridiagonal_solve_batched` takes
/// it, and room for one more element, which the exchanges fill.
template <WritableBatch A, WritablePivots<A> Pivots, blas::SpaceFor<A> Space, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void tridiagonal_lu_batched(const Space& space, const A& a, const Pivots& pivots, const Status&... status) {
  factor_batch<BatchMethod::tridiagonal>(space, "tridiagonal_lu_batched", a, pivots,
                                         status_or_none(status...));
}

template <WritableBatch A, WritablePivots<A> Pivots, BatchStatus<A>... Status>
  requires(sizeof...(Status) <= 1)
void tridiagonal_lu_batched(const A& a, const Pivots& pivots, const Status&... status) {
  qualified_only::tridiagonal_lu_batched(typename A::execution_space{}, a, pivots, status...);
}

/// Overwrites each b(k) with the solution from the results of `tridiagonal_lu_batched`.
template <BatchOfMatrices A, BatchPivots<A> Pivots, BatchSides<A> B, blas::SpaceFor<A> Space>
void tridiagonal_lu_solve_batched(const Space& space, const A& factors, const Pivots& pivots, const B& b) {
  solve_factored_batch<BatchMethod::tridiagonal>(space, "tridiagonal_lu_solve_batched", factors, pivots, b);
}

template <BatchOfMatrices A, BatchPivots<A> Pivots, BatchSides<A> B>
void tridiagonal_lu_solve_batched(const A& factors, const Pivots& pivots, const B& b) {
  qualified_only::tridiagonal_lu_solve_batched(typename A::execution_space{}, factors, pivots, b);
}

}  // namespace qualified_only
}  // namespace WEFT_NAMESPACE::detail
