// Subviews and transposes.
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"

using weft::ALL;
using weft::Index;
using weft::pair;
using weft::subview;
using weft::View;

namespace {

template <class A, class B>
bool same_elements(const A& part, const B& element_of_parent) {
  bool same = true;
  for (Index i = 0; i < part.extent_int(0); ++i) {
    for (Index j = 0; j < part.extent_int(1); ++j) same = same && &part(i, j) == &element_of_parent(i, j);
  }
  return same;
}

namespace user {
template <class T>
int transpose(const T& /*anything*/) {
  return 42;
}
inline int transpose_of(const View<int**>& view) { return transpose(view); }
}  // namespace user

}  // namespace

TEMPLATE_TEST_CASE("random subviews of subviews hold the parent's elements", "", weft::LayoutLeft,
                   weft::LayoutRight) {
  std::mt19937 random(1);
  const auto below = [&](Index n) { return static_cast<Index>(random() % static_cast<unsigned>(n)); };
  const auto range_in = [&](Index n) {
    const Index first = below(n + 1);
    return pair(first, first + below(n - first + 1));
  };
  for (int trial = 0; trial < 300; ++trial) {
    const Index n[] = {1 + below(5), 1 + below(5), 1 + below(5), 1 + below(5)};
    const View<int****, TestType, weft::HostSpace> parent(
        "parent", TestType(n[0], n[1], n[2], n[3]).with_leading_dimension(5 + below(3)));
    const pair<Index, Index> r[] = {range_in(n[0]), range_in(n[1]), range_in(n[2]), range_in(n[3])};
    const Index at[] = {below(n[0]), below(n[1]), below(n[2]), below(n[3])};
    CAPTURE(trial);
    const auto outer = subview(parent, r[0], at[1], at[2], r[3]);
    REQUIRE(outer.extent_int(1) == r[3].second - r[3].first);
    REQUIRE(same_elements(outer, [&](Index i, Index j) -> int& {
      return parent(r[0].first + i, at[1], at[2], r[3].first + j);
    }));
    REQUIRE(same_elements(subview(parent, at[0], ALL, r[2], at[3]),
                          [&](Index i, Index j) -> int& { return parent(at[0], i, r[2].first + j, at[3]); }));
    const auto block = subview(parent, r[0], ALL, ALL, r[3]);
    REQUIRE(same_elements(subview(block, ALL, at[1], at[2], ALL), outer));
    const auto inner = range_in(outer.extent_int(0));
    REQUIRE(same_elements(weft::transpose(subview(outer, inner, ALL)),
                          [&](Index j, Index i) -> int& { return outer(inner.first + i, j); }));
  }
}

TEST_CASE("a block keeps its layout through LayoutStride and back") {
  using Left = View<int**, weft::LayoutLeft, weft::HostSpace>;
  const Left a("a", 7, 5);
  const auto block = subview(a, pair(1, 4), pair(2, 5));
  static_assert(std::is_same_v<decltype(block)::array_layout, weft::LayoutLeft>);
  static_assert(std::is_same_v<decltype(weft::transpose(block))::array_layout, weft::LayoutRight>);
  static_assert(std::is_same_v<decltype(subview(a, 1, ALL))::array_layout, weft::LayoutStride>);
  const Left back = View<int**, weft::LayoutStride, weft::HostSpace>(block);
  CHECK(back.stride(1) == 7);
  CHECK(same_elements(back, [&](Index i, Index j) -> int& { return a(1 + i, 2 + j); }));
}

TEST_CASE("an empty subview at the very end copies nothing") {
  const auto v = test::view_of<int>({1, 2, 3});
  const auto end = subview(v, pair(3, 3));
  CHECK(end.size() == 0);
  weft::deep_copy(end, subview(v, pair(1, 1)));
  weft::deep_copy(end, 9);
  CHECK(test::elements(v) == std::vector{1, 2, 3});
}

TEST_CASE("a subview past the end is refused with label and range and extent") {
  const View<int**> a("a", 4, 6);
  CHECK_THROWS_WITH(subview(a, ALL, pair(2, 7)),
                    R"(subview: range [2, 7) does not fit extent 6, dimension 1 of View "a" of 4×6)");
  CHECK_THROWS_WITH(subview(a, 4, ALL), ContainsSubstring("index 4 does not fit extent 4"));
  CHECK_THROWS_AS(subview(a, -1, ALL), weft::Error);
  CHECK_THROWS_AS(subview(a, pair(3, 2), ALL), weft::Error);
}

TEST_CASE("a kernel can slice and transpose") {
  const View<int**> a("a", 3, 4);
  weft::parallel_for(
      4, WEFT_LAMBDA(int j) {
        const auto tail = subview(weft::transpose(a), j, pair(1, 3));
        tail(0) = j;
        tail(1) = -j;
      });
  CHECK(test::elements(subview(a, ALL, 3)) == std::vector{0, 3, -3});
  CHECK(a.use_count() == 1);
}

TEST_CASE("weft's transpose does not take over a user's own") { CHECK(user::transpose_of({}) == 42); }

TEST_CASE("an empty block at the far corner points into its parent") {
  const weft::View<int**> whole("whole", 3, 4);
  const auto corner = weft::subview(whole, weft::pair(3, 3), weft::pair(4, 4));
  CHECK(corner.size() == 0);
  CHECK(corner.data() == whole.data());
}
