// A uniform fill under -ffast-math, which would reorder the exact sums that make a double from its bits.
#include "weft/random.hpp"

#include "support/catch.hpp"
#include "support/views.hpp"

TEST_CASE("a uniform fill keeps its bits under -ffast-math") {
  const weft::View<double*> view("view", 100);
  weft::fill_uniform(view, 5);
  const auto found = test::elements(view);
  for (std::size_t p = 0; p < found.size(); ++p) REQUIRE(found[p] == weft::Random(5, p, -1).uniform());
}
