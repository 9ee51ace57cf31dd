#include <cstdio>
#include <weft/weft.hpp>

int main() {
  const weft::Index n = 1000;
  weft::View<double*> x("x", n), y("y", n);  // zeroed, in the default memory space
  weft::View<double**> a("a", n, n);

  weft::parallel_for("fill", n, WEFT_LAMBDA(weft::Index i) { x(i) = 1; });
  weft::parallel_for("hilbert", weft::MDRangePolicy({0, 0}, {n, n}),
                     WEFT_LAMBDA(weft::Index i, weft::Index j) { a(i, j) = 1.0 / (i + j + 1); });
  weft::blas::gemv(1.0, weft::transpose(a), x, 0.0, y);

  double sum;
  weft::parallel_reduce("sum", n, WEFT_LAMBDA(weft::Index i, double& s) { s += y(i); }, sum);
  std::printf("%.17g\n", sum);
}
