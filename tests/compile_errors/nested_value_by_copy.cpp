// error: must take its value by reference
#include "weft/core.hpp"

void add(const weft::TeamPolicy<>::member_type& member, double& total) {
  weft::parallel_reduce(weft::TeamThreadRange(member, 3), [](int, float) {}, total);
}
