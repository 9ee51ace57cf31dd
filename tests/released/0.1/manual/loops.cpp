#include <cstdio>
#include <weft/core.hpp>

int main() {
  using Peak = weft::ValLocScalar<double, weft::Index>;
  double sum;
  Peak peak;
  weft::parallel_reduce(100, WEFT_LAMBDA(weft::Index i, double& s, Peak& p) {
    const double height = i * (70.0 - i);
    s += height;
    if (height > p.val) p = {height, i};
  }, sum, weft::MaxLoc(peak));
  std::printf("sum %g, peak %g at %d\n", sum, peak.val, int(peak.loc));
}
