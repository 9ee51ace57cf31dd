// The dense solvers of float, under WEFT_STRICT_FP.
#include "same_bits/solver_cases.hpp"

TEST_CASE("dense factors of float have the same bits on every machine", "[large]") {
  test::check_same_factors<float>();
}
