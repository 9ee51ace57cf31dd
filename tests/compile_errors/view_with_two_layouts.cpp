// error: a View takes at most one layout
#include <weft/core.hpp>

weft::View<double**, weft::LayoutLeft, weft::LayoutRight> a;
