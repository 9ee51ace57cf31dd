// Assembles a diffusion problem with a varying conductivity from triplets, as a finite-element code would,
// and solves it by conjugate gradients with a Jacobi preconditioner.
#include <cstdio>
#include <weft/weft.hpp>

namespace {

using weft::Index;
constexpr Index edge = 60;
constexpr Index n = edge * edge;

// Each link between two nodes adds a 2 × 2 block. The nodes of one side are also tied to zero.
std::vector<weft::Triplet<double>> assemble() {
  std::vector<weft::Triplet<double>> triplets;
  const auto link = [&](Index a, Index b) {
    const double conductivity = a < n / 2 ? 1 : 100;
    triplets.insert(
        triplets.end(),
        {{a, a, conductivity}, {b, b, conductivity}, {a, b, -conductivity}, {b, a, -conductivity}});
  };
  for (Index node = 0; node < n; ++node) {
    if (node % edge + 1 < edge) link(node, node + 1);
    if (node + edge < n) link(node, node + edge);
    if (node % edge == 0) triplets.push_back({node, node, 1});
  }
  return triplets;
}

}  // namespace

int main() {
  const auto triplets = assemble();
  const weft::CsrMatrix<double> a("stiffness", n, n, triplets);
  std::vector<double> sums(n);
  for (const auto& entry : triplets)
    sums[static_cast<std::size_t>(entry.row)] += entry.row == entry.column ? entry.value : 0;
  const auto diagonal = weft::from_vector(sums);

  const auto exact = weft::rand(weft::Seed{1}, n);
  const auto x = weft::zeros(n);
  const auto residual = weft::zeros(n);
  const auto image = weft::zeros(n);
  weft::spmv(1, a, exact, 0, residual);
  const auto preconditioned = residual / diagonal;  // lazy, so it follows the residual
  const auto direction = weft::eval(preconditioned);

  double product = weft::sum(residual * preconditioned);
  int iterations = 0;
  for (; product > 1e-22 && iterations < 2000; ++iterations) {
    weft::spmv(1, a, direction, 0, image);
    const double length = product / weft::blas::dot(direction, image);
    x += length * direction;
    residual -= length * image;
    const double before = std::exchange(product, weft::sum(residual * preconditioned));
    weft::assign(direction, preconditioned + product / before * direction);
  }

  const double error = weft::maximum(weft::abs(x - exact));
  std::printf("%d iterations leave an error of %.1e\n", iterations, error);
  return error < 1e-9 ? 0 : 1;
}
