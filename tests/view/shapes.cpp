// Extents, strides, conversions and refusals of views.
#include <numeric>

#include "support/catch.hpp"
#include "support/views.hpp"

using weft::HostSpace;
using weft::Index;
using weft::LayoutLeft;
using weft::LayoutRight;
using weft::LayoutStride;
using weft::View;

static_assert(std::is_same_v<View<int**, HostSpace>::array_layout, LayoutRight>);
static_assert(
    std::is_same_v<View<int**>::array_layout, std::conditional_t<test::on_gpu, LayoutLeft, LayoutRight>>);
static_assert(View<int** [3][4]>::rank == 4 && View<int** [3][4]>::rank_dynamic == 2);
static_assert(std::is_convertible_v<View<int*>, View<const int*>> &&
              !std::is_constructible_v<View<int*>, View<const int*>>);
static_assert(!std::is_constructible_v<View<int**, LayoutLeft>, View<int**, LayoutRight>>);
static_assert(!std::is_constructible_v<View<int* [3]>, View<int* [4]>>);

TEST_CASE("each layout places elements where its formula says") {
  std::vector<int> memory(200);
  std::iota(memory.begin(), memory.end(), 0);
  const View<int***, LayoutLeft, HostSpace> left(memory.data(), 2, 3, 4);
  const View<int* [3][4], LayoutRight, HostSpace> right(memory.data(), 2);
  const View<int***, LayoutLeft, HostSpace> padded_left(memory.data(),
                                                        LayoutLeft(2, 3, 4).with_leading_dimension(5));
  const View<int***, LayoutRight, HostSpace> padded_right(memory.data(),
                                                          LayoutRight(2, 3, 4).with_leading_dimension(7));
  const View<int***, LayoutStride, HostSpace> strided(memory.data(), LayoutStride(2, 50, 3, 2, 4, 9));
  for (int e = 0; e < 24; ++e) {
    const int i = e % 2;
    const int j = e / 2 % 3;
    const int k = e / 6;
    CHECK(left(i, j, k) == i + 2 * j + 6 * k);
    CHECK(right(i, j, k) == 12 * i + 4 * j + k);
    CHECK(padded_left(i, j, k) == i + 5 * j + 15 * k);
    CHECK(padded_right(i, j, k) == 21 * i + 7 * j + k);
    CHECK(strided(i, j, k) == 50 * i + 2 * j + 9 * k);
  }
  CHECK(left.span_is_contiguous());
  CHECK_FALSE(padded_left.span_is_contiguous());
  CHECK(padded_left.span() == 57);
  CHECK(padded_left.size() == 24);
  CHECK(padded_right.stride(0) == 21);
  CHECK(right.extent(2) == 4);
  CHECK(right.extent(3) == 1);
}

TEST_CASE("views of rank 0 and rank 8 start as zeros and work in kernels") {
  const View<double> scalar("scalar");
  const View<int***** [2][1][3]> eight("eight", 2, 1, 3, 2, 2);
  CHECK(test::element(scalar) == 0);
  weft::parallel_for(
      1, WEFT_LAMBDA(Index) {
        scalar() = 2.5;
        eight(1, 0, 2, 1, 0, 1, 0, 2) = 7;
      });
  const auto host = test::to_host(eight);
  CHECK(test::element(scalar) == 2.5);
  CHECK(host(1, 0, 2, 1, 0, 1, 0, 2) == 7);
  CHECK(std::accumulate(host.data(), host.data() + 144, 0) == 7);
  CHECK(eight.label() == "eight");
}

TEST_CASE("narrow indices reach beyond 2^32 elements") {
  char first = 0;
  const View<char***, LayoutRight, HostSpace> right(&first, 3000, 3000, 3000);
  const View<char***, LayoutLeft, HostSpace> left(&first, 3000, 3000, 3000);
  const auto offset = [&](const char& element) {
    return reinterpret_cast<std::uintptr_t>(&element) - reinterpret_cast<std::uintptr_t>(&first);
  };
  const volatile short last = 2999;
  CHECK(offset(right(last, short{2}, short{1})) == 26'991'006'001);
  CHECK(offset(left(1, 2U, int{last})) == 26'991'006'001);
}

TEST_CASE("impossible shapes are refused by label and the program goes on") {
  const Index big = Index{1} << 32;
  CHECK_THROWS_WITH(View<double**>("huge", big, big), ContainsSubstring("\"huge\" of 4294967296×4294967296"));
  CHECK_THROWS_WITH(View<double**>("minus", 3, -1),
                    R"(View "minus" of 3×-1 cannot be made: an extent is negative)");
  CHECK_THROWS_WITH(View<char*>("greedy", Index{1} << 45),
                    ContainsSubstring("\"greedy\" of 35184372088832 needs 35184372088832 bytes"));
  CHECK_THROWS_WITH((View<int**, LayoutLeft>("tight", LayoutLeft(5, 4).with_leading_dimension(3))),
                    ContainsSubstring("\"tight\"") && ContainsSubstring("leading dimension"));
  CHECK_THROWS_WITH(View<int* [3]>("fixed", 2, 4), ContainsSubstring("fixed extents make it 2×3"));
  CHECK_THROWS_AS((View<int*, LayoutStride>("backwards", LayoutStride(3, -1))), weft::Error);
  CHECK(test::elements(View<int*>("fine", 3)) == std::vector{0, 0, 0});
}

TEST_CASE("a conversion keeps the elements or says why it cannot") {
  const View<int**, LayoutLeft> a("a", 6, 3);
  const View<const int**, LayoutStride> strided = a;
  const View<const int* [3], LayoutLeft> fixed = strided;
  CHECK(fixed == a);
  CHECK(fixed.label() == "a");
  CHECK_THROWS_WITH((View<const int* [4], LayoutLeft>(a)),
                    ContainsSubstring("\"a\" of 6×3") && ContainsSubstring("6×4"));
  CHECK_THROWS_WITH((View<const int**, LayoutRight>(strided)), ContainsSubstring("strides (1, 6)"));
}

TEST_CASE("assignment rebinds and == compares identity") {
  View<int*> a("a", 3);
  const View<int*> b("b", 3);
  CHECK_FALSE(a == b);
  a = b;
  CHECK(a == b);
  CHECK(b.use_count() == 2);
  CHECK_FALSE(weft::subview(b, weft::pair(0, 2)) == b);
}

TEST_CASE("resize keeps the common elements and realloc none") {
  View<int**> a("a", 3, 2);
  const View<int**> old = a;
  weft::parallel_for(
      weft::MDRangePolicy({0, 0}, {3, 2}), WEFT_LAMBDA(int i, int j) { old(i, j) = 10 * i + j + 1; });
  weft::resize(a, 2, 3);
  CHECK(a.label() == "a");
  CHECK(test::elements(weft::subview(a, 0, weft::ALL)) == std::vector{1, 2, 0});
  CHECK(test::elements(weft::subview(a, 1, weft::ALL)) == std::vector{11, 12, 0});
  CHECK(test::elements(weft::subview(old, 2, weft::ALL)) == std::vector{21, 22});
  CHECK_THROWS_AS(weft::resize(a, -1, 3), weft::Error);
  CHECK(test::elements(weft::subview(a, 1, weft::ALL)) == std::vector{11, 12, 0});
  weft::realloc(a, 2, 3);
  CHECK(test::elements(weft::subview(a, 1, weft::ALL)) == std::vector{0, 0, 0});
}

TEST_CASE("a mirror has the shape without the gaps and is shared only where it can be") {
  const View<int**, LayoutLeft> a("a", LayoutLeft(3, 4).with_leading_dimension(8));
  const auto mirror = weft::create_mirror(a);
  CHECK(mirror.span() == 12);
  CHECK(mirror.extent(1) == 4);
  CHECK(mirror.label() == "a_mirror");
  CHECK((weft::create_mirror_view(a).data() == a.data()) == !test::on_gpu);
  CHECK(weft::create_mirror_view(decltype(a)::const_type(a)).data() != a.data());
}
