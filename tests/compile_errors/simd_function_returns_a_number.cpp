// error: return a Simd of the same type
#include <weft/simd.hpp>

void run(const weft::View<float*>& x) {
  weft::simd_transform("sum", [](auto v) { return weft::reduce_sum(v); }, x, x);
}
