// Under WEFT_STRICT_FP, weft's own maths functions have the same bits on every processor.
#include "maths/arguments.hpp"
#include "support/catch.hpp"

TEMPLATE_TEST_CASE("a maths function has the host's bits in a kernel", "", float, double) {
  for (const auto function : maths_test::functions) {
    const maths_test::Arguments<TestType> arguments(function);
    const auto found = maths_test::in_kernel(function, arguments);
    std::size_t same = 0;
    while (
        same < found.size() &&
        maths_test::same_bits(found[same], maths_test::apply(function, arguments.x[same], arguments.y[same])))
      ++same;
    CAPTURE(function);
    CHECK(same == arguments.x.size());
  }
}
