// All of weft.
#pragma once

#include "weft/blas.hpp"
#include "weft/core.hpp"
#include "weft/tile.hpp"
