// The maths functions under -ffast-math, which would fold their rounding steps away.
#include "support/catch.hpp"
#include "weft/simd.hpp"

TEST_CASE("the maths functions stay right under -ffast-math") {
  const volatile double hidden = 10;
  const double x = hidden;
  CHECK_THAT(weft::exp(x), WithinULP(22026.465794806718, 4));
  CHECK_THAT(weft::sin(x), WithinULP(-0.5440211108893698, 4));
  CHECK_THAT(weft::log(weft::Simd<double>(x))[0], WithinULP(2.302585092994046, 4));
}
