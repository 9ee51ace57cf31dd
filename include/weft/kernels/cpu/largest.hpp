// Finds a vector's largest element on a CPU. Each lane notes only in which block of vectors its largest lay,
// and those few elements are read again at the end.
#pragma once

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/generic/largest.hpp"
#include "weft/simd/maths.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
using Largest = ValLocScalar<Real<T>, Index>;

// So that a float can number the blocks.
inline constexpr Index most_searched_elements = Index{1} << 16;

// Searches the whole blocks among `count` contiguous elements, and returns their length. Both lanes of a
// complex element hold its size.
template <class Isa, class T>
[[gnu::always_inline]] inline Index search_blocks(const T* x, Index count, Largest<T>& best) {
  using R = Real<T>;
  using V = SimdOf<Isa, R>;
  constexpr int vectors = 4;
  constexpr Index lanes = lanes_of<Isa, T>;
  const Index blocks = count / (vectors * lanes);
  V largest;
  V block_of_largest;
  V number;
  V total;  // only to notice a NaN
  for (Index block = 0; block < blocks; ++block, number += R{1}) {
    V sizes[vectors];
    unrolled<vectors>([&](int v) WEFT_DETAIL_INLINED {
      sizes[v] = weft::abs(V::load(reinterpret_cast<const R*>(x + (block * vectors + v) * lanes)));
      if constexpr (is_complex<T>) sizes[v] += permuted<~0, 1>(sizes[v]);
    });
    total += (sizes[0] + sizes[1]) + (sizes[2] + sizes[3]);
    unrolled<vectors - 1>([&](int v) WEFT_DETAIL_INLINED {
      Isa::keep_greater(SimdAccess::lanes(sizes[0]), SimdAccess::lanes(sizes[v + 1]));
    });
    block_of_largest = weft::select(largest < sizes[0], number, block_of_largest);
    Isa::keep_greater(SimdAccess::lanes(largest), SimdAccess::lanes(sizes[0]));
  }
  if (blocks == 0 || std::isnan(weft::reduce_sum(total))) return 0;

  const R size = weft::reduce_max(largest);
  for (int lane = 0; lane < lanes; ++lane) {
    if (largest[lane * reals_in<T>] != size) continue;
    const Index first = static_cast<Index>(block_of_largest[lane * reals_in<T>]) * vectors * lanes + lane;
    for (Index i = first; i < first + vectors * lanes; i += lanes)
      keep_extreme_location<false>(best, {sum_of_parts(x[i]), i});
  }
  return blocks * vectors * lanes;
}

template <class Isa, class T>
[[gnu::always_inline]] inline void search_part(const CpuOperand<T>& x, Largest<T>& found) {
  Largest<T> best{sum_of_parts(x(0, 0)), 0};
  Index i = 0;
  if constexpr (std::is_floating_point_v<Real<T>>) {
    if (x.row_stride == 1) i = search_blocks<Isa>(x.data, x.rows, best);
  }
  for (; i < x.rows; ++i) {
    const Real<T> size = sum_of_parts(x(i, 0));
    if (!(size <= best.val) && beats<false>(size, best.val)) [[unlikely]]
      best = {size, i};
  }
  found = best;
}

template <class Space, class Vector>
Index CpuKernels::place_of_largest(const Space& space, std::string_view label, const Vector& x) {
  using T = std::remove_cvref_t<decltype(*x.data)>;
  const auto search = for_instruction_set<Real<T>, void(const Vector&, Largest<T>&)>(
      []<class Isa>(Isa) { return &Isa::template run<search_part<Isa, T>, const Vector&, Largest<T>&>; });
  const bool parallel = x.rows * reals_in<T> >= least_parallel_pass;
  const Index parts = parallel ? round_up(ceil_div(x.rows, most_searched_elements), space.concurrency()) : 1;
  const Workspace<HostSpace> workspace(static_cast<std::size_t>(parts) * sizeof(Largest<T>));
  auto* const of_part = workspace.as<Largest<T>>();
  run_workers(space, label, parallel, x, [=](const Vector& own, int rank, int count) {
    const Interval mine = share_of(parts, rank, count);
    for (Index part = mine.begin; part < mine.end; ++part) {
      const Interval rows = aligned_share_of(own.rows, cache_line_bytes, part, parts);
      of_part[part] = {0, largest_index};
      if (rows.size() == 0) continue;
      search(own.rows_in(rows), of_part[part]);
      of_part[part].loc += rows.begin;
    }
  });
  for (Index part = 1; part < parts; ++part) keep_extreme_location<false>(of_part[0], of_part[part]);
  return of_part[0].loc;
}

}  // namespace WEFT_NAMESPACE::detail
