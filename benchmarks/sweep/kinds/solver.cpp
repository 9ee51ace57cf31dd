// Conjugate gradients on the 5-point Laplacian. Both sides take the same five steps in each iteration.
#include "sweep/data.hpp"
#include "sweep/peers/peers.hpp"
#include "weft/graph.hpp"

namespace bench::sweep {
namespace {

using Instance = weft::DefaultExecutionSpace;
using Vector = Buffer<double>;
using Scalar = weft::View<double>;

void dot_into(const Instance& instance, const Scalar& result, const Vector& x, const Vector& y) {
  weft::parallel_reduce(
      "dot", weft::RangePolicy(instance, 0, x.size()),
      WEFT_LAMBDA(Index i, double& sum) { sum += x(i) * y(i); }, result);
}

void solve(const Instance& instance, int edge, int iterations, const Vector& x, const Vector& b,
           const Vector& r, const Vector& p, const Vector& q, Scalar squared, Scalar next,
           const Scalar& curvature) {
  const weft::RangePolicy all(instance, 0, edge * edge);
  const weft::MDRangePolicy points(instance, {0, 0}, {edge, edge});
  const weft::View<double**> u(p.data(), edge, edge);
  const weft::View<double**> image(q.data(), edge, edge);
  weft::parallel_for(
      "start", all, WEFT_LAMBDA(int i) {
        x(i) = 0;
        r(i) = p(i) = b(i);
      });
  dot_into(instance, squared, r, r);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    weft::parallel_for(
        "laplacian", points, WEFT_LAMBDA(int i, int j) {
          image(i, j) = 4 * u(i, j) - (i > 0 ? u(i - 1, j) : 0) - (i < edge - 1 ? u(i + 1, j) : 0) -
                        (j > 0 ? u(i, j - 1) : 0) - (j < edge - 1 ? u(i, j + 1) : 0);
        });
    dot_into(instance, curvature, p, q);
    weft::parallel_for(
        "step", all, WEFT_LAMBDA(int i) {
          const double length = squared() / curvature();
          x(i) += length * p(i);
          r(i) -= length * q(i);
        });
    dot_into(instance, next, r, r);
    weft::parallel_for("direction", all, WEFT_LAMBDA(int i) { p(i) = r(i) + next() / squared() * p(i); });
    std::swap(squared, next);
  }
}

void conjugate_gradients(Trial& trial, Index size) {
  const auto edge = static_cast<int>(size);
  const int n = edge * edge;
  const int iterations = std::min(edge, 50);
  trial.describe("double, ", n, " unknowns, ", iterations, " iterations");
  const auto zeros = Data<double>::zeros;
  const Vector b = Data<double>::noise(n, 1);
  const Vector x = zeros(n);
  const Vector vectors[] = {zeros(n), zeros(n), zeros(n)};
  const Scalar scalars[] = {Scalar("squared"), Scalar("next"), Scalar("curvature")};
  const Vector their_x = zeros(n);
  const Vector their_work = zeros(3 * n + 2 * iterations + 1);
  weft::fence();
  const Instance instance = Instance::create_instance();
  const weft::Graph graph = weft::record(instance, [&] {
    solve(instance, edge, iterations, x, b, vectors[0], vectors[1], vectors[2], scalars[0], scalars[1],
          scalars[2]);
  });
  const Action ours = [&] { graph.launch(); };
  const Action peer = peers::solver(their_x.data(), b.data(), their_work.data(), edge, iterations);
  ours();
  peer();
  Data<double>::require_close(x, their_x, 1e-9);
  trial.time(ours, peer, on_gpu ? "one CUDA graph" : "one OpenMP region");
}

}  // namespace

void add_solver(Catalogue& catalogue) {
  catalogue.draw(
      "cg", [](Trial& t) { conjugate_gradients(t, t.size(t.unless_quick(60, 6), t.unless_quick(600, 20))); });
  catalogue.fix("cg", [](Trial& t) { conjugate_gradients(t, t.unless_quick(150, 12)); });
}

}  // namespace bench::sweep
