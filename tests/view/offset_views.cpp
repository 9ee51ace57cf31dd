// Views whose indices do not start at zero.
#include "support/catch.hpp"
#include "support/views.hpp"

using weft::ALL;
using weft::Index;
using weft::pair;
using Field = weft::OffsetView<Index**>;

namespace {

Field numbered_field() {
  const Field u("u", {-2, 5}, {1, std::size_t{4}});
  weft::parallel_for(
      weft::MDRangePolicy(u.begins(), u.ends()), WEFT_LAMBDA(Index i, Index j) { u(i, j) = 100 * i + j; });
  return u;
}

}  // namespace

TEST_CASE("an OffsetView includes both of its limits and its mirror keeps the indices") {
  const Field u = numbered_field();
  CHECK((u.begin(0) == -2 && u.end(0) == 6 && u.extent(1) == 4 && u.size() == 32));
  const weft::OffsetView<const Index**> read_only = u;
  const auto host = weft::create_mirror_view_and_copy(weft::HostSpace{}, read_only);
  CHECK(host(-2, 1) == -199);
  CHECK(host(5, 4) == 504);
  CHECK(host.view()(0, 1) == -198);

  const Field::HostMirror edited = weft::create_mirror(u);
  edited(-1, 2) = 7;
  weft::deep_copy(u, edited);
  CHECK(test::elements(weft::subview(u, -1, ALL).view()) == std::vector<Index>{0, 7, 0, 0});
  weft::deep_copy(weft::DefaultExecutionSpace{}, weft::subview(u, pair(-2, 0), ALL), 3);
  CHECK(test::elements(weft::subview(u, pair(-1, 1), 2).view()) == std::vector<Index>{3, 0});
}

TEST_CASE("a subview of an OffsetView keeps each element's indices") {
  const Field u = numbered_field();
  const weft::View<Index*> seen("seen", 3);
  weft::parallel_for(
      1, WEFT_LAMBDA(int) {
        const auto block = weft::subview(u, pair(-1, 3), pair(2, 5));
        seen(0) = block(-1, 2);
        seen(1) = weft::subview(block, 2, ALL)(4);
        seen(2) = block.begin(0) + 10 * block.end(1);
      });
  CHECK(test::elements(seen) == std::vector<Index>{-98, 204, 49});
}

TEST_CASE("bad limits and slices of an OffsetView are refused in its own indices") {
  CHECK_THROWS_WITH(weft::subview(numbered_field(), pair(-3, 0), ALL),
                    R"(subview: range (-3 to 0) is out of bounds for OffsetView "u" of [-2, 6)×[1, 5))");
  CHECK_THROWS_WITH(weft::subview(numbered_field(), ALL, 0), ContainsSubstring("index (0)"));
  CHECK_THROWS_WITH(Field("u", {0, 3}), ContainsSubstring("for each of its 2 dimensions"));
  CHECK_THROWS_WITH(Field("u", {0, 3}, {5, 1}), ContainsSubstring("an extent is negative"));
}
