// error: must take its value by reference
#include "weft/core.hpp"

void add(int& count, double& total) {
  weft::parallel_reduce(3, [](auto i, auto& n, auto sum) { n += (sum += i) > 0; }, count, total);
}
