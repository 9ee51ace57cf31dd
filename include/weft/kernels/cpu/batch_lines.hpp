// Moves lines of neighbouring products' elements between memory and the buffers of interleaved_products.hpp.
#pragma once

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/generic/small_products.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr Index lines_packed_together = CpuKernels::lines_packed_together;

// One element of neighbouring products. The buffers of these are aligned to cache lines.
template <class T>
using BatchLine = Simd<T, static_cast<int>(CpuKernels::batch_line_bytes / sizeof(T)), NoVectors>;

// The lanes that have a product, if the first lane has this one.
template <class T>
Interval lanes_from(Index batch, Index count) {
  return {max(-batch, 0), min(count - batch, BatchLine<T>::size())};
}

// A line that is not aligned shares its first cache line with the one before, so this asks for the others.
[[gnu::always_inline]] inline void prefetch_line(Address line) {
  for (Address at = cache_line_bytes - 1; at < CpuKernels::batch_line_bytes; at += cache_line_bytes)
    prefetch<2>(line + at);
}

// `from` belongs to the first of the lanes. The other lanes become zero.
template <class T>
[[gnu::always_inline]] inline void load_line(BatchLine<T>& line, const T* from, Index step, Interval lanes) {
  if (step == 1 && lanes.size() == line.size()) {
    __builtin_memcpy(static_cast<void*>(&line), from, sizeof line);
  } else {
    line = {};
    for (Index lane = 0; lane < lanes.size(); ++lane)
      line.set(static_cast<int>(lanes.begin + lane), from[lane * step]);
  }
}

template <class T>
[[gnu::always_inline]] inline void store_line(const BatchLine<T>& line, T* to, Index step, Interval lanes) {
  if (step == 1 && lanes.size() == line.size()) {
    __builtin_memcpy(static_cast<void*>(to), &line, sizeof line);
  } else {
    for (Index lane = 0; lane < lanes.size(); ++lane)
      to[lane * step] = line[static_cast<int>(lanes.begin + lane)];
  }
}

// Replaces each vector of a line by change(vector, its first lane).
template <class Isa, class T, class Change>
[[gnu::always_inline]] inline void change_vectors(BatchLine<T>& line, const Change& change) {
  using V = SimdOf<Isa, T>;
  T* const lanes = SimdAccess::lanes(line).elements;
  unrolled<BatchLine<T>::size() / V::size()>([&](int v) WEFT_DETAIL_INLINED {
    change(V::load(lanes + v * V::size()), v * V::size()).store(lanes + v * V::size());
  });
}

// Stores an aligned line past the caches.
template <class Isa, class T>
[[gnu::always_inline]] inline void stream_batch_line(const BatchLine<T>& line, T* to) {
  using V = SimdOf<Isa, Real<T>>;
  unrolled<sizeof line / Isa::vector_bytes>([&](int v) WEFT_DETAIL_INLINED {
    const V part = V::load(reinterpret_cast<const Real<T>*>(&line) + v * V::size());
    Isa::stream(reinterpret_cast<Real<T>*>(to) + v * V::size(), SimdAccess::lanes(part));
  });
}

// An operand, as outer × depth, is packed in slivers of this many rows, each depth after depth. A ragged
// sliver repeats its last row.
inline constexpr int sliver_rows = 4;

template <class T>
Index packed_elements(const CpuOperand<T>& operand) {
  return round_up(operand.rows, sliver_rows) * operand.columns;
}

template <class T, class Visit>
[[gnu::always_inline]] inline void in_packed_order(const CpuOperand<T>& operand, const Visit& visit) {
  for (Index top = 0; top < operand.rows; top += sliver_rows) {
    for (Index e = 0; e < operand.columns * sliver_rows; ++e)
      visit(&operand(min(top + e % sliver_rows, operand.rows - 1), e / sliver_rows));
  }
}

// A complex product becomes a real one of twice the depth, so an element fills two lines: (re, im) and
// (-im, re) of A meet (re, re) and (im, im) of B.
template <class T>
[[gnu::always_inline]] inline void spread_parts([[maybe_unused]] BatchLine<T>* pair,
                                                [[maybe_unused]] bool of_a,
                                                [[maybe_unused]] bool conjugated) {
  if constexpr (is_complex<T>) {
    for (int lane = 0; lane < BatchLine<T>::size(); ++lane) {
      const Real<T> re = pair[0][lane].real();
      const Real<T> im = conjugated ? -pair[0][lane].imag() : pair[0][lane].imag();
      pair[0].set(lane, {re, of_a ? im : re});
      pair[1].set(lane, {of_a ? -im : im, of_a ? re : im});
    }
  }
}

// Packs these lanes of an operand at any step. `operand` is that of the first of them.
template <class T>
[[gnu::noinline]] void pack_lines(const CpuOperand<T>& operand, bool is_a, Index step, Interval lanes,
                                  BatchLine<T>* to) {
  in_packed_order(operand, [&](const T* element) {
    load_line(*to, element, step, lanes);
    spread_parts(to, is_a, operand.conjugated);
    to += reals_in<T>;
  });
}

// Packs whole lines of the operands whose batches are neighbours, a few elements at a time.
template <class T>
struct LineLoader {
  const Address* next;  // the elements of batch 0. After `end` come those of later lines, to be prefetched
  const Address* first_of_b;
  const Address* end;
  Index batch;
  BatchLine<T>* to;
  Index apart;  // the buffers of neighbouring lines

  [[gnu::always_inline]] void pack(Index count, const SmallProducts<T>& job) {
    WEFT_UNROLL_BY(1)
    for (; count > 0 && next < end; --count, ++next, to += reals_in<T>) {
      const Address ahead = next[CpuKernels::batch_lines_ahead] + address_step<T>(batch);
      const T* const from = pointer_to<T>(*next) + batch;
      unrolled<lines_packed_together>([&](int r) WEFT_DETAIL_INLINED {
        prefetch_line(ahead + address_step<T>(r * BatchLine<T>::size()));
        load_line(to[r * apart], from + r * BatchLine<T>::size(), 1, {0, BatchLine<T>::size()});
        spread_parts(to + r * apart, next < first_of_b,
                     next < first_of_b ? job.a.conjugated : job.b.conjugated);
      });
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
