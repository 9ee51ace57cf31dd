// Lists the kernels and block sizes with which a CPU overrides those of generic/manifest.hpp.
#pragma once

#include "weft/kernels/generic/manifest.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Key, class Value>
struct CpuSort;  // cpu/sort.hpp
template <class Memory>
struct CpuSpmv;  // cpu/spmv.hpp

struct CpuKernels : GenericKernels {
  // The BLAS.
  static constexpr Index symv_diagonal_block = 32;
  static constexpr Index syrk_diagonal_block = 96;
  static constexpr Index mirrored_block_rows = 64;
  static constexpr Index panel_bytes = Index{16} << 20;

  // Sorting.
  template <class Key, class Value>
  using Sort = CpuSort<Key, Value>;
  static constexpr Index sort_shortest_run = 2048;

  // Sparse matrices. Work is counted in entries and rows.
  template <class Memory>
  using Spmv = CpuSpmv<Memory>;
  static constexpr Index spmv_least_parallel_work = 4'000;
  static constexpr Index spmv_chunk_work = 100'000;  // what a thread claims at a time
  static constexpr Index spmv_prefetch_entries = 256;

  // QR.
  static constexpr Index qr_unblocked_columns(Index /*rows*/) { return 8; }
  static constexpr Index rank_check_columns = 256;

  // Arrays.
  static constexpr int axis_reduction_width = 32;
};

}  // namespace WEFT_NAMESPACE::detail
