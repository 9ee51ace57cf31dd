// error: take each of its arguments as any Simd by value
#include <weft/simd.hpp>

void run(const weft::View<float**>& a) {
  weft::simd_row_sums("sum", [](auto& sum, auto v) { sum += v; }, [](weft::Index, float) {}, a);
}
