// A kernel in a shared library.
#include "mixed.hpp"

void scale(const weft::View<double*>& x, double factor) {
  weft::parallel_for("scale", x.extent(0), WEFT_LAMBDA(weft::Index i) { x(i) *= factor; });
}
