// error: weft: .*write solve\(a, b\)
#include <weft/linalg.hpp>

void run(const weft::View<double**>& a, const weft::View<float*>& b) { weft::solve(a, b); }
