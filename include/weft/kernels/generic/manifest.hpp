// Lists every leaf kernel in its portable form, and the block sizes of a machine with very many threads.
//
// A back end's manifest derives from this one, and names what it overrides. The portable forms are the
// fallback, and the oracle against which the tests compare each override. A manifest only declares its
// kernels, so that a program compiles those that it uses. The comment on each names the file that defines it.
#pragma once

#include "weft/base/spaces.hpp"

namespace WEFT_NAMESPACE::detail {

struct GenericKernels {
  // The BLAS.
  static constexpr Index symv_diagonal_block = 256;
  static constexpr Index syrk_diagonal_block = 256;
  static constexpr Index mirrored_block_rows = 16;        // of a loop that reads half its elements transposed
  static constexpr Index panel_bytes = Index{128} << 20;  // what symm, syr2k and trmm copy at a time
};

}  // namespace WEFT_NAMESPACE::detail
