// weft under the user's own threads, and under an OpenMP that grants fewer than it asks for.
#include <thread>

#include "support/catch.hpp"
#include "support/child.hpp"
#include "support/views.hpp"
#include "weft/blas.hpp"

using weft::Index;

namespace {

// Allocates, loops, multiplies and reduces on an instance of its own. True if all came out right.
bool works(const weft::View<const double*>& shared_ones, int seed, Index n) {
  const auto space = weft::DefaultExecutionSpace::create_instance();
  const weft::View<double**> a("a", n, n);
  const weft::View<double**> c("c", n, n);
  const auto ones = weft::subview(shared_ones, weft::pair(Index{0}, n));
  const weft::MDRangePolicy square(space, {0, 0}, {n, n});
  weft::parallel_for(square, WEFT_LAMBDA(Index i, Index j) { a(i, j) = seed * ones(j); });
  weft::blas::gemm(space, 1, a, a, 0, c);
  double total = 0;
  weft::parallel_reduce(square, WEFT_LAMBDA(Index i, Index j, double& sum) { sum += c(i, j); }, total);
  Index on_default_instance = 0;
  weft::parallel_reduce(3000, WEFT_LAMBDA(Index, Index & sum) { sum += seed; }, on_default_instance);
  Index scanned = 0;
  weft::parallel_scan(
      weft::RangePolicy(space, 0, 100 * n), WEFT_LAMBDA(Index, Index & sum, bool) { sum += seed; }, scanned);
  return scanned == 100 * n * seed && total == static_cast<double>(n * n * n * seed * seed) &&
         on_default_instance == Index{3000} * seed;
}

weft::View<double*> make_ones() { return test::view_of(std::vector<double>(600, 1)); }

}  // namespace

TEST_CASE("host threads launch kernels at once and share a view") {
  const auto ones = make_ones();
  int right[3] = {};
  {
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (int t = 0; t < 3; ++t) {
      threads.emplace_back([&, t] {
        for (int turn = 0; turn < 20; ++turn) right[t] += works(ones, 1 + t + turn, 70) ? 1 : 0;
      });
    }
  }
  CHECK(right[0] + right[1] + right[2] == 60);
  CHECK(ones.use_count() == 1);
}

TEST_CASE("atomics hold between the user's own threads") {
  const weft::View<double, weft::HostSpace> real("real");
  const weft::View<weft::complex<double>, weft::HostSpace> locked("locked");
  const auto add = [=] {
    weft::parallel_for(weft::TeamPolicy<weft::Serial>(5000, weft::AUTO), [=](const auto& /*member*/) {
      weft::atomic_add(&real(), 1);
      weft::atomic_add(&locked(), {1, -1});
    });
  };
  {
    const std::jthread one(add);
    const std::jthread other(add);
  }
  CHECK(real() == 10'000);
  CHECK(locked() == weft::complex<double>(10'000, -10'000));
}

#ifdef WEFT_HAS_OPENMP
TEST_CASE("kernels launched inside the user's own parallel region are right") {
  const auto ones = make_ones();
  int right = 0;
#pragma omp parallel for num_threads(2) reduction(+ : right)
  for (int t = 0; t < 4; ++t) right += works(ones, 1 + t, 600) ? 1 : 0;
  CHECK(right == 4);
}

TEST_CASE("child: loops and products", "[.]") { CHECK(works(make_ones(), 3, 600)); }

TEST_CASE("fewer threads than were asked for still finish the work", "[child]") {
  CHECK(test::run_child("child: loops and products", "OMP_NUM_THREADS=8 OMP_THREAD_LIMIT=3").passed());
  CHECK(test::run_child("child: loops and products", "OMP_NUM_THREADS=8 OMP_DYNAMIC=true").passed());
}
#endif
