// Races between the iterations of a loop.
#include "checked/planted.hpp"
#include "weft/tile.hpp"

using test::counting;
using test::element;
using test::elements;
using weft::Index;
using weft::parallel_for;
using weft::View;

PLANTED("a histogram without atomics", R"(in kernel "count": race on element (0) of View "bins")",
        "iteration 0 changes it, and iteration 3 changes it", "Usual fix: use an atomic") {
  const View<int*> bins("bins", 3);
  parallel_for("count", 9, [=](Index i) { bug ? void(++bins(i % 3)) : weft::atomic_inc(&bins(i % 3)); });
  CHECK(elements(bins) == std::vector{3, 3, 3});
}

PLANTED("a sum into a view inside parallel_for",
        R"(race on View "total": iteration 1 changes it, and iteration 2)") {
  const View<double> total("total");
  const View<double, weft::MemoryTraits<weft::Atomic>> shared = total;
  parallel_for("add", 5, [=](int i) { bug ? total() += i : shared() += i; });
  CHECK(element(total) == 10);
}

PLANTED("a smoother that works in place", R"(element (1) of View "u")",
        "iteration 1 changes it, and iteration 2 reads it", "write to a second view") {
  const auto u = test::view_of<double>({0, 4, 0, 4, 0});
  const View<double*> from("u", 5);
  weft::deep_copy(from, u);
  const auto to = bug ? from : View<double*>(u);
  parallel_for("smooth", weft::RangePolicy(1, 4), [=](Index i) { to(i) = (from(i - 1) + from(i + 1)) / 2; });
  CHECK(elements(to) == std::vector<double>{0, 0, 4, 0, 0});
}

PLANTED("a shift to the left that a serial loop gets right",
        "iteration 0 reads it, and iteration 1 changes it") {
  const auto a = counting("a", 4);
  const View<const double*> from = bug ? a : counting("copy", 4);
  parallel_for("shift", 3, [=](Index i) { a(i) = from(i + 1); });
  CHECK(elements(a) == std::vector<double>{1, 2, 3, 3});
}

PLANTED("a running sum written as parallel_for", "iteration 1 changes it, and iteration 2 reads it") {
  const auto counts = counting<int>("counts", 5);
  const View<int*> offsets("offsets", 6);
  if (bug) parallel_for("offsets", 5, [=](Index i) { offsets(i + 1) = offsets(i) + counts(i); });
  weft::parallel_scan("offsets", 5, [=](Index i, int& sum, bool final) {
    sum += counts(i);
    if (final) offsets(i + 1) = sum;
  });
  CHECK(elements(offsets) == std::vector{0, 0, 1, 3, 6, 10});
}

PLANTED("a transpose in place over the whole square", R"(element (1, 0) of View "a")",
        "iteration (1, 0) changes it, and iteration (0, 1)") {
  const View<Index**> a("a", 3, 3);
  const weft::MDRangePolicy square({0, 0}, {3, 3});
  parallel_for(square, [=](Index i, Index j) { a(i, j) = 3 * i + j; });
  parallel_for("transpose", square, [=](Index i, Index j) {
    if (bug || i < j) a(j, i) = std::exchange(a(i, j), Index{a(j, i)});
  });
  CHECK(elements(weft::subview(a, 0, weft::ALL)) == std::vector<Index>{0, 3, 6});
}

PLANTED("forces added to both atoms of a pair", R"(element (1, 2) of View "force")",
        "iteration 0 changes it, and iteration 1 changes it") {
  const View<double* [3]> force("force", 4);
  parallel_for("pairs", 3, [=](Index i) {
    const auto partner = weft::subview(force, i + 1, weft::ALL);
    bug ? void(force(i, 2) += 2) : weft::atomic_add(&force(i, 2), 2);
    bug ? void(partner(2) -= 2) : weft::atomic_sub(&partner(2), 2);
  });
  CHECK(elements(weft::subview(force, weft::ALL, 2)) == std::vector<double>{2, 0, 0, -2});
}

PLANTED("one work array for all iterations",
        R"(of View "work": iteration 1 changes it, and iteration 2 changes it)") {
  const View<int**> work("work", 4, 2);
  int total = 0;
  weft::parallel_reduce(
      "squares", 4,
      [=](int i, int& sum) {
        const auto own = weft::subview(work, bug ? 0 : i, weft::ALL);
        own(0) = i * i;
        sum += own(0);
      },
      total);
  CHECK(total == 14);
}

PLANTED("a list that grows by a plain counter", R"(race on View "count")") {
  const View<int> count("count");
  const View<int*> list("list", 3);
  parallel_for("select", 6, [=](int i) {
    if (i % 2 == 1) list(bug ? count()++ : weft::atomic_fetch_add(&count(), 1)) = i;
  });
  CHECK(elements(list) == std::vector{1, 3, 5});
}

PLANTED("a counter that the first iteration resets", R"(race on View "count": iteration 0 changes it)") {
  const View<int> count("count");
  weft::deep_copy(count, bug ? 7 : 0);
  parallel_for("recount", 4, [=](int i) {
    if (bug && i == 0) count() = 0;
    weft::atomic_inc(&count());
  });
  CHECK(element(count) == 4);
}

PLANTED("a flag that is read while others set it",
        R"(race on View "done": iteration 2 changes it, and iteration 3 reads it)") {
  const View<bool> done("done");
  const View<int*> seen("seen", 6);
  parallel_for("search", weft::RangePolicy(2, 6), [=](int i) {
    if (!bug || i == 2) done() = true;
    if (bug && i > 2) seen(i) = done() ? 1 : 0;
  });
  CHECK(element(done));
}

PLANTED("a maximum kept by compare and store", R"(race on View "most")") {
  const auto x = counting<float>("x", 5);
  const View<float> most("most");
  parallel_for("maximum", 5, [=](int i) {
    if (!bug) return weft::atomic_max(&most(), x(i));
    if (x(i) > most()) most() = x(i);
  });
  CHECK(element(most) == 4);
}

PLANTED("a red-black sweep with the wrong colour", R"(of View "u": iteration (1, 1) changes it)") {
  const View<double**> u("u", 5, 5);
  weft::deep_copy(u, 1);
  parallel_for("red", weft::MDRangePolicy({1, 1}, {4, 4}), [=](int i, int j) {
    if ((bug ? i + 1 : i + j) % 2 == 0) u(i, j) = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1);
  });
  CHECK(elements(weft::subview(u, 1, weft::ALL)) == std::vector<double>{1, 4, 1, 4, 1});
}

PLANTED("a row sum over a two-dimensional range",
        R"(element (0) of View "sums": iteration (0, 1) changes it, and iteration (0, 2))") {
  const View<int*> sums("sums", 2);
  parallel_for("rows", weft::MDRangePolicy({0, 0}, {2, 3}),
               [=](int i, int j) { bug ? void(sums(i) += j) : weft::atomic_add(&sums(i), j); });
  CHECK(elements(sums) == std::vector{3, 3});
}

PLANTED("a compaction that ignores final", R"(in kernel "compact": race on element (0) of View "kept")") {
  const View<int*> kept("kept", 3);
  weft::parallel_scan("compact", 6, [=](int i, int& place, bool final) {
    if (i % 2 == 0) return;
    if (final || bug) kept(place) = i;
    ++place;
  });
  CHECK(elements(kept) == std::vector{1, 3, 5});
}

PLANTED("a scan in place that reads its neighbour",
        R"(element (1) of View "x": iteration 2 reads it, and iteration 1 changes it)") {
  const auto x = counting<int>("x", 4);
  weft::parallel_scan("shifted", weft::RangePolicy(1, 4), [=](int i, int& sum, bool final) {
    sum += 1 + x(i) + (bug ? x(i - 1) : 0);
    if (final) x(i) = sum;
  });
  CHECK(elements(x) == std::vector{0, 2, 5, 9});
}

PLANTED("a side effect in a reduction over a box", R"(race on View "last")", "iteration (") {
  const View<int> last("last");
  int total = 0;
  weft::parallel_reduce(
      "norm", weft::MDRangePolicy({0, 0}, {2000, 40}),
      [=](int i, int j, int& sum) {
        if (i == 5 && (bug ? j % 32 == 1 : j == 1)) last() = j;  // two points of one cell
        ++sum;
      },
      total);
  CHECK(total == 80'000);
}

PLANTED("two iterations that set one member of a struct", R"(element (1) of View "particles")") {
  struct Particle {
    double position;
    double force;
  };
  const View<Particle*> particles("particles", 4);
  parallel_for(4, [=](int i) { particles(i).position = i; });
  parallel_for("push", 3, [=](int i) {
    particles(i).force += particles(i + 1).position - particles(i).position;
    if (bug) particles(i + 1).force -= 1;
  });
  CHECK(elements(particles)[2].force == 1);
}

PLANTED("periodic ghost cells filled by the sweep that reads them", R"(element (-1) of View "u")") {
  const weft::OffsetView<double*> u("u", {-1, 3});
  const View<double*> slope("slope", 4);
  parallel_for(4, [=](int i) { u(i) = i; });
  if (!bug) parallel_for(1, [=](int) { u(-1) = u(3); });
  parallel_for("slope", 4, [=](int i) {
    if (bug && i == 3) u(-1) = u(3);
    slope(i) = u(i) - u(i - 1);
  });
  CHECK(elements(slope) == std::vector<double>{-3, 1, 1, 1});
}

PLANTED("a tile kernel that adds up rows", R"(in kernel "row sums": race on element (0) of View "sums")") {
  const View<double**> a("a", 3, 3);
  const View<double*> sums("sums", 3);
  weft::deep_copy(a, 1);
  parallel_for("row sums", weft::TilePolicy<double>(3, 3, 3), [=](auto& tile) {
    tile.add_product(a, a);
    tile.for_each(
        [=](Index i, Index, double sum) { bug ? void(sums(i) += sum) : weft::atomic_add(&sums(i), sum); });
  });
  CHECK(elements(sums) == std::vector<double>{9, 9, 9});
}

PLANTED("a tile kernel that overwrites its operand", "a tile stores to a matrix that its product reads") {
  const View<double**> both("both", 3, 6);
  weft::deep_copy(both, 1);
  const auto a = weft::subview(both, weft::ALL, weft::pair{0, 3});
  const auto c = weft::subview(both, weft::ALL, bug ? weft::pair{2, 5} : weft::pair{3, 6});
  parallel_for(weft::TilePolicy<double>(3, 3, 3), [=](auto& tile) {
    tile.add_product(a, a);
    tile.store(c, 1, 0);
  });
  CHECK(test::to_host(both)(2, 5) == 3);
}

PLANTED("a race that is marked as intended", R"(race on View "winner")") {
  const View<int> winner("winner");
  if (!bug) weft::allow_races(winner);
  parallel_for("any", 4, [=](int i) { winner() = i; });
  CHECK(element(winner) == 3);
}

PLANTED("a hand-made lock without a fence", R"(race on View "total")") {
  const View<int> lock("lock");
  const View<int> total("total");
  parallel_for("locked", 4, [=](int) {
    while (weft::atomic_exchange(&lock(), 1) == 1) {
    }
    total() += 2;
    if (!bug) weft::memory_fence();
    weft::atomic_store(&lock(), 0);
  });
  CHECK(element(total) == 8);
}

TEMPLATE_TEST_CASE("many iterations may store the same value", "", bool, char, int, double,
                   weft::complex<float>) {
  const View<TestType> flag("flag");
  parallel_for(100, [=](int i) {
    if (i % 3 == 1) flag() = TestType{1};
  });
  CHECK(element(flag) == TestType{1});
}
