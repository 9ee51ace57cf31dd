// WEFT_ACCESS_REPORT and WEFT_KEEP_GOING.
#include "checked/planted.hpp"

using weft::Index;
using weft::parallel_for;
using weft::View;

TEST_CASE("child: walks", "[.]") {
  const Index n = 100;
  const View<double**, weft::LayoutRight> a("a", n, n);
  const View<double**> b("b", n, n);
  const View<double*> x("x", n);
  const View<double*> y("y", n);
  parallel_for("rows", n, [=](Index i) {
    for (Index j = 0; j < n; ++j) y(i) += a(i, j) * x(j);
  });
  parallel_for("points", weft::MDRangePolicy({0, 0}, {n, n}), [=](Index i, Index j) { b(i, j) = a(j, i); });
  parallel_for("gather", n, [=](Index i) { y(i) = x(i * i % n); });
  parallel_for("teams", weft::TeamPolicy(n, 8), [=](const auto& member) {
    const auto row = weft::subview(b, member.league_rank(), weft::ALL);
    parallel_for(weft::TeamThreadRange(member, n), [&](Index j) { row(j) = 1; });
  });
  CHECK(test::elements(y)[0] == 0);
}

TEST_CASE("the access report gives each view's stride and the layouts that would suit", "[child]") {
  const test::Child child = test::run_child("child: walks", "WEFT_ACCESS_REPORT=1");
  CHECK(child.passed());
  const auto has = [&](const std::string& place, const std::string& finding) {
    CHECK_THAT(child.output, ContainsSubstring(place + ": neighbouring iterations touch " + finding + "\n"));
  };
  has(R"(kernel "rows", View "a")",
      "memory 100 elements apart; a GPU prefers LayoutLeft, and a CPU prefers LayoutRight");
  has(R"(kernel "rows", View "x")", "the same element");
  has(R"(kernel "rows", View "y")", "neighbouring memory");
  has(R"(kernel "points", View "b")",
      "neighbouring memory; a GPU prefers LayoutLeft, and a CPU prefers LayoutRight");
  has(R"(kernel "points", View "a")",
      "neighbouring memory; a GPU prefers LayoutRight, and a CPU prefers LayoutLeft");
  has(R"(kernel "gather", View "x")", "scattered memory");
  has(R"(kernel "teams", View "b")",
      "memory 100 elements apart; a GPU prefers LayoutRight, and a CPU prefers LayoutRight");
  CHECK_THAT(test::run_child("child: walks").output, !ContainsSubstring("access report"));
}

TEST_CASE("child: two bugs in a loop", "[.]") {
  const View<int> first("first");
  const auto second = test::unwritten<float>("second", 9);
  for (int step = 0; step < 3; ++step) {
    parallel_for("one", 9, [=](int) { ++first(); });
    parallel_for("other", 9, [=](int i) { second(i) *= 2; });
  }
  CHECK(first.is_allocated());
}

TEST_CASE("under WEFT_KEEP_GOING each bug is reported once and the program fails at its end", "[child]") {
  const test::Child child = test::run_child("child: two bugs in a loop", "WEFT_KEEP_GOING=1");
  CHECK((WIFEXITED(child.status) && WEXITSTATUS(child.status) == 1));
  CHECK_THAT(child.output, ContainsSubstring("All tests passed"));
  for (const char* kernel : {R"(kernel "one")", R"(kernel "other")"}) {
    CHECK_THAT(child.output, ContainsSubstring(kernel));
    CHECK(child.output.find(kernel) == child.output.rfind(kernel));
  }
}
