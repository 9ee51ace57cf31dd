// Solves Poisson's equation on a square by conjugate gradients, with no stored matrix.
//
// Under WEFT_STRICT_FP every back end prints the same residuals, to the last bit.
#include <cstdio>
#include <weft/weft.hpp>

namespace {

using weft::Index;
using Grid = weft::View<double**>;

constexpr Index n = 100;

auto points() { return weft::MDRangePolicy({0, 0}, {n, n}); }

// The 5-point Laplacian, negated, with zeros beyond the edges.
void apply(const Grid& out, const Grid& u) {
  weft::parallel_for(
      "laplacian", points(), WEFT_LAMBDA(Index i, Index j) {
        out(i, j) = 4 * u(i, j) - (i > 0 ? u(i - 1, j) : 0) - (i < n - 1 ? u(i + 1, j) : 0) -
                    (j > 0 ? u(i, j - 1) : 0) - (j < n - 1 ? u(i, j + 1) : 0);
      });
}

double dot(const Grid& a, const Grid& b) {
  double result = 0;
  weft::parallel_reduce(
      "dot", points(), WEFT_LAMBDA(Index i, Index j, double& sum) { sum += a(i, j) * b(i, j); }, result);
  return result;
}

}  // namespace

int main() {
  const Grid exact("exact", n, n);
  const Grid x("x", n, n);
  const Grid residual("residual", n, n);
  const Grid direction("direction", n, n);
  const Grid image("image", n, n);
  weft::fill_normal(exact, 1);
  apply(residual, exact);
  weft::deep_copy(direction, residual);

  double squared = dot(residual, residual);
  for (int iteration = 0; squared > 1e-20 && iteration < 1000; ++iteration) {
    std::printf("%4d %.17g\n", iteration, weft::sqrt(squared));
    apply(image, direction);
    const double length = squared / dot(direction, image);
    weft::blas::axpy(length, direction, x);
    weft::blas::axpy(-length, image, residual);
    const double before = squared;
    squared = dot(residual, residual);
    const double keep = squared / before;
    weft::parallel_for(
        "turn", points(),
        WEFT_LAMBDA(Index i, Index j) { direction(i, j) = residual(i, j) + keep * direction(i, j); });
  }

  weft::blas::axpy(-1, exact, x);
  const double error = weft::sqrt(dot(x, x) / dot(exact, exact));
  std::printf("relative error %.17g\n", error);
  return error < 1e-9 ? 0 : 1;
}
