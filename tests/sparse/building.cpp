// Assembly, and new sparse matrices from old.
#include "sparse/entries.hpp"

namespace {

using namespace test;  // NOLINT(google-build-using-namespace)
using Matrix = weft::CsrMatrix<double>;
using List = std::vector<weft::Triplet<double>>;

struct Case {
  Index rows;
  Index columns;
  Index count;
};

constexpr Case cases[] = {{0, 0, 0},     {0, 5, 0},          {5, 0, 0},        {4, 4, 0},        {1, 1, 700},
                          {37, 53, 300}, {3000, 900, 12000}, {9, 5000, 10000}, {40'000, 3, 9000}};

void add_all(const Matrix& a, const List& triplets) {
  const auto list = view_of(triplets);
  weft::parallel_for(
      "add", list.size(), WEFT_LAMBDA(Index t) { a.add(list(t).row, list(t).column, list(t).value); });
}

Index find_in_kernel(const Matrix& a, Index row, Index column) {
  Index found = 0;
  weft::parallel_reduce(
      "find", 1, WEFT_LAMBDA(Index, Index & entry) { entry += a.find(row, column); }, found);
  return found;
}

}  // namespace

TEST_CASE("triplets of one place are summed in the order given, wherever they lie") {
  std::mt19937 random(1);
  for (const auto& [rows, columns, count] : cases) {
    List triplets = random_triplets(rows, columns, count, random);
    std::vector<Index> is;
    std::vector<short> js;
    std::vector<double> values;
    for (auto& [i, j, value] : triplets) {
      value = std::ldexp(value / 7, static_cast<int>(random() % 40));  // so that each order has its own sum
      is.push_back(i);
      js.push_back(static_cast<short>(j));
      values.push_back(value);
    }
    const auto expected = summed(triplets);
    CHECK((entries_of(Matrix("a", rows, columns, triplets)) == expected));
    CHECK((entries_of(Matrix("a", rows, columns, view_of(triplets))) == expected));
    CHECK((entries_of(Matrix::from_triplets("a", rows, columns, view_of(is), view_of(js), view_of(values))) ==
           expected));
  }
  CHECK_THROWS_WITH(Matrix("a", 3, 4, view_of(List{{0, 0, 1}, {2, 4, 1}, {-1, 0, 1}})),
                    ContainsSubstring("triplet 1 lies outside it, in row 2 and column 4"));
}

TEST_CASE("a kernel adds into the pattern of a copy, and leaves the original alone") {
  std::mt19937 random(2);
  const List triplets = random_triplets(300, 200, 5000, random);
  const Matrix a("a", 300, 200, triplets);
  const Matrix twice = a.copy();
  add_all(twice, triplets);
  auto expected = summed(triplets);
  const weft::CsrMatrix<double, weft::HostSpace> on_host(a);
  CHECK((entries_of(on_host) == expected));
  CHECK((entries_of(Matrix(on_host)) == expected));
  for (auto& entry : expected) entry.second *= 2;
  CHECK((entries_of(twice) == expected));
}

TEST_CASE("the transpose, diagonal, sum and product are those of the plain loops") {
  std::mt19937 random(3);
  for (const auto& [rows, columns, count] : cases) {
    CAPTURE(rows, columns);
    const Matrix a("a", rows, columns, random_triplets(rows, columns, count, random));
    const Matrix b("b", rows, columns, random_triplets(rows, columns, count / 2, random));
    const Index wide = rows == 37 ? 2'000'000'000 : rows > 3000 ? 7 : 2500;
    const Matrix c("c", columns, wide, random_triplets(columns, wide, count / 3, random));
    const auto of_c = entries_of(c);
    Entries<double> transposed;
    Entries<double> sum;
    Entries<double> product;
    std::vector<double> diagonal(static_cast<std::size_t>(std::min(rows, columns)));
    for (const auto& [place, value] : entries_of(a)) {
      const auto [i, k] = place;
      transposed[{k, i}] = value;
      sum[place] = 2 * value;
      if (i == k) diagonal[static_cast<std::size_t>(i)] = value;
      for (auto term = of_c.lower_bound({k, 0}); term != of_c.end() && term->first.first == k; ++term)
        product[{i, term->first.second}] += value * term->second;
    }
    for (const auto& [place, value] : entries_of(b)) sum[place] -= 3 * value;
    CHECK((entries_of(weft::transpose(a)) == transposed));
    CHECK((entries_of(weft::spadd(2, a, -3, b)) == sum));
    CHECK((entries_of(weft::spgemm(a, c)) == product));
    CHECK(elements(weft::diagonal(a)) == diagonal);
  }
  const Matrix a("a", 2, 3, List{});
  CHECK_THROWS_WITH(weft::spgemm(a, a), "spgemm: A \"a\" is 2×3 but B \"a\" is 2×3");
  CHECK_THROWS_WITH(weft::spadd(1, a, 1, Matrix()), ContainsSubstring("spadd: A \"a\" is 2×3 but B"));
  CHECK(weft::spgemm(Matrix(), weft::transpose(Matrix())).entries() == 0);
}

TEST_CASE("shared arrays may have columns in any order, and twice") {
  const Matrix a("a", 2, 2, view_of<Index>({0, 3, 4}), view_of<int>({1, 0, 0, 1}),
                 view_of<double>({1, 2, 3, 4}));
  CHECK_FALSE(a.has_sorted_columns());
  CHECK(find_in_kernel(a, 0, 0) == 1);
  CHECK(find_in_kernel(a, 1, 0) == -1);
  CHECK(elements(weft::diagonal(a)) == std::vector<double>{5, 4});
  CHECK((entries_of(weft::sort_columns(a)) == summed(List{{0, 0, 5}, {0, 1, 1}, {1, 1, 4}})));
  CHECK((entries_of(weft::transpose(a)) == summed(List{{0, 0, 5}, {1, 0, 1}, {1, 1, 4}})));
  CHECK((entries_of(weft::spgemm(a, a)) == summed(List{{0, 0, 25}, {0, 1, 9}, {1, 1, 16}})));
  CHECK((entries_of(weft::spadd(1, a, 1, a)) == summed(List{{0, 0, 10}, {0, 1, 2}, {1, 1, 8}})));
}

TEST_CASE("a view of the adjoint follows the matrix's values") {
  using Z = weft::complex<double>;
  const weft::CsrMatrix<Z> a("a", 2, 3,
                             std::vector<weft::Triplet<Z>>{{0, 2, {1, 2}}, {1, 0, 3}, {1, 2, {0, 1}}});
  const auto x = view_of<Z>({1, 10});
  const weft::View<Z*> y("y", 3);
  weft::spmv(1, weft::transpose_view(a), x, 0, y);
  CHECK(elements(y) == std::vector<Z>{30, 0, {1, 12}});
  CHECK(elements(weft::adjoint(a).values()) == std::vector<Z>{3, {1, -2}, {0, -1}});
  const auto adjoint = weft::adjoint_view(a);
  weft::deep_copy(a.values(), Z{0, 1});
  weft::spmv(2, adjoint, x, 1, y);
  CHECK(elements(y) == std::vector<Z>{{30, -20}, 0, {1, -10}});
}

TEMPLATE_TEST_CASE("spmv multiplies each column of a matrix", "", weft::LayoutLeft, weft::LayoutRight) {
  std::mt19937 random(4);
  for (const Index count : {300, 9000}) {
    const List triplets = random_triplets(70, 2000, count, random);
    const Matrix a("a", 70, 2000, triplets);
    for (const Index vectors : {0, 1, 2, 3, 8, 11}) {
      const weft::View<double**, TestType> x("x", 2000, vectors);
      const weft::View<double**, TestType> y("y", 70, vectors);
      const auto in = weft::create_mirror(x);
      for (std::size_t k = 0; k < in.size(); ++k) in.data()[k] = static_cast<double>(random() % 9);
      weft::deep_copy(x, in);
      weft::deep_copy(y, 1.0);
      weft::spmv(2, a, x, 3, y);
      const auto y_host = to_host(y);
      std::vector<double> expected(y.size(), 3);
      for (const auto& [i, k, value] : triplets) {
        for (Index j = 0; j < vectors; ++j)
          expected[static_cast<std::size_t>(&y_host(i, j) - y_host.data())] += 2 * value * in(k, j);
      }
      CHECK(std::equal(expected.begin(), expected.end(), y_host.data()));
    }
  }
}

TEST_CASE("a product may have long rows with very many terms", "[large]") {
  // Each of its 45 rows has 1,100 entries of 350 terms.
  const auto filled = [](Index rows, Index columns) {
    List triplets;
    for (Index k = 0; k < rows * columns; ++k)
      triplets.push_back({k / columns, k % columns, static_cast<double>(k % columns)});
    return Matrix("filled", rows, columns, triplets);
  };
  const std::vector<double> product = elements(weft::spgemm(filled(45, 350), filled(350, 1100)).values());
  std::vector<double> expected(std::size_t{45} * 1100);
  for (std::size_t e = 0; e < expected.size(); ++e) expected[e] = 349 * 175 * static_cast<double>(e % 1100);
  CHECK((product == expected));
}
