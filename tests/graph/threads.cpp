// A graph's one parallel region on OpenMP.
#include "graph/graphs.hpp"

#ifdef WEFT_HAS_OPENMP
namespace graph_test {
namespace {

using Counts = weft::View<Index*, weft::HostSpace>;

void on_threads(const weft::OpenMP& space, Index count, const std::function<void(Index)>& body) {
  weft::parallel_for(weft::RangePolicy(space, 0, count), [body](Index i) { body(i); });
}

TEST_CASE("a graph's launches share one region of the instance's threads") {
  for (const int threads : {1, 2, 7}) {
    const weft::OpenMP space(threads);
    const Counts plain("plain", 70);
    const Counts replayed("replayed", 70);
    int lone_team = 0;
    on_threads(space, 70, [=](Index i) { plain(i) = weft::thread_in_launch(); });
    weft::record(space, [&] {
      on_threads(space, 70, [=](Index i) { replayed(69 - i) = weft::thread_in_launch(); });
      on_threads(space, 1, [&](Index /*i*/) { lone_team = omp_get_num_threads(); });
      for (int step = 0; step < 100; ++step)
        on_threads(space, 70, [=](Index i) { ++replayed((i + step) % 70); });
    }).launch();
    CHECK(lone_team == plain(69) + 1);
    for (Index i = 0; i < 70; ++i) CHECK(replayed(69 - i) == plain(i) + 100);
  }
}

TEST_CASE("a kernel's exception ends that launch of the graph") {
  const weft::OpenMP space(3);
  const Counts counts("counts", 9);
  bool fails = true;
  const weft::Graph graph = weft::record(space, [&] {
    on_threads(space, 9, [&](Index i) {
      if (fails && i == 8) throw std::range_error("mine");
    });
    on_threads(space, 9, [=](Index i) { ++counts(i); });
  });
  CHECK_THROWS_AS(graph.launch(), std::range_error);
  fails = false;
  graph.launch();
  CHECK(test::elements(counts) == std::vector<Index>(9, 1));
}

TEST_CASE("a graph's kernels can launch, and a parallel region can launch a graph") {
  const weft::OpenMP space(3);
  const Counts counts("counts", 36);
  const weft::Graph graph = weft::record(space, [&] {
    on_threads(space, 6, [=](Index i) { on_threads(space, 6, [=](Index j) { ++counts(6 * i + j); }); });
    for (const int threads : {2, 3, 5})
      on_threads(space, 1,
                 [=](Index /*i*/) { on_threads(weft::OpenMP(threads), 36, [=](Index j) { ++counts(j); }); });
  });
  graph.launch();
  on_threads(space, 3, [&](Index /*i*/) { graph.launch(); });
  CHECK(test::elements(counts) == std::vector<Index>(36, 16));
}

}  // namespace
}  // namespace graph_test
#endif
