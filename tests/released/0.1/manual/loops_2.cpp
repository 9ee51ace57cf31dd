#include <cstdio>
#include <weft/core.hpp>

int main() {
  const weft::View<int*> odd("odd", 50);
  int count;
  weft::parallel_scan(100, WEFT_LAMBDA(int i, int& place, bool final) {
    if (i % 2 == 0) return;
    if (final) odd(place) = i;
    ++place;
  }, count);
  std::printf("kept %d\n", count);
}
