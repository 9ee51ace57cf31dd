// Lists every leaf kernel in its portable form, and the block sizes of a machine with very many threads.
//
// A back end's manifest derives from this one, and names what it overrides. The portable forms are the
// fallback, and the oracle against which the tests compare each override. A manifest only declares its
// kernels, so that a program compiles those that it uses. The comment on each names the file that defines it.
#pragma once

#include "weft/base/spaces.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Key, class Value>
struct GenericSort;  // generic/sort.hpp
template <class Memory>
class GenericSpmv;  // generic/spmv.hpp

struct GenericKernels {
  // The BLAS.
  static constexpr Index symv_diagonal_block = 256;
  static constexpr Index syrk_diagonal_block = 256;
  static constexpr Index mirrored_block_rows = 16;        // of a loop that reads half its elements transposed
  static constexpr Index panel_bytes = Index{128} << 20;  // what symm, syr2k and trmm copy at a time

  // Sorting.
  template <class Key, class Value>
  using Sort = GenericSort<Key, Value>;
  static constexpr Index sort_chunk = 8;  // the elements that one thread writes in a pass; a power of two

  // Sparse matrices.
  template <class Memory>
  using Spmv = GenericSpmv<Memory>;
  static constexpr int spmv_lanes = 32;
  static constexpr int spmv_team_size = 4;  // each member takes one share of the entries
  static constexpr int spmv_loads = 8;      // that a lane keeps in flight
  static constexpr Index spmv_longest_packed_row = 96;

  // QR. Its recursion ends at a width that goes a column at a time. Unless the columns are long, the time
  // there is that of the launches, whatever the width.
  static constexpr Index qr_block = 128;
  static constexpr Index qr_unblocked_columns(Index rows) { return rows > 50'000 ? 8 : 64; }
  static constexpr Index rank_check_columns = 2048;  // of R's inverse, at a time

  // Arrays and random fills. Up to the two least counts, a launch on a CPU keeps to one thread.
  static constexpr int axis_reduction_width = 1;  // the neighbouring results of one iteration
  static constexpr Index least_parallel_points = 4096;
  static constexpr Index least_parallel_draws = 256;
};

}  // namespace WEFT_NAMESPACE::detail
