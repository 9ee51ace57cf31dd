// Arrays in memory that the host and a GPU share. Their results stay in that memory.
#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/array.hpp"
#include "weft/sort.hpp"

using Numbers = std::vector<double>;
using test::read_in_place;

TEST_CASE("expressions, reductions and selections take shared memory") {
  using Memory = weft::SharedSpace;
  const auto read = [](const auto& view) { return read_in_place<Memory>(view); };
  const auto x = weft::arange<double, Memory>(6);
  x *= 5 - x;
  CHECK(read(x) == Numbers{0, 4, 6, 6, 4, 0});
  CHECK((weft::sum(x) == 20 && weft::argmax(x) == 2));
  CHECK(read(weft::eval(x + weft::cumsum(x))) == Numbers{0, 8, 16, 22, 24, 20});
  CHECK(read(weft::extract(x > 4, x)) == Numbers{6, 6});
  CHECK(read(weft::take(x, weft::argsort(x))) == Numbers{0, 0, 4, 4, 6, 6});

  const auto table = weft::reshape(x + 1, 2, 3);
  CHECK(read(weft::sum(table, weft::Axis{0})) == Numbers{8, 10, 8});
  CHECK(read(weft::argmax(table, weft::Axis{1})) == Numbers{2, 0});
  CHECK(read(weft::flip(table, weft::Axis{0})) == Numbers{7, 5, 1, 1, 5, 7});
  CHECK(read(weft::nonzero(table == 5)[0]) == Numbers{0, 1});
  const auto first_row = weft::subview(table, 0, weft::ALL);
  CHECK(read(weft::compress(first_row > 1, table, weft::Axis{1})) == Numbers{5, 7, 5, 1});
}

TEST_CASE("an array in pinned memory can be computed from one in the default memory") {
  using Memory = weft::SharedHostPinnedSpace;
  const weft::View<double*, Memory> x("x", 3);
  weft::assign(x, 2 * weft::arange<double>(3));
  CHECK(read_in_place<Memory>(weft::cumsum(x)) == Numbers{0, 2, 6});
}
