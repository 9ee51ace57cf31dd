// CsrMatrix and spmv.
#include "support/matrices.hpp"
#include "weft/sparse.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)
using Csr = weft::CsrMatrix<double>;
using Triplets = std::vector<weft::Triplet<double>>;

TEST_CASE("triplets are sorted and those of one place are summed") {
  const Csr a("a", 4, 3, Triplets{{2, 1, 5}, {0, 2, 1}, {2, 0, 7}, {0, 2, 3}, {0, 0, 2}});
  CHECK(elements(a.row_offsets()) == std::vector<Index>{0, 2, 2, 4, 4});
  CHECK(elements(a.column_indices()) == std::vector<int>{0, 2, 0, 1});
  CHECK(elements(a.values()) == std::vector<double>{2, 4, 7, 5});
}

TEMPLATE_TEST_CASE("spmv is exact on whole numbers in rows of any length", "", double, weft::complex<float>) {
  using T = TestType;
  std::mt19937 random(1);
  constexpr Index long_rows[] = {96, 97, 255, 256, 257, 1024, 1025, 2048, 40'000};
  for (const Index rows : {0, 1, 2, 33, 700, 1500}) {
    const Index columns = 50'000;
    const auto x = whole_matrix<T>(columns, 1, random);
    const auto y = whole_matrix<T>(rows, 1, random);
    Dense<T> expected(rows, 1);
    std::vector<weft::Triplet<T>> triplets;
    for (Index i = 0; i < rows; ++i) {
      const bool empty = i >= 100 && i < 690;
      const Index length = empty                    ? 0
                           : i % 11 == 1 && i < 100 ? long_rows[i / 11]
                                                    : static_cast<Index>(random() % 30);
      const auto values = whole_matrix<T>(length, 1, random);
      for (Index e = 0; e < length; ++e) {
        triplets.push_back({i, (i * 37 + e * 7) % columns, values(e, 0)});
        expected(i, 0) += T{2} * values(e, 0) * x(triplets.back().column, 0);
      }
    }
    std::shuffle(triplets.begin(), triplets.end(), random);
    const weft::CsrMatrix<T> a("a", rows, columns, triplets);
    const Placed<T> in("x", x, random_placement(random));
    CAPTURE(rows);

    const Placed<T> unread("y", Dense<T>(rows, 1, not_a_number<T>()), random_placement(random));
    weft::spmv(2, a, in.vector(), 0, unread.vector());
    CHECK((unread.read().values == expected.values));

    const Placed<T> out("y", y, random_placement(random));
    weft::spmv(2, a, in.vector(), -3, out.vector());
    for (Index i = 0; i < rows; ++i) expected(i, 0) -= T{3} * y(i, 0);
    CHECK((out.read().values == expected.values));
  }
}

TEST_CASE("spmv on existing arrays confines an infinity to its row and sees new values") {
  const auto values = view_of<double>({1, 2, INFINITY, 4});
  const weft::CsrMatrix<double, weft::DefaultExecutionSpace, Index, unsigned> a(
      "a", 3, 2, view_of<unsigned>({0, 2, 3, 4}), view_of<Index>({1, 0, 0, 1}), values);
  const auto x = view_of<double>({10, 1});
  const auto y = view_of<double>({1, 2, 3});
  weft::spmv(0, a, x, 2, y);
  CHECK(elements(y) == std::vector<double>{2, 4, 6});
  weft::spmv(1, a, x, 0, y);
  CHECK(elements(y) == std::vector<double>{21, INFINITY, 4});
  weft::deep_copy(values, 1.0);
  weft::spmv(1, a, x, 0, y);
  CHECK(elements(y) == std::vector<double>{11, 10, 1});
}

TEST_CASE("bad indices are refused by row") {
  const auto from = [](const std::vector<Index>& offsets, const std::vector<int>& columns) {
    return Csr("a", 3, 4, view_of(offsets), view_of(columns), view_of<double>({1, 2, 3}));
  };
  CHECK_THROWS_WITH(from({0, 1, 1, 3}, {0, 4, 9}),
                    "CsrMatrix \"a\" of 3×4: row 2 has the column 4, at entry 1");
  CHECK_THROWS_WITH(from({0, 1, 1, 3}, {-1, 0, 1}), ContainsSubstring("row 0 has the column -1"));
  CHECK_THROWS_WITH(from({0, 2, 1, 3}, {0, 1, 2}), ContainsSubstring("row 1 runs from entry 2 to 1"));
  CHECK_THROWS_WITH(from({0, 1, 2, 4}, {0, 1, 2}), ContainsSubstring("row 2 runs from entry 2 to 4, of 3"));
  CHECK_THROWS_WITH(from({0, 1, 2, 2}, {0, 1, 2}), ContainsSubstring("last row, 2, ends at entry 2, of 3"));
  CHECK_THROWS_WITH(from({1, 2, 3, 4}, {0, 1, 2}), ContainsSubstring("row 0 starts at entry 1"));
  CHECK_THROWS_WITH(from({0, 1, 3}, {0, 1, 2}), ContainsSubstring("needs 4 offsets"));
  CHECK_THROWS_WITH(Csr("a", 3, 4, Triplets{{0, 0, 1}, {2, 4, 1}}),
                    ContainsSubstring("triplet 1 lies outside it, in row 2 and column 4"));
  CHECK_THROWS_WITH(Csr("a", 3, 4, Triplets{{-1, 0, 1}}), ContainsSubstring("in row -1"));
  CHECK_THROWS_WITH(Csr("a", -3, 4, Triplets{}), ContainsSubstring("negative"));
  CHECK_THROWS_WITH(Csr("a", 3, Index{1} << 32, Triplets{}), ContainsSubstring("wider Ordinal"));
}

TEST_CASE("spmv refuses wrong extents and an output that is its input") {
  const Csr a("a", 3, 3, Triplets{});
  const weft::View<double*> x("x", 3);
  CHECK_THROWS_WITH(weft::spmv(1, a, weft::View<double*>("short", 2), 0, x),
                    "spmv: A \"a\" is 3×3 but x \"short\" is 2");
  CHECK_THROWS_WITH(weft::spmv(1, a, x, 0, x), "spmv: y \"x\" is written, but overlaps x \"x\"");
}
