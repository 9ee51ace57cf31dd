// What WEFT_BOUNDS_CHECK catches.
#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/views.hpp"

using weft::Index;
using weft::View;

namespace {

void check_abort(const char* child_case, const char* message) {
  const test::Child child = test::run_child(child_case);
  CHECK(child.aborted());
  CHECK_THAT(child.output, ContainsSubstring(message));
}

}  // namespace

TEST_CASE("a bad index outside a kernel throws with label and indices and extents") {
  const View<int* [3], weft::HostSpace> a("a", 2);
  CHECK_NOTHROW(a(1, 2));
  CHECK_THROWS_WITH(a(0, 3), R"(index (0, 3) is out of bounds for View "a" of 2×3)");
  CHECK_THROWS_WITH(a(-1, 0), ContainsSubstring("index (-1, 0)"));
  CHECK_THROWS_WITH(weft::subview(a, weft::ALL, 1)(2), R"(index (2) is out of bounds for View "a" of 2)");
}

TEST_CASE("an OffsetView's bad index is given as the user wrote it") {
  const weft::OffsetView<int**, weft::HostSpace> u("u", {-2, 3}, {1, 4});
  CHECK_NOTHROW(u(-2, 4));
  CHECK_THROWS_WITH(u(-3, 1), R"(index (-3, 1) is out of bounds for OffsetView "u" of [-2, 4)×[1, 5))");
  CHECK_THROWS_WITH(u(0, 0), ContainsSubstring("index (0, 0)"));
}

TEST_CASE("good indices pass in a kernel") {
  const View<int**> a("a", 2, 3);
  weft::parallel_for(2, WEFT_LAMBDA(int i) { weft::subview(a, i, weft::ALL)(2) = i + 1; });
  CHECK(test::elements(weft::subview(a, weft::ALL, 2)) == std::vector{1, 2});
}

TEST_CASE("child: a bad index", "[.]") {
  const View<int**> a("field", 4, 5);
  weft::parallel_for("stencil", 4, WEFT_LAMBDA(int i) { a(i + 1, 2) = 1; });
  weft::fence();
}

TEST_CASE("child: a bad subview", "[.]") {
  const View<int**> a("field", 4, 5);
  weft::parallel_for("rows", 5, WEFT_LAMBDA(int i) { weft::subview(a, i, weft::ALL)(0) = 1; });
  weft::fence();
}

TEST_CASE("a fault inside a kernel is printed and aborts", "[child]") {
  check_abort("child: a bad index", R"(index (4, 2) is out of bounds for View "field" of 4×5)");
  check_abort("child: a bad subview", R"(index 4 does not fit extent 4, dimension 0 of View "field" of 4×5)");
}

#if defined(WEFT_DETAIL_HAS_GPU) || defined(WEFT_BACKEND_CHECKED)
TEST_CASE("child: host memory on the GPU", "[.]") {
  const View<int*, weft::HostSpace> a("a", 4);
  weft::parallel_for(4, WEFT_LAMBDA(int i) { a(i) = 1; });
  weft::fence();
}

TEST_CASE("memory of the wrong side is named", "[child]") {
  CHECK_THROWS_WITH(View<int*>("a", 4)(0), ContainsSubstring("\"a\" is in GPU memory"));
  check_abort("child: host memory on the GPU", "is in host memory, which a GPU kernel cannot touch");
#ifdef WEFT_DETAIL_HAS_GPU
  // Its label is in host memory too.
  check_abort("child: host memory on the GPU", ") of a View is in");
#endif
}
#endif
