// The call of a host function stands in the user's own kernel.
#include <weft/core.hpp>

namespace {
int twice(int i) { return 2 * i; }
}  // namespace

int main() {
  const weft::View<int*> evens("evens", 10);
  weft::parallel_for(10, WEFT_LAMBDA(int i) { evens(i) = twice(i); });
}
