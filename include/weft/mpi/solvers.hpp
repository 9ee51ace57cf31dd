// The Krylov solvers on vectors that are split among the ranks. Their sums are exact.
#pragma once

#include "weft/mpi/sums.hpp"
#include "weft/sparse/solvers.hpp"

namespace WEFT_NAMESPACE {
namespace detail::krylov {

// Leaves each element's terms in memory, one sum's after another's.
template <class AnyStep>
struct StoreTerms : Step<0> {
  AnyStep step;
  double* stored;
  Index size;

  WEFT_FORCE_INLINE bool is_due(const Scalars& /*scalars*/) const { return true; }
  WEFT_FORCE_INLINE void load(const Scalars& scalars) { step.load(scalars); }

  WEFT_FORCE_INLINE void operator()(Index i, Totals& /*none*/) const {
    typename AnyStep::Totals own{};
    step(i, own);
    WEFT_UNROLL
    for (int k = 0; k < AnyStep::terms; ++k) stored[k * size + i] = own.part[k];
  }
};

template <class AnyStep>
struct FinishStep {
  AnyStep step;
  typename AnyStep::Totals totals;
  Scalars* scalars;

  WEFT_FUNCTION void operator()(Index /*only*/) const { step.finish(*scalars, totals); }
};

// Every rank gets the same sums, and so the same scalars and the same decisions.
template <class Space>
class StepsOnRanks : public Steps<Space> {
 public:
  static constexpr bool runs_ahead = false;

  StepsOnRanks(const Space& space, const MpiCall& call, Index size)
      : Steps<Space>(space, call.name, size), call_(call) {
    call.check(MPI_Allreduce(&size, &total_size_, 1, MPI_INT64_T, MPI_SUM, call.group.collectives));
  }

  Index total_size() const { return total_size_; }

  template <class AnyStep>
  void run(const AnyStep& step) const {
    if constexpr (AnyStep::terms == 0) {
      Steps<Space>::run(step);
    } else if (step.is_due(this->read())) {
      const Index size = this->size();
      if (std::cmp_less(terms_.size(), AnyStep::terms * size))
        terms_ = sparse::unwritten<double, typename Space::memory_space>(this->name(), AnyStep::terms * size);
      Steps<Space>::run(StoreTerms<AnyStep>{{}, step, terms_.data(), size});
      FinishStep<AnyStep> finish{step, {}, this->scalars()};
      sum_terms(AnyStep::terms, finish.totals.part);
      this->on_one_thread(finish);
    }
  }

 private:
  void sum_terms(int count, double* totals) const {
    ExactSum sums[8];
    const Shape shape = Geometry<1>{{this->size()}, {1}};
    for (int k = 0; k < count && this->size() > 0; ++k) {
      const double* const first = terms_.data() + k * this->size();
      add_exactly(this->space(), SumTerms<double, false>{first, first, {shape, shape}, this->size()},
                  sums[k]);
      sums[k].carry();
    }
    call_.check(MPI_Allreduce(MPI_IN_PLACE, sums, count * ExactSum::words, MPI_INT64_T, MPI_SUM,
                              call_.group.collectives));
    for (int k = 0; k < count; ++k) totals[k] = sums[k].rounded<double>();
  }

  const MpiCall& call_;
  Index total_size_ = 0;
  mutable View<double*, typename Space::memory_space> terms_;
};

template <template <class, class> class AnyMethod, class Space, class A, class B, class X, class M>
SolverReport solve_on_ranks(const Space& space, const mpi::Communicator& comm, A& a, const B& b, const X& x,
                            const SolverOptions& options, M& m) {
  using T = typename X::value_type;
  const MpiCall call{group_of(comm), AnyMethod<T, StepsOnRanks<Space>>::name};
  call.together([&] { check_system(call.name, a, b, x, options, m); });
  char terms[160];
  static_cast<void>(std::snprintf(
      terms, sizeof terms, "%d parts of %zu bytes, tolerance %.17g, max_iterations %d, restart %d%s%s",
      parts<T>, sizeof(Real<T>), options.tolerance.value_or(-1), options.max_iterations, options.restart,
      options.flexible ? ", flexible" : "", std::is_same_v<M, NoPreconditioner> ? "" : ", preconditioned"));
  SolverOptions shared = options;
  if (call.agree(terms, {}, options.progress.is_set() ? 1 : 0) != 0) {
    shared.progress = [&](int iteration, double residual) {
      return call.first_rank(!options.progress(iteration, residual)) == call.group.size;
    };
  }
  return solve_checked<AnyMethod>(StepsOnRanks<Space>(space, call, static_cast<Index>(x.size())), a, b, x,
                                  shared, m);
}

}  // namespace detail::krylov

namespace mpi {

/// `weft::cg` on all ranks together. Each has its own part of b and x, and its operators give its own part of
/// their results. If the arguments are bad on any rank, or the options differ, all throw Error.
template <SolutionVector X, blas::SpaceFor<X> Space, LinearOperator<X, Space> A, blas::InputLike<X> B,
          detail::krylov::Preconditioner<X, Space> M = detail::krylov::NoPreconditioner>
SolverReport cg(const Space& space, const Communicator& comm, A&& a, const B& b, const X& x,
                const SolverOptions& options = {}, M&& preconditioner = {}) {
  return detail::krylov::solve_on_ranks<detail::krylov::Cg>(space, comm, a, b, x, options, preconditioner);
}

template <SolutionVector X, blas::InputLike<X> B, LinearOperator<X> A,
          detail::krylov::Preconditioner<X> M = detail::krylov::NoPreconditioner>
SolverReport cg(const Communicator& comm, A&& a, const B& b, const X& x, const SolverOptions& options = {},
                M&& preconditioner = {}) {
  return mpi::cg(detail::after_all_work<X>(), comm, a, b, x, options, preconditioner);
}

/// The same for `weft::bicgstab`.
template <SolutionVector X, blas::SpaceFor<X> Space, LinearOperator<X, Space> A, blas::InputLike<X> B,
          detail::krylov::Preconditioner<X, Space> M = detail::krylov::NoPreconditioner>
SolverReport bicgstab(const Space& space, const Communicator& comm, A&& a, const B& b, const X& x,
                      const SolverOptions& options = {}, M&& preconditioner = {}) {
  return detail::krylov::solve_on_ranks<detail::krylov::Bicgstab>(space, comm, a, b, x, options,
                                                                  preconditioner);
}

template <SolutionVector X, blas::InputLike<X> B, LinearOperator<X> A,
          detail::krylov::Preconditioner<X> M = detail::krylov::NoPreconditioner>
SolverReport bicgstab(const Communicator& comm, A&& a, const B& b, const X& x,
                      const SolverOptions& options = {}, M&& preconditioner = {}) {
  return mpi::bicgstab(detail::after_all_work<X>(), comm, a, b, x, options, preconditioner);
}

/// The same for `weft::gmres`.
template <SolutionVector X, blas::SpaceFor<X> Space, LinearOperator<X, Space> A, blas::InputLike<X> B,
          detail::krylov::Preconditioner<X, Space> M = detail::krylov::NoPreconditioner>
SolverReport gmres(const Space& space, const Communicator& comm, A&& a, const B& b, const X& x,
                   const SolverOptions& options = {}, M&& preconditioner = {}) {
  return detail::krylov::solve_on_ranks<detail::krylov::Gmres>(space, comm, a, b, x, options, preconditioner);
}

template <SolutionVector X, blas::InputLike<X> B, LinearOperator<X> A,
          detail::krylov::Preconditioner<X> M = detail::krylov::NoPreconditioner>
SolverReport gmres(const Communicator& comm, A&& a, const B& b, const X& x, const SolverOptions& options = {},
                   M&& preconditioner = {}) {
  return mpi::gmres(detail::after_all_work<X>(), comm, a, b, x, options, preconditioner);
}

}  // namespace mpi
}  // namespace WEFT_NAMESPACE
