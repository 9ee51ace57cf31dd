// Simd, the vector type, and the two loops that hand vectors to a kernel that is written once.
#pragma once

#include "weft/core.hpp"
#include "weft/simd/maths.hpp"
#include "weft/vectorized/row_sums.hpp"
#include "weft/vectorized/transform.hpp"
