// A library that uses weft without showing it in its interface.
#include "mixed.hpp"

// NOLINTNEXTLINE(misc-use-internal-linkage): bystander.cpp calls it, and may see no header of this library
int hidden_extent() { return static_cast<int>(weft::View<double*, weft::HostSpace>("x", 3).extent(0)); }
