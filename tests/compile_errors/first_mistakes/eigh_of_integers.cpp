// error: weft: .*eigh takes one matrix
#include <weft/linalg.hpp>

void run(const weft::View<int**>& a) { weft::eigh(a); }
