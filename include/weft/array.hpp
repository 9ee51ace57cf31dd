// Whole-array programs: lazy expressions on views, their reductions and scans, and printing.
#pragma once

#include "weft/array/assign.hpp"
#include "weft/array/create.hpp"
#include "weft/array/operators.hpp"
#include "weft/array/print.hpp"
#include "weft/array/reduce.hpp"
#include "weft/array/scan.hpp"
