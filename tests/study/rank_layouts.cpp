// rank_layouts: which calls it makes, what it leaves alone, and what it refuses.
#include <set>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/study.hpp"

namespace {

using weft::study::rank_layouts;
using Matrix = weft::View<double**>;

constexpr weft::study::Options quiet{.runs = 2, .output = nullptr};

template <class V>
constexpr bool is_left = std::is_same_v<typename V::array_layout, weft::LayoutLeft>;

template <class V>
typename V::non_const_value_type at(const V& view, int i, int j) {
  return test::to_host(view)(i, j);
}

}  // namespace

TEST_CASE("rank_layouts calls the kernel in every combination, on fresh copies") {
  const weft::View<double**, weft::LayoutStride> a("a", weft::LayoutStride(2, 9, 3, 2));
  const Matrix b("b", 2, 3);
  const weft::View<int*> counts = test::view_of<int>({4, 5});
  weft::deep_copy(weft::subview(a, 1, 2), 7.0);
  weft::deep_copy(weft::subview(b, 0, 1), 3.0);
  std::multiset<std::pair<bool, bool>> calls;
  const auto ranking = rank_layouts(
      quiet,
      [&]<class A, class B>(const A& own_a, const B& own_b, const auto& own_counts) {
        static_assert(weft::WritableView<A> && !weft::WritableView<B>);
        calls.emplace(is_left<A>, is_left<B>);
        CHECK(at(own_a, 1, 2) == 7);
        CHECK(at(own_b, 0, 1) == 3);
        CHECK(test::elements(own_counts) == std::vector{4, 5});
        weft::deep_copy(own_a, 1.0);
        weft::deep_copy(own_counts, 0);
      },
      a, Matrix::const_type(b), counts);

  for (const bool first : {false, true}) CHECK(calls.count({first, false}) + calls.count({first, true}) == 6);
  std::set<std::string> names;
  for (const auto& timing : ranking) names.insert(timing.layouts);
  CHECK(names ==
        std::set<std::string>{"a Left, b Left", "a Left, b Right", "a Right, b Left", "a Right, b Right"});
  CHECK(std::is_sorted(ranking.begin(), ranking.end(),
                       [](const auto& x, const auto& y) { return x.seconds < y.seconds; }));
  CHECK(at(a, 1, 2) == 7);
  CHECK(test::elements(counts) == std::vector{4, 5});
}

TEST_CASE("rank_layouts refuses a kernel whose result depends on the layout by more than rounding") {
  const Matrix a("a", 2, 2);
  const auto differing_by = [&](double gap) {
    return rank_layouts(
        quiet, [=]<class A>(const A& own) { weft::deep_copy(own, is_left<A> ? 1e-20 : 1e-20 * (1 + gap)); },
        a);
  };
  CHECK(differing_by(1e-15).size() == 2);
  CHECK_THROWS_WITH(differing_by(1e-10),
                    ContainsSubstring("in \"a\" with (a Left), and another with (a Right)"));
  CHECK_THROWS_AS(differing_by(std::nan("")), weft::Error);
}

TEST_CASE("rank_layouts prints each combination, with labels as text") {
  const Matrix a("100%s", 2, 2);
  const auto nothing = [](const auto& /*view*/) {};
  std::string text(400, '\0');
  std::FILE* const file = fmemopen(text.data(), text.size(), "w");
  rank_layouts({.output = file}, nothing, a);
  REQUIRE(std::fclose(file) == 0);
  CHECK_THAT(text, ContainsSubstring("1.00   100%s ") && ContainsSubstring("100%s Left\n") &&
                       ContainsSubstring("100%s Right\n"));
  CHECK_THROWS_WITH(rank_layouts({.runs = 0}, nothing, a), ContainsSubstring("0 runs"));
}
