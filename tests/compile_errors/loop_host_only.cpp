// error: a host-only file cannot launch a kernel on the GPU
#include <weft/core.hpp>

void run() {
  weft::parallel_for(3, [](int) {});
}
