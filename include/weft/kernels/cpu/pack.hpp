// Copies blocks of a product's operands into the order in which the CPU kernel reads them.
//
// Both operands come as outer × depth. Packing converts them to the type of the sums, and conjugates them.
#pragma once

#include "weft/base/half.hpp"
#include "weft/kernels/cpu/common.hpp"

namespace WEFT_NAMESPACE::detail {

// The rows of the micro-kernel's register tile, in elements of T.
template <class Isa, class T>
inline constexpr Index block_height = Index{CpuKernels::gemm_blocks<Isa>.vectors} * lanes_of<Isa, T>;
template <class Isa, class T>
inline constexpr Index block_width = CpuKernels::gemm_blocks<Isa>.columns / reals_in<T>;

// NOLINTBEGIN(bugprone-signed-char-misuse): operands of that type are numbers

template <class V, class Operand>
[[gnu::always_inline]] inline V load_converted(const Operand* from, bool conjugated) {
  if constexpr (ShortReal<Operand>) {
    constexpr int lanes = V::size();
    typename V::value_type wide[std::size_t{lanes}];
    WEFT_DETAIL_KEEP_LOOP
    for (int lane = 0; lane < lanes; ++lane) wide[lane] = static_cast<float>(from[lane]);
    return V::load(wide);
  } else {
    return conjugated_if(conjugated, V(V::template rebind<Operand>::load(from)));
  }
}

// Packs what the vector paths leave: the rows from `first_row` on, at depths from `first_depth` on.
template <class Isa, class T, class Operand>
[[gnu::always_inline]] inline void pack_a_elements(const CpuOperand<Operand>& a, T* to, Index first_row,
                                                   Index first_depth) {
  constexpr Index lanes = lanes_of<Isa, T>;
  constexpr Index height = block_height<Isa, T>;
  for (Index i = first_row; i < a.rows; i += lanes) {
    T* const sliver = to + i / height * height * a.columns + i % height;
    const Index rows = min(lanes, a.rows - i);
    for (Index p = first_depth; p < a.columns; ++p) {
      if (rows < lanes) SimdOf<Isa, T>().store(sliver + p * height);
      for (Index r = 0; r < rows; ++r) sliver[p * height + r] = static_cast<T>(a.value(i + r, p));
    }
  }
}

// Packs the rows that fill whole vectors, where columns are contiguous, and returns their number.
template <class Isa, class T, class Operand>
[[gnu::always_inline]] inline Index pack_a_columns(const CpuOperand<Operand>& a, T* to) {
  using V = SimdOf<Isa, T>;
  constexpr Index height = block_height<Isa, T>;
  const Index rows = a.rows / V::size() * V::size();
  // Several columns at once: each is too short for the prefetcher to get ahead of.
  for (Index first = 0; first < a.columns; first += 8) {
    const Index last = min(first + 8, a.columns);
    for (Index i = 0; i < rows; i += V::size()) {
      T* out = to + (i / height * a.columns + first) * height + i % height;
      for (Index p = first; p < last; ++p, out += height) {
        __builtin_prefetch(&a(i, min(p + 8, a.columns - 1)), 0, 2);
        load_converted<V>(&a(i, p), a.conjugated).store(out);
      }
    }
  }
  return rows;
}

// A becomes slivers as tall as the register tile, each stored depth after depth. The last vector is filled
// up with zeros.
template <class Isa, class T, class Operand>
[[gnu::always_inline]] inline void pack_a(const CpuOperand<Operand>& operand, T* to) {
  const CpuOperand<Operand> a = operand;
  Index done = 0;
  if (a.row_stride == 1) {
    done = pack_a_columns<Isa, T>(a, to);
  } else if constexpr (!is_complex<T>) {
    using V = SimdOf<Isa, T>;
    constexpr Index height = block_height<Isa, T>;
    constexpr Index lanes = V::size();
    if (a.column_stride == 1) {
      done = a.rows / lanes * lanes;
      const Index depth = a.columns / lanes * lanes;
      for (Index i = 0; i < done; i += lanes) {
        const Index ahead = i + lanes < done ? lanes * a.row_stride : 0;
        for (Index p = 0; p < depth; p += lanes) {
          V square[std::size_t{V::size()}];
          unrolled<V::size()>([&](int r) WEFT_DETAIL_INLINED {
            __builtin_prefetch(&a(i + r, p) + ahead, 0, 2);
            square[r] = load_converted<V>(&a(i + r, p), false);
          });
          transpose_square(square);
          T* const out = to + i / height * height * a.columns + p * height + i % height;
          unrolled<V::size()>([&](int r) WEFT_DETAIL_INLINED { square[r].store(out + r * height); });
        }
      }
      if (depth < a.columns) pack_a_elements<Isa, T>(a.rows_in({0, done}), to, 0, depth);
    }
  }
  pack_a_elements<Isa, T>(a, to, done, 0);
}

// The kernel broadcasts B one number at a time, so packing need not transpose it. Either the columns of a
// sliver are interleaved, or they lie one after another.
template <class T>
bool packs_interleaved(const CpuOperand<T>& b) {
  return b.row_stride == 1;
}

// The room for a column of packed B: an odd count of cache lines, to spread over the sets.
template <class T>
Index packed_pitch(Index depth) {
  constexpr Index line = 64 / sizeof(T);
  return (ceil_div(depth, line) | 1) * line;
}

template <class Isa, class T, class Operand>
[[gnu::always_inline]] inline void pack_b(const CpuOperand<Operand>& operand, T* __restrict to) {
  const CpuOperand<Operand> b = operand;
  constexpr Index width = block_width<Isa, T>;
  const Index pitch = packed_pitch<T>(b.columns);
  if (packs_interleaved(b)) {
    const Index whole = b.rows / width * width;
    for (Index first = 0; first < b.columns; first += 8) {
      const Index last = min(first + 8, b.columns);
      for (Index j = 0; j < whole; j += width) {
        for (Index p = first; p < last; ++p) {
          __builtin_prefetch(&b(j, min(p + 8, b.columns - 1)), 0, 2);
          T* const out = to + j * pitch + p * width;
          if constexpr (std::is_same_v<T, Operand> && !is_complex<T>) {
            __builtin_memcpy(out, &b(j, p), width * sizeof(T));
          } else {
            for (Index c = 0; c < width; ++c) out[c] = static_cast<T>(b.value(j + c, p));
          }
        }
      }
      for (Index p = first; p < last; ++p) {
        for (Index j = whole; j < b.rows; ++j)
          to[whole * pitch + p * width + j - whole] = static_cast<T>(b.value(j, p));
      }
    }
  } else {
    using V = SimdOf<Isa, T>;
    const Index whole = b.column_stride == 1 ? b.columns / V::size() * V::size() : 0;
    for (Index j = 0; j < b.rows; ++j) {
      const Operand* const ahead = &b(min(j + 2, b.rows - 1), 0);
      for (Index p = 0; p < whole; p += V::size()) {
        __builtin_prefetch(ahead + p, 0, 2);
        load_converted<V>(&b(j, 0) + p, b.conjugated).store(to + j * pitch + p);
      }
      for (Index p = whole; p < b.columns; ++p) to[j * pitch + p] = static_cast<T>(b.value(j, p));
    }
  }
}
// NOLINTEND(bugprone-signed-char-misuse)

}  // namespace WEFT_NAMESPACE::detail
