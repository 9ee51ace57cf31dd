// The kernels of the checks study with every index checked, whatever the build's own setting.
#ifndef WEFT_BOUNDS_CHECK
#define WEFT_BOUNDS_CHECK
#endif

#include "kernels/guarded.hpp"

std::vector<study::Guarded> study::kernels_with_checks() { return kernels_of_this_file<Index, int>(); }
