// Kernels that reach into the host's memory, or do what only the host can.
#include "checked/planted.hpp"
#include "weft/blas.hpp"

using test::elements;
using weft::Index;
using weft::parallel_for;
using weft::View;

namespace {

struct Solver {
  View<int**> u{"u", 2, 1};

  void step(bool bug) const {
    if (bug) parallel_for("step", 2, [this](int i) { u(i, 0) = 1; });
    parallel_for("step", 2, WEFT_CLASS_LAMBDA(int i) { u(i, 0) = 1; });
  }
};

}  // namespace

PLANTED("a member function whose kernel captures this",
        R"(in kernel "step": iteration 0: View "u" is reached through a pointer)", "WEFT_CLASS_LAMBDA") {
  const Solver solver;
  solver.step(bug);
  CHECK(elements(weft::subview(solver.u, weft::ALL, 0)) == std::vector{1, 1});
}

PLANTED("a subview of a view that was captured by reference", R"(View "a" is reached through a pointer)") {
  const View<int**> a("a", 2, 1);
  if (bug) parallel_for(2, [&](int i) { weft::subview(a, i, weft::ALL)(0) = 1; });
  parallel_for(2, [=](int i) { weft::subview(a, i, weft::ALL)(0) = 1; });
  CHECK(elements(weft::subview(a, weft::ALL, 0)) == std::vector{1, 1});
}

PLANTED("a kernel that allocates", R"(iteration 0: a GPU kernel cannot allocate View "temporary")",
        "use scratch memory") {
  const View<int*> out("out", 2);
  parallel_for(2, [=](int i) { out(i) = bug ? View<int*>("temporary", 3)(0) : 1; });
  CHECK(elements(out) == std::vector{1, 1});
}

PLANTED("a kernel that calls the BLAS",
        R"(in kernel "norms": iteration 0: a GPU kernel cannot launch "dot")") {
  const auto x = test::counting("x", 3);
  const View<double*> out("out", 1);
  parallel_for("norms", 1, [=](int i) { out(i) = bug ? weft::blas::dot(x, x) : x(2); });
  CHECK(elements(out) == std::vector<double>{2});
}

PLANTED("a team that launches a kernel", R"(member 0 of team 0: a GPU kernel cannot launch "inner")") {
  const View<int*> out("out", 2);
  parallel_for(weft::TeamPolicy(1, 2), [=](const weft::TeamPolicy<>::member_type& member) {
    const auto fill = [=](int i) { out(i) = 1; };
    bug ? parallel_for("inner", 2, fill) : parallel_for(weft::TeamThreadRange(member, 2), fill);
  });
  CHECK(elements(out) == std::vector{1, 1});
}

PLANTED("a workspace that every iteration uses and resets", R"(race on element (0) of View "work")") {
  const View<double*> work("work", 4);
  const View<double*> out("out", 4);
  parallel_for(4, [=](int i) {
    const Index own = bug ? 0 : weft::thread_in_launch();
    work(own) += i + 1;
    out(i) = work(own);
    work(own) = 0;
  });
  CHECK(elements(out) == std::vector<double>{1, 2, 3, 4});
}

PLANTED("a workspace that is used and reset through one reference", R"(of View "work")") {
  const View<int*> work("work", 4);
  const View<int*> out("out", 4);
  parallel_for(4, [=](int i) {
    int& own = work(bug ? 0 : i);
    own = i + 1;
    out(i) = own;
    own = 0;
  });
  CHECK(elements(out) == std::vector{1, 2, 3, 4});
}

TEST_CASE("child: kernels that hold a vector and a view", "[.]") {
  struct Copied {
    View<int*> out;
    std::string name = "short";

    void operator()(int i) const { out(i) = 1; }
  };
  const View<int*> out("out", 2);
  const std::vector<int> table{4, 5};
  parallel_for("harmless", 2, Copied{out});
  parallel_for("look-up", 2, [=](std::size_t i) { out(i) = table[i]; });
  CHECK(elements(out) == table);
}

TEST_CASE("a kernel that captures a vector gets a warning", "[child]") {
  const test::Child child = test::run_child("child: kernels that hold a vector and a view");
  CHECK(child.passed());
  CHECK_THAT(child.output,
             ContainsSubstring(R"(in kernel "look-up": warning: it captures an object that holds)"));
  CHECK_THAT(child.output, !ContainsSubstring("harmless"));
}
