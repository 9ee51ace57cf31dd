// A user's program with each kind of kernel. It is itself clean under -Wconversion and -Wsign-conversion.
#include <cstdio>
#include <iostream>
#include <weft/sort.hpp>
#include <weft/weft.hpp>

namespace {

using weft::Index;
using weft::View;
constexpr Index n = 40;

int failures = 0;

void expect(const char* what, double found, double wanted) {
  if (weft::abs(found - wanted) < 1e-6) return;
  std::cerr << what << " gives " << found << ", and not " << wanted << '\n';
  ++failures;
}

template <class V>
double total(const V& values) {
  return static_cast<double>(weft::sum(values));
}

void loops() {
  const View<double*> x("x", n);
  const View<double**, weft::LayoutLeft> left("left", n, n);
  const View<double**, weft::LayoutRight> right("right", n, n);
  const weft::MDRangePolicy square({0, 0}, {n, n});
  weft::parallel_for(n, WEFT_LAMBDA(Index i) { x(i) = 2; });
  weft::parallel_for(square, WEFT_LAMBDA(Index i, Index j) { left(i, j) = x(i) + x(j); });
  weft::deep_copy(right, left);
  weft::deep_copy(weft::subview(right, weft::ALL, 3), 5.0);
  double sum = 0;
  double most = 0;
  weft::parallel_reduce(n, WEFT_LAMBDA(Index i, double& own) { own += x(i); }, sum);
  expect("a reduction", sum, 2 * n);
  weft::parallel_reduce(
      square, WEFT_LAMBDA(Index i, Index j, double& own) { own = weft::max(own, right(i, j)); },
      weft::Max<double>(most));
  expect("a reduction over a box", most, 5);
  weft::parallel_scan(n, WEFT_LAMBDA(Index i, double& own, bool) { own += x(i); }, sum);
  expect("a scan", sum, 2 * n);
}

// A body chooses the type of its indices.
template <class I>
void indices() {
  const View<I**> places("places", n, n);
  const weft::MDRangePolicy square({0, 0}, {n, n});
  weft::parallel_for(square, WEFT_LAMBDA(I i, I j) { places(i, j) = 1; });
  weft::parallel_for(n, WEFT_LAMBDA(I i) { places(i, i) = 2; });
  I sum = 0;
  weft::parallel_reduce(square, WEFT_LAMBDA(I i, I j, I & own) { own += places(i, j); }, sum);
  expect("a box of such indices", static_cast<double>(sum), n * n + n);
  weft::parallel_scan(n, WEFT_LAMBDA(I i, I & own, bool) { own += places(i, i); }, sum);
  expect("a scan of such indices", static_cast<double>(sum), 2 * n);
  weft::parallel_reduce(
      weft::TeamPolicy(1, 1),
      WEFT_LAMBDA(const weft::TeamPolicy<>::member_type& member, I& own) {
        weft::parallel_for(weft::TeamThreadRange(member, n), [&](I i) { places(i, 0) = 3; });
        member.team_barrier();
        I part = 0;
        weft::parallel_reduce(
            weft::ThreadVectorRange(member, n), [&](I i, I& inner) { inner += places(i, 0); }, part);
        weft::parallel_scan(
            weft::ThreadVectorRange(member, n), [&](I i, I& inner, bool) { inner += places(i, 0); }, part);
        own += part;
      },
      sum);
  expect("nested loops of such indices", static_cast<double>(sum), 3 * n);
}

void teams() {
  using Policy = weft::TeamPolicy<>;
  using Row = View<double*, Policy::execution_space::scratch_memory_space>;
  const View<double> sum("sum");
  const View<weft::complex<double>> locked("locked");
  weft::parallel_for(
      Policy(3, 2, 2).set_scratch_size(0, weft::PerTeam(Row::shmem_size(n))),
      WEFT_LAMBDA(const Policy::member_type& member) {
        const Row row(member.team_scratch(0), n);
        weft::parallel_scan(weft::TeamVectorRange(member, n), [&](Index i, double& own, bool final) {
          if (final) row(i) = own;
          own += 1;
        });
        member.team_barrier();
        double part = 0;
        weft::parallel_reduce(
            weft::TeamThreadRange(member, n), [&](Index i, double& own) { own += row(i); }, part);
        weft::single(weft::PerTeam(member), [&] {
          weft::atomic_add(&sum(), part);
          weft::atomic_add(&locked(), {0, 1});
        });
      });
  expect("teams", weft::create_mirror_view_and_copy(weft::HostSpace{}, sum)(), 1.5 * n * (n - 1));
  expect("atomics", weft::create_mirror_view_and_copy(weft::HostSpace{}, locked)().imag(), 3);
}

void arrays() {
  const auto counts = weft::linspace(1, 4, 4);
  const auto table = weft::eval(weft::expand_dims(counts, weft::Axis{1}) * counts);
  expect("a sum along an axis", total(weft::sum(table, weft::Axis{1})), 100);
  expect("cumsum", total(weft::cumsum(counts)), 20);
  weft::save_npy("features.npy", table);
  expect("a file", total(weft::load_npy<View<double**>>("features.npy")), 100);
  std::remove("features.npy");
  std::cout << table << '\n';
}

void containers() {
  const View<double*> samples("samples", n);
  weft::fill_uniform(samples, 1);
  weft::sort(samples);
  expect("sort", weft::to_vector(samples).back(), weft::maximum(samples));
  const weft::HashMap<Index> seen(100);
  const View<int*> digits("digits", 10);
  const weft::ScatterView scattered(digits);
  weft::parallel_for(
      n, WEFT_LAMBDA(Index i) {
        if (seen.insert(i / 2).success()) scattered.access()(i / 2 % 10) += 1;
      });
  scattered.contribute_into(digits);
  expect("a hash map", total(digits), 0.5 * n);
  expect("bins", total(weft::bin_by_key(digits, 3).permutation), 45);
}

template <class Layout>
void batches() {
  const View<double***, Layout> a("a", 8, 16, 16);
  const View<double***, Layout> c("c", 8, 16, 16);
  weft::deep_copy(a, 1.0);
  weft::blas::gemm_batched(1, a, a, 0, c);
  expect("gemm_batched", total(c), 8 * 16 * 16 * 16);
}

void complex_floats() {
  using Complex = weft::complex<float>;
  const View<Complex**> a("a", n, n);
  const View<Complex**> c("c", n, n);
  weft::assign(a, Complex(0, 1));
  weft::blas::gemm(1, a, weft::adjoint(a), 0, c);
  expect("a complex gemm", static_cast<double>(weft::abs(weft::sum(c))), n * n * n);
}

void halves() {
  const View<weft::half**> a("a", n, n);
  const View<float**> c("c", n, n);
  const View<float**> square("square", n, n);
  weft::deep_copy(a, weft::half(1));
  weft::blas::gemm(1, a, a, 0, c);
  expect("gemm of halves", total(c), n * n * n);
  weft::blas::gemm(1, c, c, 0, square, weft::blas::split_floats);
  expect("gemm with split_floats", weft::maximum(square), n * n * n);
}

void linear_algebra() {
  namespace blas = weft::blas;
  const auto a = weft::ones(n, n);
  const auto c = weft::zeros(n, n);
  const auto x = weft::ones(n);
  const auto y = weft::zeros(n);
  blas::gemm(1, a, a, 0, c);
  expect("gemm", total(c), n * n * n);
  blas::trsm(blas::Side::Left, blas::Triangle::Lower, blas::Diagonal::Unit, 1, a, c);
  expect("trsm", total(c), n * n);
  blas::gemv(1, a, x, 0, y);
  blas::axpy(2, x, y);
  expect("gemv, axpy and dot", blas::dot(x, y), n * (n + 2));
  weft::parallel_for(
      weft::TeamPolicy(1, weft::AUTO),
      WEFT_LAMBDA(const weft::TeamPolicy<>::member_type& team) { blas::team_gemm(team, 2, a, a, 0, c); });
  expect("team_gemm", total(c), 2 * n * n * n);

  const auto tall = weft::rand(weft::Seed{1}, n, 3);
  expect("least_squares", total(weft::least_squares(tall, weft::sum(tall, weft::Axis{1}))), 3);
  const std::vector<weft::Triplet<double>> entries{{0, 0, 2}, {0, 2, -1}, {1, 1, 5}};
  weft::spmv(1, weft::CsrMatrix<double>("sparse", n, n, entries), x, 0, y);
  expect("spmv", total(y), 6);
}

void graphs() {
  const auto x = weft::ones(n);
  const View<double> norm("norm");
  const weft::Graph graph = weft::record([&] {
    weft::blas::nrm2(norm, x);
    weft::blas::axpy(norm, x, x);
  });
  graph.launch();
  expect("a graph", total(x), n * (1 + weft::sqrt(double{n})));
}

}  // namespace

int main() {
  loops();
  indices<int>();
  indices<std::size_t>();
  teams();
  arrays();
  containers();
  batches<weft::LayoutLeft>();
  batches<weft::LayoutRight>();
  complex_floats();
  halves();
  linear_algebra();
  graphs();
  return failures;
}
