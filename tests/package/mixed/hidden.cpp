// A library that uses weft without showing it in its interface.
#include "mixed.hpp"

int hidden_extent() { return static_cast<int>(weft::View<double*, weft::HostSpace>("x", 3).extent(0)); }
