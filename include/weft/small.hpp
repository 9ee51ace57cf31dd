// Vectors and matrices of a size that is fixed at compile time, which a kernel keeps in registers.
#pragma once

#include "weft/small/arithmetic.hpp"
#include "weft/small/atomics.hpp"
#include "weft/small/cholesky.hpp"
#include "weft/small/eigh.hpp"
#include "weft/small/lu.hpp"
