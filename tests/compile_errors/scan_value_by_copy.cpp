// error: must take its value by reference
#include "weft/core.hpp"

void add() {
  weft::parallel_scan(3, [](int i, int sum, bool) { static_cast<void>(sum += i); });
}
