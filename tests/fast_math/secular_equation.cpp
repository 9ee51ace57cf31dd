// The roots behind eigh and svd under -ffast-math, which would add a root's offset to its pole and lose it.
#include "weft/linalg/secular_equation.hpp"

#include "support/catch.hpp"

TEST_CASE("a root keeps its distance to the nearest pole under -ffast-math") {
  const volatile double hidden = 1e-12;
  const weft::detail::Pole poles[] = {{1, hidden}, {2, 1}, {3, 1}};
  const weft::detail::SecularEquation<false> equation{poles, 3};
  // Beside the first pole, the other terms add up to 1 + 1 + 1/2.
  CHECK_THAT(equation.distance(0, equation.root(0)), WithinRel(-1e-24 / 2.5, 1e-13));
}
