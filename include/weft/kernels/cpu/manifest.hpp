// Lists the kernels and block sizes with which a CPU overrides those of generic/manifest.hpp.
#pragma once

#include "weft/kernels/generic/manifest.hpp"

namespace WEFT_NAMESPACE::detail {

struct CpuKernels : GenericKernels {
  // The BLAS.
  static constexpr Index symv_diagonal_block = 32;
  static constexpr Index syrk_diagonal_block = 96;
  static constexpr Index mirrored_block_rows = 64;
  static constexpr Index panel_bytes = Index{16} << 20;
};

}  // namespace WEFT_NAMESPACE::detail
