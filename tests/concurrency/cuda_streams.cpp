// weft beside the user's own CUDA streams, graphs and choice of GPU.
#include <thread>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/blas.hpp"

#ifdef WEFT_BACKEND_CUDA
namespace test::cuda_streams {

using weft::Index;
using weft::View;

struct Stream {
  cudaStream_t handle = nullptr;

  Stream() { REQUIRE(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking) == cudaSuccess); }
  ~Stream() { cudaStreamDestroy(handle); }
};

__global__ void fill_late(int* data, int count, int value, long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
  for (int i = 0; i < count; ++i) data[i] = value;
}

constexpr long long pause_cycles = 100'000'000;

// Records work(), and ends the capture whatever that throws.
class Graph {
 public:
  template <class Work>
  Graph(cudaStream_t stream, cudaStreamCaptureMode mode, const Work& work) {
    REQUIRE(cudaStreamBeginCapture(stream, mode) == cudaSuccess);
    CHECK_NOTHROW(work());
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    REQUIRE(cudaGraphInstantiate(&instance_, graph, 0) == cudaSuccess);
    cudaGraphDestroy(graph);
  }
  ~Graph() { cudaGraphExecDestroy(instance_); }

  void launch(cudaStream_t stream) const { REQUIRE(cudaGraphLaunch(instance_, stream) == cudaSuccess); }

 private:
  cudaGraphExec_t instance_ = nullptr;
};

struct Count {
  View<int*> out;

  WEFT_FUNCTION void operator()(Index /*i*/, int& sum) const { ++sum; }
  WEFT_FUNCTION void operator()(Index /*i*/, Index /*j*/, int& sum) const { ++sum; }
  WEFT_FUNCTION void operator()(Index i, int& sum, bool final) const {
    ++sum;
    if (final) out(i) = sum;
  }
};

TEST_CASE("a view made without an instance is ready for the user's own stream") {
  const Stream own;
  const bool initialized = GENERATE(true, false);
  fill_late<<<1, 1>>>(nullptr, 0, 0, 0);  // loading a kernel waits for the GPU
  {
    const View<int*> earlier(weft::view_alloc("earlier", weft::Cuda()), 300);
    fill_late<<<1, 1>>>(earlier.data(), 300, 1, pause_cycles);
  }
  const auto fresh = initialized ? View<int*>("fresh", 300)
                                 : View<int*>(weft::view_alloc("fresh", weft::WithoutInitializing), 300);
  fill_late<<<1, 1, 0, own.handle>>>(fresh.data(), 300, 7, 0);
  CHECK(elements(fresh) == std::vector(300, 7));
}

TEST_CASE("a view may be dropped while the user's own stream uses it") {
  const Stream own;
  const bool next_has_instance = GENERATE(true, false);
  weft::release_cached_memory();
  {
    const View<int*> dropped("dropped", 300);
    fill_late<<<1, 1, 0, own.handle>>>(dropped.data(), 300, 7, pause_cycles);
  }
  const auto next =
      next_has_instance ? View<int*>(weft::view_alloc("next", weft::Cuda()), 300) : View<int*>("next", 300);
  CHECK(elements(next) == std::vector(300, 0));
}

TEST_CASE("host threads may share an instance on the per-thread stream") {
  constexpr int rounds = 300;
  const weft::Cuda shared(cudaStreamPerThread);
  const View<int*> sums("sums", 2 * rounds);
  weft::parallel_reduce(weft::RangePolicy(shared, 0, 1), Count{}, weft::subview(sums, 0));
  weft::fence();
  const auto work = [&](int thread) {
    fill_late<<<1, 1, 0, cudaStreamPerThread>>>(nullptr, 0, 0, pause_cycles);
    for (int round = 0; round < rounds; ++round) {
      weft::parallel_reduce(weft::RangePolicy(shared, 0, 16000 + thread), Count{},
                            weft::subview(sums, thread * rounds + round));
    }
    shared.fence();
  };
  {
    const std::jthread first(work, 0);
    const std::jthread second(work, 1);
  }
  std::vector expected(rounds, 16000);
  expected.resize(2 * rounds, 16001);
  CHECK(elements(sums) == expected);
}

TEST_CASE("a captured graph keeps its workspace, and replays") {
  constexpr Index n = 100'000;
  const auto mode = GENERATE(cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed);
  const bool wrapped_before = GENERATE(true, false);
  const Stream own;
  std::vector<weft::Cuda> kept;
  if (wrapped_before) kept.emplace_back(own.handle);
  const View<int*> out("out", n);
  const View<int*> totals("totals", 3);
  View<int*> unrelated("unrelated", n);
  View<int*, weft::SharedSpace> shared("shared", 10);
  const Graph graph(own.handle, mode, [&] {
    const weft::Cuda space = wrapped_before ? kept[0] : weft::Cuda(own.handle);
    const View<int*> temporary(weft::view_alloc("temporary", space), n);
    weft::parallel_scan(weft::RangePolicy(space, 0, n), Count{temporary}, weft::subview(totals, 0));
    weft::deep_copy(space, out, temporary);
    weft::parallel_reduce(weft::RangePolicy(space, 0, n), Count{}, weft::subview(totals, 1));
    weft::parallel_reduce(weft::MDRangePolicy(space, {0, 0}, {n, 2}), Count{}, weft::subview(totals, 2));
    unrelated = {};
    shared = {};
  });
  weft::fence();
  std::vector<View<int*>> later;
  for (Index size = 128; size < 4 * n; size += size / 5) {
    later.emplace_back("later", size);
    weft::deep_copy(later.back(), 5);
  }
  for (int replay = 0; replay < 2; ++replay) {
    weft::deep_copy(totals, 0);
    graph.launch(own.handle);
    CHECK(elements(totals) == std::vector<int>{n, n, 2 * n});
  }
  CHECK(elements(out).back() == n);
  for (const auto& view : later) CHECK(elements(view) == std::vector(view.size(), 5));
  int total = 0;
  weft::parallel_reduce(weft::RangePolicy(wrapped_before ? kept[0] : weft::Cuda(), 0, n), Count{}, total);
  CHECK(total == n);
}

TEST_CASE("a call that waits is refused during a capture, which goes on") {
  const Stream own;
  const weft::Cuda space(own.handle);
  const View<int*> out("out", 10);
  const View<double*> x("x", 10);
  const weft::RangePolicy range(space, 0, 10);
  const auto refused = ContainsSubstring("while a stream is being captured");
  const Graph graph(own.handle, cudaStreamCaptureModeGlobal, [&] {
    int total = 0;
    CHECK_THROWS_WITH(space.fence(), refused);
    CHECK_THROWS_WITH(weft::fence(), refused);
    CHECK_THROWS_WITH(weft::deep_copy(out, 1), refused);
    CHECK_THROWS_WITH(weft::deep_copy(space, total, weft::subview(out, 0)), refused);
    CHECK_THROWS_WITH(weft::parallel_reduce(range, Count{}, total), refused);
    CHECK_THROWS_WITH(weft::parallel_scan(range, Count{out}, total), refused);
    CHECK_THROWS_WITH(weft::blas::dot(space, x, x), refused);
    CHECK_THROWS_WITH(View<int*>("new", 10), refused);
    weft::release_cached_memory();
    weft::parallel_scan(range, Count{out});
  });
  graph.launch(own.handle);
  CHECK(elements(out).back() == 10);
}

TEST_CASE("waiting for a marker blocks no host thread, and covers no later work") {
  const auto producer = weft::Cuda::create_instance();
  const auto consumer = weft::Cuda::create_instance();
  const weft::Marker early = producer.record();
  fill_late<<<1, 1, 0, producer.cuda_stream()>>>(nullptr, 0, 0, 5 * pause_cycles);
  consumer.wait(early);
  consumer.fence();
  consumer.wait(producer.record());
  CHECK(cudaStreamQuery(consumer.cuda_stream()) == cudaErrorNotReady);
  consumer.fence();
  CHECK(cudaStreamQuery(producer.cuda_stream()) == cudaSuccess);
}

TEST_CASE("markers fork and join a capture") {
  const auto origin = weft::Cuda::create_instance();
  const auto side = weft::Cuda::create_instance();
  const View<int*> first("first", 300);
  const View<int*> second("second", 300);
  const View<int*> out("out", 300);
  const Graph graph(origin.cuda_stream(), cudaStreamCaptureModeGlobal, [&] {
    fill_late<<<1, 1, 0, origin.cuda_stream()>>>(first.data(), 300, 7, pause_cycles);
    const weft::Marker forked = origin.record();
    const auto refused = ContainsSubstring("recorded in a stream capture");
    CHECK_THROWS_WITH(weft::Serial().wait(forked), refused);
    CHECK_THROWS_WITH(weft::Cuda().wait(forked), refused);
    side.wait(forked);
    weft::deep_copy(side, second, first);
    origin.wait(side.record());
    weft::deep_copy(origin, out, second);
  });
  CHECK(elements(out) == std::vector(300, 0));
  graph.launch(origin.cuda_stream());
  CHECK(elements(out) == std::vector(300, 7));
}

TEST_CASE("a graph waits for a marker from outside its capture") {
  const auto producer = weft::Cuda::create_instance();
  const auto consumer = weft::Cuda::create_instance();
  const View<int*> source("source", 300);
  const View<int*> out("out", 300);
  fill_late<<<1, 1, 0, producer.cuda_stream()>>>(source.data(), 300, 7, 5 * pause_cycles);
  weft::Marker filled = producer.record();
  const Graph graph(consumer.cuda_stream(), cudaStreamCaptureModeGlobal, [&] {
    consumer.wait(filled);
    weft::deep_copy(consumer, out, source);
  });
  filled = {};
  filled = consumer.record();
  graph.launch(consumer.cuda_stream());
  CHECK(elements(out) == std::vector(300, 7));
}

TEST_CASE("host threads that share an instance do not share its workspace") {
  constexpr int rounds = 100;
  const weft::Cuda shared =
      GENERATE(true, false) ? weft::Cuda(cudaStreamPerThread) : weft::Cuda::create_instance();
  const View<int*> sums("sums", 2 * rounds);
  const auto work = [&](int thread) {
    for (int round = 0; round < rounds; ++round) {
      weft::parallel_reduce(weft::MDRangePolicy(shared, {0, 0}, {1000, 100 + thread}), Count{},
                            weft::subview(sums, thread * rounds + round));
    }
    shared.fence();
  };
  {
    const std::jthread first(work, 0);
    const std::jthread second(work, 1);
  }
  std::vector expected(rounds, 100'000);
  expected.resize(std::size_t{2} * rounds, 101'000);
  CHECK(elements(sums) == expected);
}

TEST_CASE("weft keeps to its GPU, and leaves another library's choice alone") {
  const int other = (weft::Cuda::cuda_device() + 1) % weft::Cuda::device_count();
  REQUIRE(cudaSetDevice(other) == cudaSuccess);
  const View<int*> out("out", 12345);
  weft::parallel_scan(out.size(), Count{out});
  CHECK(elements(out).back() == 12345);
  cudaPointerAttributes place{};
  int current = -1;
  REQUIRE(cudaPointerGetAttributes(&place, out.data()) == cudaSuccess);
  REQUIRE(cudaGetDevice(&current) == cudaSuccess);
  CHECK(place.device == weft::Cuda::cuda_device());
  CHECK(current == other);
  REQUIRE(cudaSetDevice(weft::Cuda::cuda_device()) == cudaSuccess);
}

}  // namespace test::cuda_streams
#endif
