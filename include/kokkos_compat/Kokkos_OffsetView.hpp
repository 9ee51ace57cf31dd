// Kokkos's OffsetView is weft's.
#pragma once

#include "Kokkos_Core.hpp"

namespace Kokkos::Experimental {

using weft::OffsetView;  // NOLINT(misc-unused-using-decls)

}  // namespace Kokkos::Experimental
