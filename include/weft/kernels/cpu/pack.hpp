// Copies blocks of a product's operands into the order in which the CPU kernel reads them.
//
// Both operands come as outer × depth. A complex product becomes a real one of twice the rows and depth: an
// element of A is the block [re, -im; im, re], and one of B is the column [re; im].
#pragma once

#include "weft/kernels/cpu/common.hpp"

namespace WEFT_NAMESPACE::detail {

// The rows of the micro-kernel's register tile, in elements of T.
template <class Isa, class T>
inline constexpr Index block_height = Index{CpuKernels::gemm_blocks<Isa>.vectors} * lanes_of<Isa, T>;

// Loads the real numbers of some operands as those of the sums.
template <class V, class Operand>
[[gnu::always_inline]] inline V load_reals(const Operand* from) {
  const auto* const reals = reinterpret_cast<const Real<Operand>*>(from);
  return V(V::template rebind<Real<Operand>>::load(reals));
}

// Packs what the vector paths leave: the rows from `first_row` on, at depths from `first_depth` on.
template <class Isa, class T, class Operand>
[[gnu::always_inline]] inline void pack_a_elements(const CpuOperand<Operand>& a, Real<T>* to, Index first_row,
                                                   Index first_depth) {
  constexpr Index reals = reals_in<T>;
  constexpr Index lanes = Isa::vector_bytes / sizeof(T);
  constexpr Index height = block_height<Isa, T>;
  for (Index i = first_row; i < a.rows; i += lanes) {
    Real<T>* const sliver = to + (i / height * height * a.columns * reals + i % height) * reals;
    const Index rows = min(lanes, a.rows - i);
    for (Index p = first_depth; p < a.columns; ++p) {
      Real<T>* const out = sliver + p * height * reals * reals;
      for (Index r = 0; r < lanes; ++r) {
        const T value = r < rows ? static_cast<T>(a(i + r, p)) : T{};
        if constexpr (is_complex<T>) {
          const Real<T> im = a.conjugated ? -value.imag() : value.imag();
          out[2 * r] = out[2 * (height + r) + 1] = value.real();
          out[2 * r + 1] = im;
          out[2 * (height + r)] = -im;
        } else {
          out[r] = value;
        }
      }
    }
  }
}

// Packs the rows that fill whole vectors, where columns are contiguous, and returns their number.
template <class Isa, class T, class Operand>
[[gnu::always_inline]] inline Index pack_a_columns(const CpuOperand<Operand>& a, Real<T>* to) {
  using V = SimdOf<Isa, Real<T>>;
  constexpr Index reals = reals_in<T>;
  constexpr Index lanes = V::size() / reals;
  constexpr Index height = block_height<Isa, T>;
  // Times this, complex numbers become their conjugates.
  [[maybe_unused]] const V flip([](int lane) WEFT_DETAIL_INLINED { return lane % 2 == 0 ? 1 : -1; });
  const Index rows = a.rows / lanes * lanes;
  // Several columns at once: each is too short for the prefetcher to get ahead of.
  for (Index first = 0; first < a.columns; first += 8) {
    const Index last = min(first + 8, a.columns);
    for (Index i = 0; i < rows; i += lanes) {
      Real<T>* out = to + ((i / height * a.columns + first) * height * reals + i % height) * reals;
      for (Index p = first; p < last; ++p, out += height * reals * reals) {
        __builtin_prefetch(&a(i, min(p + 8, a.columns - 1)), 0, 2);
        V part = load_reals<V>(&a(i, p));
        if constexpr (is_complex<T>) {
          if (a.conjugated) part *= flip;
          permuted<~0, 1>(part * flip).store(out + 2 * height);
        }
        part.store(out);
      }
    }
  }
  return rows;
}

// A becomes slivers as tall as the register tile, each stored depth after depth. The last vector is filled
// up with zeros.
template <class Isa, class T, class Operand>
[[gnu::always_inline]] inline void pack_a(const CpuOperand<Operand>& operand, Real<T>* to) {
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
            square[r] = load_reals<V>(&a(i + r, p));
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

// NOLINTBEGIN(bugprone-signed-char-misuse): operands of that type are numbers

// The kernel broadcasts B one number at a time, so packing need not transpose it. Either the columns of a
// sliver are interleaved, or they lie one after another.
template <class T>
bool packs_interleaved(const CpuOperand<T>& b) {
  return !is_complex<T> && b.row_stride == 1;
}

// The room for a column of packed B, in real numbers: an odd count of cache lines, to spread over the sets.
template <class Real>
Index packed_pitch(Index depth) {
  constexpr Index line = 64 / sizeof(Real);
  return (ceil_div(depth, line) | 1) * line;
}

template <class Isa, class T, class Operand>
[[gnu::always_inline]] inline void pack_b(const CpuOperand<Operand>& operand, Real<T>* __restrict to) {
  const CpuOperand<Operand> b = operand;
  constexpr Index width = CpuKernels::gemm_blocks<Isa>.columns;
  const Index pitch = packed_pitch<Real<T>>(b.columns * reals_in<T>);
  if constexpr (is_complex<T>) {
    for (Index first = 0; first < b.rows; first += width) {
      const Index last = min(first + width, b.rows);
      for (Index p = 0; p < b.columns; ++p) {
        for (Index j = first; j < last; ++j) {
          to[j * pitch + 2 * p] = b(j, p).real();
          to[j * pitch + 2 * p + 1] = b.conjugated ? -b(j, p).imag() : b(j, p).imag();
        }
      }
    }
  } else if (packs_interleaved(b)) {
    const Index whole = b.rows / width * width;
    for (Index first = 0; first < b.columns; first += 8) {
      const Index last = min(first + 8, b.columns);
      for (Index j = 0; j < whole; j += width) {
        for (Index p = first; p < last; ++p) {
          __builtin_prefetch(&b(j, min(p + 8, b.columns - 1)), 0, 2);
          T* const out = to + j * pitch + p * width;
          if constexpr (std::is_same_v<T, Operand>) {
            __builtin_memcpy(out, &b(j, p), width * sizeof(T));
          } else {
            for (Index c = 0; c < width; ++c) out[c] = static_cast<T>(b(j + c, p));
          }
        }
      }
      for (Index p = first; p < last; ++p) {
        for (Index j = whole; j < b.rows; ++j)
          to[whole * pitch + p * width + j - whole] = static_cast<T>(b(j, p));
      }
    }
  } else {
    using V = SimdOf<Isa, T>;
    const Index whole = b.column_stride == 1 ? b.columns / V::size() * V::size() : 0;
    for (Index j = 0; j < b.rows; ++j) {
      const Operand* const ahead = &b(min(j + 2, b.rows - 1), 0);
      for (Index p = 0; p < whole; p += V::size()) {
        __builtin_prefetch(ahead + p, 0, 2);
        load_reals<V>(&b(j, 0) + p).store(to + j * pitch + p);
      }
      for (Index p = whole; p < b.columns; ++p) to[j * pitch + p] = static_cast<T>(b(j, p));
    }
  }
}
// NOLINTEND(bugprone-signed-char-misuse)

}  // namespace WEFT_NAMESPACE::detail
