// What programs for Kokkos Kernels expect its utility header to bring in.
#pragma once

#include <iostream>
#include <sstream>

#include "KokkosKernels_ArithTraits.hpp"
#include "KokkosKernels_Error.hpp"
#include "KokkosKernels_PrintUtils.hpp"
#include "KokkosKernels_default_types.hpp"
