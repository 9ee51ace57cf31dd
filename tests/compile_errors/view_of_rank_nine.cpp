// error: at most 8 dimensions
#include <weft/core.hpp>

weft::View<double*********> a;
