// Defines the sort that each manifest names. On CUDA it brings in Thrust.
#pragma once

#include "weft/kernels/cpu/sort.hpp"
#include "weft/kernels/generic/sort.hpp"
#include "weft/kernels/gpu/sort.hpp"
