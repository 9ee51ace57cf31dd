// cg, bicgstab and gmres: what they accept, and how they check it.
#pragma once

#include "weft/sparse/krylov/bicgstab.hpp"
#include "weft/sparse/krylov/cg.hpp"
#include "weft/sparse/krylov/gmres.hpp"
#include "weft/sparse/preconditioner.hpp"
#include "weft/sparse/transpose_view.hpp"

namespace WEFT_NAMESPACE {
namespace detail::krylov {

template <class X>
using VectorLike = View<typename X::value_type*, typename X::memory_space>;

template <class A>
struct MatrixOf {
  using type = A;
};

template <class A>
struct MatrixOf<CsrTranspose<A>> {
  using type = A;
};

template <class A, class X>
concept Multipliable = CsrFor<typename MatrixOf<std::remove_cvref_t<A>>::type, X>;

template <class A, class X, class Space>
concept TakesInstance = std::invocable<A&, const Space&, const VectorLike<X>&, const VectorLike<X>&>;

struct NoPreconditioner {};

}  // namespace detail::krylov

/// A vector of float, double or a complex number of either, in which a solver can leave its solution.
template <class X>
concept SolutionVector = blas::Output<X, 1> && blas::Scalar<typename X::value_type>;

/// What a solver takes as its matrix or preconditioner, for a solution of type X: a sparse matrix, or
/// anything that sets `out` when it is called as `a(in, out)` or `a(instance, in, out)` with two contiguous
/// vectors.
template <class A, class X, class Space = typename X::execution_space>
concept LinearOperator =
    detail::krylov::Multipliable<A, X> || detail::krylov::TakesInstance<A, X, Space> ||
    std::invocable<A&, const detail::krylov::VectorLike<X>&, const detail::krylov::VectorLike<X>&>;

namespace detail::krylov {

template <class M, class X, class Space = typename X::execution_space>
concept Preconditioner =
    std::is_same_v<std::remove_cvref_t<M>, NoPreconditioner> || LinearOperator<M, X, Space>;

template <class A>
inline constexpr bool is_own = std::is_base_of_v<OwnPreconditioner, std::remove_cvref_t<A>>;

template <class X, class Space, class A, class T = typename X::value_type>
LinearMap<T> linear_map([[maybe_unused]] const Space& space, [[maybe_unused]] A& a,
                        [[maybe_unused]] Index size) {
  if constexpr (std::is_same_v<std::remove_const_t<A>, NoPreconditioner>) {
    return {};
  } else {
    return [&space, &a, size](T* in, T* out) {
      [[maybe_unused]] const VectorLike<X> from(in, size);
      [[maybe_unused]] const VectorLike<X> to(out, size);
      if constexpr (is_own<A>) {
        PreconditionerAccess::apply(a, space, in, out);
      } else if constexpr (AnyCsrMatrix<std::remove_const_t<A>>) {
        for_each_product(space, a, in, StoreSum<T>{out});
      } else if constexpr (Multipliable<A, X>) {
        qualified_only::spmv(space, 1, a, from, 0, to);
      } else if constexpr (TakesInstance<A, X, Space>) {
        a(space, from, to);
      } else if (is_same_instance(space, Space{})) {
        a(from, to);
      } else {
        space.fence();
        a(from, to);
        weft::fence();
      }
    };
  }
}

// A user's own may wait, or have effects on the host, which a graph would not repeat.
template <class X, class A>
constexpr bool is_recordable() {
  if constexpr (is_own<A>) {
    return A::is_recordable;
  } else {
    return Multipliable<A, X> || std::is_same_v<A, NoPreconditioner>;
  }
}

template <class X, class A>
void check_operator(const char* name, const char* role, A& a, const Named& x) {
  if constexpr (Multipliable<A, X>) {
    Named matrix = sparse::named_matrix(role, a);
    check_extents(name, matrix, 0, x, 0);
    check_extents(name, matrix, 1, x, 0);
    matrix.place = footprint(a.values());
    check_input(name, matrix, x);
  } else if constexpr (is_own<A>) {
    check_extents(name, {role, a.label().c_str(), {nullptr, 0, Geometry<2>{{a.rows(), a.rows()}, {}}}}, 0, x,
                  0);
  }
}

template <class A, class B, class X, class M>
void check_system(const char* name, A& a, const B& b, const X& x, const SolverOptions& options, M& m) {
  refuse_recording("call", name);
  check_operator<X>(name, "A", a, named("x", x));
  check_operator<X>(name, "the preconditioner", m, named("x", x));
  check_extents(name, named("b", b), 0, named("x", x), 0);
  check_writable(name, named("x", x));
  check_input(name, named("b", b), named("x", x));
  if (!(options.tolerance.value_or(0) >= 0))
    throw_error(Message() << name << ": the tolerance is negative or NaN");
  if (options.max_iterations < 0)
    throw_error(Message() << name << ": max_iterations is " << options.max_iterations
                          << ", but must be at least 0");
  if (options.restart < 1)
    throw_error(Message() << name << ": restart is " << options.restart << ", but must be at least 1");
}

// On a GPU, a thread that sums a whole row can go on to cg's next step.
template <class AnySteps, class A, class T>
void fuse_products(const AnySteps& steps, const A& a, System<T>& system) {
  constexpr int longest = Kernels<typename A::memory_space>::spmv_longest_lone_row;
  if (sparse::CsrAccess::longest_row(a) > longest) return;
  using Rows = LoneRows<SparseProduct<A, Elements<T>, StoreSum<T>>, longest>;
  const auto rows = [&a](const T* in, T* out) {
    return Rows{
        {a.row_offsets().data(), a.column_indices().data(), a.values().data(), {in}, {out}, a.rows()}};
  };
  system.multiply_with_product = [&steps, rows](T* p, T* q) {
    steps.run(AfterProduct<CgProduct<T>, Rows>{{{}, p, q, false}, rows(p, q)});
  };
  system.multiply_with_sums = [&steps, rows](const T* r, const T* z, T* w) {
    steps.run(AfterProduct<CgSums<T>, Rows>{{{}, r, z, w}, rows(z, w)});
  };
}

template <template <class, class> class AnyMethod, class AnySteps, class A, class B, class X, class M>
SolverReport solve_checked(const AnySteps& steps, A& a, const B& b, const X& x, const SolverOptions& options,
                           M& m) {
  using T = typename X::value_type;
  const auto& space = steps.space();
  const Index size = steps.size();
  const auto stride = static_cast<Index>(x.stride(0));
  const auto packed = sparse::unwritten<T, typename X::memory_space>(steps.name(), stride == 1 ? 0 : size);
  constexpr bool all_own = is_recordable<X, A>() && is_recordable<X, M>();
  System<T> system{linear_map<X>(space, a, size),
                   linear_map<X>(space, m, size),
                   nullptr,
                   {},
                   {},
                   all_own || options.recordable,
                   b.data(),
                   static_cast<Index>(b.stride(0)),
                   stride == 1 ? x.data() : packed.data()};
  if constexpr (is_own<M> && requires { m.inverse_diagonal(); })
    system.inverse_diagonal = m.inverse_diagonal().data();
  if constexpr (AnySteps::runs_ahead && AnyCsrMatrix<std::remove_const_t<A>> &&
                std::is_same_v<AnyMethod<T, AnySteps>, Cg<T, AnySteps>>)
    fuse_products(steps, a, system);
  const AnyMethod<T, AnySteps> method(steps, system, options);
  if (stride != 1)
    scaled_copy(space, steps.name(), size, ScaledCopy<T>{packed.data(), x.data(), 1, 1, stride});
  const SolverReport report = Cycles<T, AnySteps>(steps, system, method, options).solve();
  if (stride != 1)
    scaled_copy(space, steps.name(), size, ScaledCopy<T>{x.data(), packed.data(), 1, stride, 1});
  space.fence();
  return report;
}

template <template <class, class> class AnyMethod, class Space, class A, class B, class X, class M>
SolverReport solve(const Space& space, A& a, const B& b, const X& x, const SolverOptions& options, M& m) {
  const char* const name = AnyMethod<typename X::value_type, Steps<Space>>::name;
  check_system(name, a, b, x, options, m);
  return solve_checked<AnyMethod>(Steps<Space>(space, name, static_cast<Index>(x.size())), a, b, x, options,
                                  m);
}

}  // namespace detail::krylov

namespace detail::qualified_only {

/// Solves A x = b by conjugate gradients, from the guess in x, and waits for it. A and the preconditioner
/// must be Hermitian and definite. Throws Error if the extents differ, x overlaps an input, or an option is
/// bad.
template <SolutionVector X, blas::SpaceFor<X> Space, LinearOperator<X, Space> A, blas::InputLike<X> B,
          krylov::Preconditioner<X, Space> M = krylov::NoPreconditioner>
SolverReport cg(const Space& space, A&& a, const B& b, const X& x, const SolverOptions& options = {},
                M&& preconditioner = {}) {
  return krylov::solve<krylov::Cg>(space, a, b, x, options, preconditioner);
}

template <SolutionVector X, blas::InputLike<X> B, LinearOperator<X> A,
          krylov::Preconditioner<X> M = krylov::NoPreconditioner>
SolverReport cg(A&& a, const B& b, const X& x, const SolverOptions& options = {}, M&& preconditioner = {}) {
  return krylov::solve<krylov::Cg>(typename X::execution_space{}, a, b, x, options, preconditioner);
}

/// The same by BiCGStab, for any matrix. An iteration applies A and the preconditioner twice each.
template <SolutionVector X, blas::SpaceFor<X> Space, LinearOperator<X, Space> A, blas::InputLike<X> B,
          krylov::Preconditioner<X, Space> M = krylov::NoPreconditioner>
SolverReport bicgstab(const Space& space, A&& a, const B& b, const X& x, const SolverOptions& options = {},
                      M&& preconditioner = {}) {
  return krylov::solve<krylov::Bicgstab>(space, a, b, x, options, preconditioner);
}

template <SolutionVector X, blas::InputLike<X> B, LinearOperator<X> A,
          krylov::Preconditioner<X> M = krylov::NoPreconditioner>
SolverReport bicgstab(A&& a, const B& b, const X& x, const SolverOptions& options = {},
                      M&& preconditioner = {}) {
  return krylov::solve<krylov::Bicgstab>(typename X::execution_space{}, a, b, x, options, preconditioner);
}

/// The same by restarted GMRES, for any matrix.
template <SolutionVector X, blas::SpaceFor<X> Space, LinearOperator<X, Space> A, blas::InputLike<X> B,
          krylov::Preconditioner<X, Space> M = krylov::NoPreconditioner>
SolverReport gmres(const Space& space, A&& a, const B& b, const X& x, const SolverOptions& options = {},
                   M&& preconditioner = {}) {
  return krylov::solve<krylov::Gmres>(space, a, b, x, options, preconditioner);
}

template <SolutionVector X, blas::InputLike<X> B, LinearOperator<X> A,
          krylov::Preconditioner<X> M = krylov::NoPreconditioner>
SolverReport gmres(A&& a, const B& b, const X& x, const SolverOptions& options = {},
                   M&& preconditioner = {}) {
  return krylov::solve<krylov::Gmres>(typename X::execution_space{}, a, b, x, options, preconditioner);
}

}  // namespace detail::qualified_only
}  // namespace WEFT_NAMESPACE
