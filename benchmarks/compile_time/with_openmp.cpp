// The same program in plain OpenMP, with the standard headers that a scientific code usually has.
#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

int main() {
  const std::size_t n = 1000;
  std::vector<double> x(n);
#pragma omp parallel for
  for (std::size_t i = 0; i < n; ++i) x[i] = static_cast<double>(i);
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (std::size_t i = 0; i < n; ++i) sum += x[i];
  return sum == 499500 ? 0 : 1;
}
