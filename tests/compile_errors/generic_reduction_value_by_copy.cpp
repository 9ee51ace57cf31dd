// error: must take its value by reference
#include "weft/core.hpp"

void add(double& total) {
  weft::parallel_reduce(3, [](auto i, auto sum) { static_cast<void>(sum += i); }, total);
}
