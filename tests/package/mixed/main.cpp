// Takes a view through a host-only file, a shared library, a kernel of its own and Fortran.
#include <array>
#include <cstdio>
#include <numeric>
#include <string>

#include "mixed.hpp"

#if !defined(FROM_CXX_OPTIONS) || !defined(FROM_DEBUG_FLAGS) || defined(FROM_RELEASE_FLAGS)
#error "this file lacks the C++ flags of a Debug build"
#endif
static_assert(std::array{FROM_CXX_FLAGS}[1] == 2, "a definition with a comma arrives whole");
static_assert(__SSP_ALL__ > 0, "-fstack-protector-all reaches the host compiler");

extern "C" double fortran_total(const double* values, int count);

int main() {
  constexpr int n = 100;
  const weft::View<double*> x = make_twos(n);
  weft::parallel_for("add", n, WEFT_LAMBDA(weft::Index i) { x(i) += static_cast<double>(i); });
  const std::vector<double> values = download(x);
#ifdef WITH_FORTRAN
  const double total = fortran_total(values.data(), n);
#else
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
#endif
  std::printf("%s %g\n", std::string(weft::DefaultExecutionSpace::name()).c_str(), total);
}
