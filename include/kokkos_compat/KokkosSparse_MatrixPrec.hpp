// A preconditioner of Kokkos Kernels that multiplies by a given matrix.
#pragma once

#include "KokkosSparse_Preconditioner.hpp"
#include "KokkosSparse_spmv.hpp"

namespace KokkosSparse::Experimental {

template <class A>
class MatrixPrec : public Preconditioner<A> {
  using T = typename A::non_const_value_type;

 public:
  explicit MatrixPrec(const A& matrix) : matrix_(matrix) {}

  void apply(const Kokkos::View<const T*, typename A::device_type>& x,
             const Kokkos::View<T*, typename A::device_type>& y, const char mode[] = "N", T alpha = 1,
             T beta = 0) const override {
    KokkosSparse::spmv(mode, alpha, matrix_, x, beta, y);
  }

  bool hasTransposeApply() const override { return true; }

 private:
  A matrix_;
};

}  // namespace KokkosSparse::Experimental
