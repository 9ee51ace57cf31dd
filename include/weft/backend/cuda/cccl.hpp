// The types of NVIDIA's C++ libraries that views convert to.
#pragma once

#include <thrust/device_ptr.h>

#include <cuda/std/array>
#include <cuda/std/mdspan>

#include "weft/base/config.hpp"
