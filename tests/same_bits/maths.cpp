// Under WEFT_STRICT_FP, weft's own maths functions have the same bits on every processor.
#include "maths/arguments.hpp"
#include "support/catch.hpp"

TEMPLATE_TEST_CASE("a maths function has the host's bits in a kernel", "", float, double) {
  for (const auto function : maths_test::functions) {
    const maths_test::Arguments<TestType> arguments(function);
    maths_test::require_scalar_bits(function, arguments, maths_test::in_kernel(function, arguments));
  }
}
