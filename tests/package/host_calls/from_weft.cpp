// The call of a host function stands in one of weft's headers.
#include <weft/core.hpp>

namespace {
struct Total {
  WEFT_FUNCTION void operator()(int i, int& sum) const { sum += i; }
  void join(int& into, const int& from) const { into += from; }
};
}  // namespace

int main() {
  int sum = 0;
  weft::parallel_reduce(10, Total{}, sum);
}
