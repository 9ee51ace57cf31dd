// error: WritableView
#include <weft/core.hpp>

void run(const weft::View<const int*>& a) { weft::deep_copy(a, 1); }
