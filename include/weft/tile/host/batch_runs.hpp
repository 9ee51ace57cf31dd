// Moves runs of neighbouring products' elements between memory and the buffers of interleaved_products.hpp.
#pragma once

#include "weft/tile/host/pack.hpp"
#include "weft/tile/host/tuning.hpp"
#include "weft/tile/small_products.hpp"

namespace WEFT_NAMESPACE::detail {

using host_tuning::runs_fed_together;

// One element of neighbouring products.
template <class T>
struct alignas(cache_line_bytes) BatchRun {
  static constexpr Index length = host_tuning::batch_run_bytes / sizeof(T);

  T values[std::size_t{length}];

  // The lanes that have a product, if the first lane has this one.
  static Interval lanes_from(Index batch, Index count) {
    return {max(-batch, 0), min(count - batch, length)};
  }

  // A run that is not aligned shares its first line with the run before, so this asks for the others.
  [[gnu::always_inline]] static void prefetch(Address run) {
    constexpr std::size_t bytes = sizeof values;
    for (std::size_t at = cache_line_bytes - 1; at < bytes; at += cache_line_bytes)
      detail::prefetch<2>(run + at);
  }

  // `from` belongs to the first of the lanes. The other lanes become zero.
  [[gnu::always_inline]] void load(const T* from, Index step, Interval lanes) {
    if (step == 1 && lanes.size() == length) {
      __builtin_memcpy(values, from, sizeof values);
    } else {
      *this = {};
      WEFT_UNROLL_BY(1)
      for (Index lane = 0; lane < lanes.size(); ++lane) values[lanes.begin + lane] = from[lane * step];
    }
  }

  [[gnu::always_inline]] void store(T* to, Index step, Interval lanes) const {
    if (step == 1 && lanes.size() == length) {
      __builtin_memcpy(to, values, sizeof values);
    } else {
      WEFT_UNROLL_BY(1)
      for (Index lane = 0; lane < lanes.size(); ++lane) to[lane * step] = values[lanes.begin + lane];
    }
  }

  // Stores an aligned run past the caches.
  template <class Isa>
  [[gnu::always_inline]] void stream(T* to) const {
    using S = Simd<Isa, Real<T>>;
    unrolled<sizeof values / Isa::vector_bytes>([&](int v) WEFT_DETAIL_INLINED {
      typename S::Vector part;
      S::load(part, reinterpret_cast<const Real<T>*>(values) + v * S::lanes);
      Isa::stream(reinterpret_cast<Real<T>*>(to) + v * S::lanes, part);
    });
  }
};

// An operand, as outer × depth, is packed in slivers of this many rows, each depth after depth. A ragged
// sliver repeats its last row.
inline constexpr int run_sliver = 4;

template <class T>
Index packed_elements(const HostOperand<T>& operand) {
  return round_up(operand.rows, run_sliver) * operand.columns;
}

template <class T, class Visit>
[[gnu::always_inline]] inline void in_packed_order(const HostOperand<T>& operand, const Visit& visit) {
  for (Index top = 0; top < operand.rows; top += run_sliver) {
    for (Index e = 0; e < operand.columns * run_sliver; ++e)
      visit(&operand(min(top + e % run_sliver, operand.rows - 1), e / run_sliver));
  }
}

// A complex product becomes a real one of twice the depth, so an element fills two runs: (re, im) and
// (-im, re) of A meet (re, re) and (im, im) of B.
template <class T>
[[gnu::always_inline]] inline void spread_parts([[maybe_unused]] BatchRun<T>* pair,
                                                [[maybe_unused]] bool of_a,
                                                [[maybe_unused]] bool conjugated) {
  if constexpr (is_complex<T>) {
    for (Index lane = 0; lane < BatchRun<T>::length; ++lane) {
      const Real<T> re = pair[0].values[lane].real();
      const Real<T> im = conjugated ? -pair[0].values[lane].imag() : pair[0].values[lane].imag();
      pair[0].values[lane] = {re, of_a ? im : re};
      pair[1].values[lane] = {of_a ? -im : im, of_a ? re : im};
    }
  }
}

// Packs these lanes of an operand at any step. `operand` is that of the first of them.
template <class T>
[[gnu::noinline]] void pack_runs(const HostOperand<T>& operand, bool is_a, Index step, Interval lanes,
                                 BatchRun<T>* to) {
  in_packed_order(operand, [&](const T* element) {
    to->load(element, step, lanes);
    spread_parts(to, is_a, operand.conjugated);
    to += reals_in<T>;
  });
}

// Packs whole runs of the operands whose batches are neighbours, a few elements at a time.
template <class T>
struct RunLoader {
  const Address* next;  // the elements of batch 0. After `end` come those of later runs, to be prefetched
  const Address* first_of_b;
  const Address* end;
  Index batch;
  BatchRun<T>* to;
  Index apart;  // the buffers of neighbouring runs

  [[gnu::always_inline]] void pack(Index count, const SmallProducts<T>& job) {
    WEFT_UNROLL_BY(1)
    for (; count > 0 && next < end; --count, ++next, to += reals_in<T>) {
      const Address ahead = next[host_tuning::batch_runs_ahead] + address_step<T>(batch);
      const T* const from = pointer_to<T>(*next) + batch;
      unrolled<runs_fed_together>([&](int r) WEFT_DETAIL_INLINED {
        BatchRun<T>::prefetch(ahead + address_step<T>(r * BatchRun<T>::length));
        to[r * apart].load(from + r * BatchRun<T>::length, 1, {0, BatchRun<T>::length});
        spread_parts(to + r * apart, next < first_of_b,
                     next < first_of_b ? job.a.conjugated : job.b.conjugated);
      });
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
