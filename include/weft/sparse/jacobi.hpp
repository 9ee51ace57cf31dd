// The Jacobi preconditioner.
#pragma once

#include "weft/sparse/preconditioner.hpp"

namespace WEFT_NAMESPACE {

/// Divides by the diagonal that a matrix had when this was made. Like a view, it is a handle.
template <blas::Scalar T, AnySpace Memory>
class Jacobi : public detail::krylov::PreconditionerBase<Jacobi<T, Memory>, T, Memory> {
  using Base = detail::krylov::PreconditionerBase<Jacobi, T, Memory>;

 public:
  /// Waits for the work on `space`. Throws Error, naming the row, if the diagonal has a zero or is not
  /// finite.
  template <SolvableMatrix A, detail::sparse::SpaceOf<Memory> Space>
  Jacobi(const Space& space, const A& a)
      : Base("Jacobi", a.label(), a.rows(), a.columns()),
        inverse_(
            detail::krylov::inverted(space, detail::qualified_only::diagonal(space, a), this->message())) {}

  /// The same from the diagonal itself, for an operator that is not a matrix.
  template <detail::sparse::VectorOf<T, Memory> V, detail::sparse::SpaceOf<Memory> Space>
  Jacobi(const Space& space, const V& diagonal)
      : Base("Jacobi", diagonal.label(), static_cast<Index>(diagonal.size()),
             static_cast<Index>(diagonal.size())),
        inverse_(detail::krylov::inverted(space, diagonal, this->message())) {}

  /// Either on the default instance.
  template <class A>
    requires SolvableMatrix<A> || ViewOfRank<A, 1>
  explicit Jacobi(const A& a) : Jacobi(typename Memory::execution_space{}, a) {}

  /// The reciprocals of the diagonal.
  const View<const T*, Memory>& inverse_diagonal() const { return inverse_; }

 private:
  friend detail::krylov::PreconditionerAccess;

  template <class Space>
  void apply(const Space& space, const T* in, T* out) const {
    detail::sparse::launch_loop(space, "Jacobi", this->rows(),
                                detail::krylov::ScaleByDiagonal<T>{inverse_.data(), in, out, 1},
                                detail::least_parallel_elements);
  }

  View<const T*, Memory> inverse_;
};

/// @cond
template <class A>
Jacobi(const A&) -> Jacobi<std::remove_const_t<typename A::value_type>, typename A::memory_space>;
template <ExecutionSpace Space, class A>
Jacobi(const Space&, const A&)
    -> Jacobi<std::remove_const_t<typename A::value_type>, typename A::memory_space>;
/// @endcond

}  // namespace WEFT_NAMESPACE
