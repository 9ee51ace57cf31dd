// Copies blocks of a product's operands into the order in which the CPU kernel reads them.
//
// Both operands come as outer × depth. A complex product becomes a real one of twice the rows and depth: an
// element of A is the block [re, -im; im, re], and one of B is the column [re; im].
#pragma once

#include "weft/tile/host/vector.hpp"
#include "weft/tile/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
using HostOperand = Matrix<const T, true>;

// Packs what the vector paths leave: the rows from `first_row` on, at depths from `first_depth` on.
template <class Isa, class T>
[[gnu::always_inline]] inline void pack_a_elements(const HostOperand<T>& a, Real<T>* to, Index first_row,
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
        const T value = r < rows ? a(i + r, p) : T{};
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
template <class Isa, class T>
[[gnu::always_inline]] inline Index pack_a_columns(const HostOperand<T>& a, Real<T>* to) {
  using S = Simd<Isa, Real<T>>;
  constexpr Index reals = reals_in<T>;
  constexpr Index lanes = S::lanes / reals;
  constexpr Index height = block_height<Isa, T>;
  [[maybe_unused]] typename S::Vector flip{};  // times this, complex numbers become their conjugates
  if constexpr (is_complex<T>) {
    for (int lane = 0; lane < S::lanes; ++lane) flip[lane] = lane % 2 == 0 ? 1 : -1;
  }
  const Index rows = a.rows / lanes * lanes;
  // Several columns at once: each is too short a run for the prefetcher to get ahead of.
  for (Index first = 0; first < a.columns; first += 8) {
    const Index last = min(first + 8, a.columns);
    for (Index i = 0; i < rows; i += lanes) {
      Real<T>* out = to + ((i / height * a.columns + first) * height * reals + i % height) * reals;
      for (Index p = first; p < last; ++p, out += height * reals * reals) {
        typename S::Vector part;
        __builtin_prefetch(&a(i, min(p + 8, a.columns - 1)), 0, 2);
        S::load(part, reinterpret_cast<const Real<T>*>(&a(i, p)));
        if constexpr (is_complex<T>) {
          if (a.conjugated) part *= flip;
          typename S::Vector turned;
          S::template exchange<1>(turned, part * flip, typename S::Lanes{});
          S::store(out + 2 * height, turned);
        }
        S::store(out, part);
      }
    }
  }
  return rows;
}

// A becomes slivers as tall as the register block, each stored depth after depth. The last vector is filled
// up with zeros.
template <class Isa, class T>
[[gnu::always_inline]] inline void pack_a(const HostOperand<T>& operand, Real<T>* to) {
  const HostOperand<T> a = operand;
  Index done = 0;
  if (a.row_stride == 1) {
    done = pack_a_columns<Isa>(a, to);
  } else if constexpr (!is_complex<T>) {
    using S = Simd<Isa, T>;
    constexpr Index height = block_height<Isa, T>;
    if (a.column_stride == 1) {
      done = a.rows / S::lanes * S::lanes;
      const Index depth = a.columns / S::lanes * S::lanes;
      for (Index i = 0; i < done; i += S::lanes) {
        const Index ahead = i + S::lanes < done ? S::lanes * a.row_stride : 0;
        for (Index p = 0; p < depth; p += S::lanes) {
          typename S::Vector square[S::lanes];
          unrolled<S::lanes>([&](int r) WEFT_DETAIL_INLINED {
            __builtin_prefetch(&a(i + r, p) + ahead, 0, 2);
            S::load(square[r], &a(i + r, p));
          });
          S::transpose(square);
          T* const out = to + i / height * height * a.columns + p * height + i % height;
          unrolled<S::lanes>([&](int r) WEFT_DETAIL_INLINED { S::store(out + r * height, square[r]); });
        }
      }
      if (depth < a.columns) pack_a_elements<Isa>(a.rows_in({0, done}), to, 0, depth);
    }
  }
  pack_a_elements<Isa>(a, to, done, 0);
}

// The kernel broadcasts B one number at a time, so packing need not transpose it. Either the columns of a
// sliver are interleaved, or they lie one after another.
template <class T>
bool packs_interleaved(const HostOperand<T>& b) {
  return !is_complex<T> && b.row_stride == 1;
}

// The room for a column of packed B, in real numbers: an odd count of cache lines, to spread over the sets.
template <class Real>
Index packed_pitch(Index depth) {
  constexpr Index line = 64 / sizeof(Real);
  return (ceil_div(depth, line) | 1) * line;
}

template <class Isa, class T>
[[gnu::always_inline]] inline void pack_b(const HostOperand<T>& operand, Real<T>* __restrict to) {
  const HostOperand<T> b = operand;
  const Index pitch = packed_pitch<Real<T>>(b.columns * reals_in<T>);
  if constexpr (is_complex<T>) {
    for (Index first = 0; first < b.rows; first += Isa::columns) {
      const Index last = min(first + Isa::columns, b.rows);
      for (Index p = 0; p < b.columns; ++p) {
        for (Index j = first; j < last; ++j) {
          to[j * pitch + 2 * p] = b(j, p).real();
          to[j * pitch + 2 * p + 1] = b.conjugated ? -b(j, p).imag() : b(j, p).imag();
        }
      }
    }
  } else if (packs_interleaved(b)) {
    const Index whole = b.rows / Isa::columns * Isa::columns;
    for (Index first = 0; first < b.columns; first += 8) {
      const Index last = min(first + 8, b.columns);
      for (Index j = 0; j < whole; j += Isa::columns) {
        for (Index p = first; p < last; ++p) {
          __builtin_prefetch(&b(j, min(p + 8, b.columns - 1)), 0, 2);
          __builtin_memcpy(to + j * pitch + p * Isa::columns, &b(j, p), Isa::columns * sizeof(T));
        }
      }
      for (Index p = first; p < last; ++p) {
        for (Index j = whole; j < b.rows; ++j) to[whole * pitch + p * Isa::columns + j - whole] = b(j, p);
      }
    }
  } else {
    using S = Simd<Isa, T>;
    const Index whole = b.column_stride == 1 ? b.columns / S::lanes * S::lanes : 0;
    for (Index j = 0; j < b.rows; ++j) {
      const T* const ahead = &b(min(j + 2, b.rows - 1), 0);
      for (Index p = 0; p < whole; p += S::lanes) {
        typename S::Vector part;
        __builtin_prefetch(ahead + p, 0, 2);
        S::load(part, &b(j, 0) + p);
        S::store(to + j * pitch + p, part);
      }
      for (Index p = whole; p < b.columns; ++p) to[j * pitch + p] = b(j, p);
    }
  }
}

}  // namespace WEFT_NAMESPACE::detail
