// error: must take its value by reference
#include "weft/core.hpp"

void add(double& total) {
  weft::parallel_reduce(weft::TeamPolicy(1, 1), [](const auto&, const double&) {}, total);
}
