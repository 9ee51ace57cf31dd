// A first program: one view, one loop and one reduction.
#include <weft/core.hpp>

int main() {
  const weft::Index n = 1000;
  const weft::View<double*> x("x", n);
  weft::parallel_for("fill", n, WEFT_LAMBDA(weft::Index i) { x(i) = static_cast<double>(i); });
  double sum = 0;
  weft::parallel_reduce("sum", n, WEFT_LAMBDA(weft::Index i, double& s) { s += x(i); }, sum);
  return sum == 499500 ? 0 : 1;
}
