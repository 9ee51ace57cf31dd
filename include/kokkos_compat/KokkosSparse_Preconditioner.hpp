// The base of the preconditioners that the gmres of Kokkos Kernels takes.
#pragma once

#include "KokkosSparse_CrsMatrix.hpp"

namespace KokkosSparse::Experimental {

template <class A>
class Preconditioner {
 public:
  using ScalarType = typename A::non_const_value_type;
  using EXSP = typename A::execution_space;
  using MEMSP = typename A::memory_space;
  using karith = KokkosKernels::ArithTraits<ScalarType>;

  virtual ~Preconditioner() = default;

  /// y = alpha op(M) x + beta y
  virtual void apply(const Kokkos::View<const ScalarType*, Kokkos::Device<EXSP, MEMSP>>& x,
                     const Kokkos::View<ScalarType*, Kokkos::Device<EXSP, MEMSP>>& y, const char mode[] = "N",
                     ScalarType alpha = 1, ScalarType beta = 0) const = 0;

  virtual void setParameters() {}
  virtual void initialize() {}
  virtual void compute() {}
  virtual bool isInitialized() const { return true; }
  virtual bool isComputed() const { return true; }
  virtual bool hasTransposeApply() const { return false; }
};

}  // namespace KokkosSparse::Experimental
