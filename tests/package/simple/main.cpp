// A first program: sums 0 to 999 in the default execution space, and prints that space's name and the sum.
#include <cstdio>
#include <string>
#include <weft/core.hpp>

int main() {
  const weft::Index n = 1000;
  const weft::View<double*> x("x", n);
  weft::parallel_for("fill", n, WEFT_LAMBDA(weft::Index i) { x(i) = static_cast<double>(i); });
  double sum = 0;
  weft::parallel_reduce("sum", n, WEFT_LAMBDA(weft::Index i, double& partial) { partial += x(i); }, sum);
  std::printf("%s %g\n", std::string(weft::DefaultExecutionSpace::name()).c_str(), sum);
}
