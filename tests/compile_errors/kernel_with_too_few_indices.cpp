// error: one index for each dimension
#include <weft/core.hpp>

void run() {
  weft::parallel_for(weft::MDRangePolicy({0, 0}, {2, 2}), [](int) {});
}
