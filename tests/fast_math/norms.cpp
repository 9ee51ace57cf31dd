// What still works under -ffast-math, with which this folder is built.
#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/blas/reductions.hpp"

namespace {

template <class T>
double norm_of_four(T size) {
  return weft::blas::nrm2(test::view_of<T>({size, size, size, size}));
}

}  // namespace

TEST_CASE("nrm2 neither overflows nor underflows under -ffast-math") {
  for (const double size : {1e154, 1e300, 1e-170, 1e-300})
    CHECK_THAT(norm_of_four(size), WithinULP(2 * size, 2));
  for (const float size : {1e19F, 1e-25F})
    CHECK_THAT(static_cast<float>(norm_of_four(size)), WithinULP(2 * size, 2));
}
