// Atomic operations beside plain reads, and on parts of elements.
#include "checked/planted.hpp"

using test::element;
using test::elements;
using weft::Index;
using weft::parallel_for;
using weft::View;

namespace {

template <class Update>
void read_after_team_update(bool bug, const Update& update, int expected) {
  using Shared = View<int*, weft::DefaultExecutionSpace::scratch_memory_space>;
  const View<int*> totals("totals", 2);
  const auto policy = weft::TeamPolicy(2, 8).set_scratch_size(0, weft::PerTeam(Shared::shmem_size(1)));
  parallel_for("team total", policy, [=](const weft::TeamPolicy<>::member_type& member) {
    const Shared total(member.team_scratch(0), 1);
    if (member.team_rank() == 0) total(0) = 0;
    member.team_barrier();
    update(&total(0), member.team_rank() + 1);
    if (!bug) member.team_barrier();
    if (member.team_rank() == 0) totals(member.league_rank()) = total(0);
  });
  CHECK(elements(totals) == std::vector(2, expected));
}

}  // namespace

PLANTED("no barrier between atomic additions and reading their sum", "element (0) of a scratch View",
        "member 0 of team 0 reads it, and member 1 of team 0 updates it atomically", "call team_barrier()") {
  read_after_team_update(bug, [](int* place, int value) { weft::atomic_add(place, value); }, 36);
}

PLANTED("no barrier between atomic maxima and reading the result", "updates it atomically") {
  read_after_team_update(bug, [](int* place, int value) { weft::atomic_max(place, value); }, 8);
}

PLANTED("a counter that is read apart from its atomic", R"(race on View "count")",
        "iteration 1 reads it, and iteration 0 updates it atomically", "atomic_fetch_add") {
  const View<int> count("count");
  const View<int*> out("out", 3);
  parallel_for(3, [=](int i) {
    out(bug ? count() : weft::atomic_fetch_add(&count(), 1)) = i;
    if (bug) weft::atomic_inc(&count());
  });
  CHECK(elements(out) == std::vector{0, 1, 2});
}

PLANTED("a sum that the last iteration reads through a const view",
        "iteration 4 reads it, and iteration 0 updates it atomically") {
  const View<double> sum("sum");
  const View<const double> read = sum;
  const View<double> mean("mean");
  parallel_for(5, [=](int i) {
    if (i < 4) return weft::atomic_add(&sum(), 2);
    mean() = (bug ? read() : weft::atomic_load(&read())) / 4;
  });
  CHECK(element(mean) == 2);
}

TEST_CASE("a look before an atomic maximum or a compare-and-swap is no race") {
  const View<int*> found("found", 2);
  parallel_for(50, [=](int i) {
    if (i * 7 % 50 > found(0)) weft::atomic_max(&found(0), i * 7 % 50);
    for (int old = found(1); weft::atomic_compare_exchange(&found(1), old, old + 2) != old;) old = found(1);
  });
  CHECK(elements(found) == std::vector{49, 100});
}

TEST_CASE("a reference or a base pointer that only atomics use is no read") {
  const View<int*> bins("bins", 4);
  parallel_for(12, [=](int i) {
    int& last = bins(3);
    if (i % 4 == 2) weft::atomic_inc(&last);
    weft::atomic_inc(&bins(0) + i % 3);
  });
  CHECK(elements(bins) == std::vector{4, 4, 4, 3});
}

PLANTED("forces added to a member of a struct", R"(race on element (0) of View "force")") {
  struct Force {
    double x;
    float y;
    short hits;
  };
  const View<Force*> force("force", 2);
  parallel_for(8, [=](int i) {
    weft::atomic_add(&force(i % 2).x, 0.5);
    weft::atomic_inc(&force(i % 2).hits);
    bug ? void(force(i % 2).y += 1) : weft::atomic_add(&force(i % 2).y, 1);
  });
  const Force sum = elements(force)[1];
  CHECK((sum.x == 2 && sum.y == 4 && sum.hits == 4));
}

PLANTED("small members of a struct that share a word", R"(race on View "flags")") {
  struct Flags {
    int id;
    char left;
    char right;
  };
  const View<Flags> flags("flags");
  parallel_for(2, [=](int i) { (i == 0 || bug ? flags().left : flags().right) = static_cast<char>(i + 1); });
  CHECK(element(flags).left + element(flags).right == 3);
}

TEMPLATE_TEST_CASE("the parts of a complex number are apart", "", float, double) {
  using Complex = weft::complex<TestType>;
  const View<Complex*> z("z", 2);
  const View<const Complex*> read = z;
  const View<TestType*> seen("seen", 4);
  parallel_for(4,
               [=](int i) { (i % 2 == 0 ? z(i / 2).real() : z(i / 2).imag()) = static_cast<TestType>(i); });
  parallel_for(4, [=](int i) {
    if (i == 1) return z(1).real(7);
    seen(i) = i == 2 ? z(1).imag() : read(1).imag();
  });
  parallel_for(4, [=](int i) { weft::atomic_add(i < 2 ? &z(0).real() : &z(0).imag(), 1); });
  CHECK(elements(z) == std::vector<Complex>{{2, 3}, {7, 3}});
  CHECK(elements(seen) == std::vector<TestType>{3, 0, 3, 3});
}

PLANTED("a whole complex number read while its imaginary part changes",
        "iteration 0 reads it, and iteration 1 changes it") {
  const View<weft::complex<double>*> z("z", 2);
  parallel_for(2, [=](int i) {
    if (i == 0) z(0) = bug ? z(1) * 2 : z(1).real() * 2;
    if (i == 1) z(1).imag() = 1;
  });
  CHECK(elements(z)[1] == weft::complex<double>(0, 1));
}

PLANTED("a force that its owner adds plainly and its neighbour atomically", R"(of View "atoms")") {
  struct Atom {
    double x;
    double force;
  };
  const View<Atom*> atoms("atoms", 4);
  parallel_for(4, [=](int i) {
    bug ? void(atoms(i).force += 1) : weft::atomic_add(&atoms(i).force, 1);
    if (i < 3) weft::atomic_add(&atoms(i + 1).force, 2);
  });
  CHECK(elements(atoms)[3].force == 3);
}

TEST_CASE("a union-find may read its parents plainly, and link them with a compare-and-swap") {
  const auto parent = test::counting<int>("parent", 20);
  parallel_for(19, [=](int edge) {
    for (int a = edge * 7 % 20, b = (edge + 1) * 7 % 20;;) {
      while (parent(a) != a) a = parent(a);
      while (parent(b) != b) b = parent(b);
      if (a < b) std::swap(a, b);
      if (a == b || weft::atomic_compare_exchange(&parent(a), a, b) == a) break;
    }
  });
  const auto parents = elements(parent);
  for (std::size_t i = 1; i < 20; ++i) CHECK(parents[i] < static_cast<int>(i));
}
