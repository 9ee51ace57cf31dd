// Views to and from NumPy's .npy files.
#pragma once

#include "weft/io/npy.hpp"
