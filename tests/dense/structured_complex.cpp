// The Hermitian routines, in the one layout that needs the fewest kernels.
#include "dense/structured.hpp"

TEST_CASE("the Hermitian and triangular routines are exact on conjugates") {
  test::check_structured_routines<weft::complex<double>, weft::LayoutRight>();
}
