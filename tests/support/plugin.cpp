// A shared library with a functor named Kernel, whose size depends on TERMS.
#include "weft/core.hpp"

// NOLINTNEXTLINE(misc-use-internal-linkage): both libraries must give it the same name
struct Kernel {
  weft::View<double*> out;
  double terms[TERMS];

  WEFT_FUNCTION void operator()(weft::Index i) const { out(i) = terms[TERMS - 1] * TERMS; }
};

extern "C" double run_kernel() {
  Kernel kernel{weft::View<double*>("out", 1000), {}};
  for (double& term : kernel.terms) term = 1.5;
  weft::parallel_for(1000, kernel);
  double last = 0;
  weft::deep_copy(last, weft::subview(kernel.out, 999));
  return last;
}
