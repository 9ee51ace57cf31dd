// error: weft: .*write weft::maximum
#include <weft/array.hpp>

void run(const weft::View<double*>& x) { weft::max(x); }
