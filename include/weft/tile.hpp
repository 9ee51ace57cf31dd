// The tile interface: matrix products at the hardware's speed, inside kernels that are written once.
#pragma once

#include "weft/core.hpp"
#include "weft/tile/tile.hpp"
