// Defines `assign_tiles` for every manifest of this build.
#pragma once

#include "weft/kernels/cpu/assign_tiles.hpp"
#include "weft/kernels/kernels.hpp"
