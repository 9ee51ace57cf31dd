// LU, Cholesky and triangular solves on a CPU, on a copy of one matrix whose rows are whole vectors.
//
// The order is Crout's: a tile takes all its products at once, so it is loaded and stored only once.
#pragma once

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/generic/batched_systems.hpp"

namespace WEFT_NAMESPACE::detail {

// Row after row, padded to whole blocks each way. Nothing flows from the padding to the elements.
template <class T>
struct PackedRows {
  T* data;
  Index pitch;

  [[gnu::always_inline]] T& operator()(Index i, Index j) const { return data[i * pitch + j]; }

  // An odd number of blocks, so that a column does not crowd into a few sets of the cache.
  static Index pitch_for(Index columns) {
    return (ceil_div(columns, elimination_block) | 1) * elimination_block;
  }
  static Index size_for(Index rows, Index columns) {
    return round_up(rows, elimination_block) * pitch_for(columns);
  }
};

template <class Isa, class T>
struct PackedElimination {
  static constexpr int block = elimination_block;
  using V = SimdOf<Isa, T>;
  using Rows = PackedRows<T>;
  using Tile = V[block];
  static_assert(block % V::size() == 0);

  [[gnu::always_inline]] static void subtract(V& c, const V& u, const V& l) {
    if constexpr (V::size() == 1 || (strict_fp && !Isa::fuses)) {
      c = V([&](int lane) WEFT_DETAIL_INLINED {
        T own = c[lane];
        subtract_product<T>(own, u[lane], l[lane]);
        return own;
      });
    } else {
      add_product_to(c, -u, l);
    }
  }

  [[gnu::always_inline]] static void subtract(V& c, const V& u, const T& l) { subtract(c, u, V(l)); }

  // c[m] -= u[m] l[m], or the same with the conjugate of l[m].
  static void subtract_lanes(T* c, const T* u, const T* l, Index count, bool conjugates) {
    Index m = 0;
    for (; !(is_complex<T> && conjugates) && m + V::size() <= count; m += V::size()) {
      V rest = V::load(c + m);
      subtract(rest, V::load(u + m), V::load(l + m));
      rest.store(c + m);
    }
    for (; m < count; ++m) subtract_product<T>(c[m], u[m], conjugates ? weft::conj(l[m]) : l[m]);
  }

  // Loads b's tile at (top, left), less the products of l(row, k) with b's first `depth` rows.
  template <class L>
  [[gnu::always_inline]] static void load_rest(Tile& tile, const Rows& b, Index top, Index left, Index depth,
                                               const L& l) {
    unrolled<block>([&](int r) WEFT_DETAIL_INLINED { tile[r] = V::load(&b(top + r, left)); });
    for (Index k = 0; k < depth; ++k) {
      const V u = V::load(&b(k, left));
      unrolled<block>([&](int r) WEFT_DETAIL_INLINED { subtract(tile[r], u, l(top + r, k)); });
    }
  }

  [[gnu::always_inline]] static void store(const Tile& tile, const Rows& to, Index top, Index left) {
    unrolled<block>([&](int r) WEFT_DETAIL_INLINED { tile[r].store(&to(top + r, left)); });
  }

  template <class D>
  [[gnu::always_inline]] static V divided(const V& v, const Divisor<D>& divide) {
    if constexpr (!is_complex<T>) {
      if (divide.has_reciprocal()) return v * divide(T{1});
    }
    T lanes[std::size_t{V::size()}];
    v.store(lanes);
    for (T& lane : lanes) lane = divide(lane);
    return V::load(lanes);
  }

  // Finds the unknowns of one block of b's rows, when those above it are known. The triangle has n rows.
  template <DiagonalKind Kind, class L>
  [[gnu::always_inline]] static void solve_rows(const Rows& b, Index top, Index n, Interval columns,
                                                const L& l) {
    decltype(divisor_of_diagonal<Kind>(T{})) divide[block];
    for (Index r = 0; Kind != DiagonalKind::unit && r < min(block, n - top); ++r)
      divide[r] = divisor_of_diagonal<Kind>(l(top + r, top + r));
    for (Index left = columns.begin; left < columns.end; left += V::size()) {
      Tile tile;
      load_rest(tile, b, top, left, top, l);
      unrolled<block>([&](int k) WEFT_DETAIL_INLINED {
        if constexpr (Kind != DiagonalKind::unit) tile[k] = divided(tile[k], divide[k]);
        WEFT_DETAIL_UNROLL_SMALL
        for (int r = 0; r < block; ++r) {
          if (r > k) subtract(tile[r], tile[k], l(top + r, top + k));
        }
      });
      store(tile, b, top, left);
    }
  }

  // The columns from `first` on are in `panel`, and go to `a` as they are finished. So each step can update
  // whole rows of the panel, and need not spare the columns before its own.
  [[gnu::always_inline]] static void factor_panel(const Rows& a, const Rows& panel, int first, int n,
                                                  int* pivots) {
    const auto key = [&](int i, int c) WEFT_DETAIL_INLINED { return pivot_key(panel(i, c)); };
    int best = OneThread::first_largest(first, n, [&](int i) WEFT_DETAIL_INLINED { return key(i, 0); });
    for (int c = 0, k = first; c < block && k < n; ++c, ++k) {
      pivots[k] = best;
      const RowMultiplier<T> multiplier_of(panel(best, c));
      V u[std::size_t{block / V::size()}];
      T finished[block];
      unrolled<block / V::size()>([&](int part) WEFT_DETAIL_INLINED {
        u[part] = V::load(&panel(best, part * V::size()));
        u[part].store(finished + part * V::size());
        V::load(&panel(k, part * V::size())).store(&panel(best, part * V::size()));
      });
      for (Index j = 0; best != k && j < n; j += V::size()) {
        const V own = V::load(&a(k, j));
        V::load(&a(best, j)).store(&a(k, j));
        own.store(&a(best, j));
      }
      WEFT_DETAIL_UNROLL_SMALL
      for (int j = 0; j < block; ++j) {
        if (j >= c) a(k, first + j) = finished[j];
      }
      best = k + 1;
      decltype(key(0, 0)) largest = 0;
      for (int i = k + 1; i < n; ++i) {
        const T multiplier = a(i, k) = multiplier_of(panel(i, c));
        unrolled<block / V::size()>([&](int part) WEFT_DETAIL_INLINED {
          V row = V::load(&panel(i, part * V::size()));
          subtract(row, u[part], multiplier);
          row.store(&panel(i, part * V::size()));
        });
        const auto own = key(i, (c + 1) % block);
        best = own > largest ? i : best;
        largest = own > largest ? own : largest;
      }
    }
  }

  // `room` holds one block of columns.
  static void lu(Rows a, int n, T* room, int* pivots, int* status) {
    const Rows panel{room, block};
    for (int first = 0; first < n; first += block) {
      for (int top = first; top < n; top += block) {
        for (int left = 0; left < block && first + left < n; left += V::size()) {
          Tile tile;
          load_rest(tile, a, top, first + left, first, a);
          store(tile, panel, top, left);
        }
      }
      factor_panel(a, panel, first, n, pivots);
      solve_rows<DiagonalKind::unit>(a, first, n, {first + block, n}, a);
    }
    *status = status_of_lu<T>(OneThread{}, n, a);
  }

  // `a` is the transpose of the lower triangle.
  static void cholesky(Rows a, int n, T* /*room*/, int* /*pivots*/, int* status) {
    const auto adjoint = [a](Index i, Index k) WEFT_DETAIL_INLINED { return weft::conj(a(k, i)); };
    int found = 0;
    for (int first = 0; first < n; first += block) {
      for (int left = first; left < min(first + block, n); left += V::size()) {
        Tile tile;
        load_rest(tile, a, first, left, first, adjoint);
        store(tile, a, first, left);
      }
      for (int k = first, end = static_cast<int>(min(first + block, n)); k < end; ++k) {
        const Real<T> root = root_of_pivot(found, weft::real(a(k, k)), k);
        const Divisor<Real<T>> divide(root);
        for (int left = first; left < end; left += V::size())
          divided(V::load(&a(k, left)), divide).store(&a(k, left));
        for (int left = first; left < end; left += V::size()) {
          const V u = V::load(&a(k, left));
          for (int i = k + 1; i < end; ++i) {
            V row = V::load(&a(i, left));
            subtract(row, u, adjoint(i, k));
            row.store(&a(i, left));
          }
        }
        a(k, k) = root;
      }
      solve_rows<DiagonalKind::real>(a, first, n, {first + block, n}, adjoint);
    }
    *status = found;
  }

  template <DiagonalKind Kind>
  static void substitute(Rows triangle, int n, Rows b, int columns) {
    for (int top = 0; top < n; top += block) solve_rows<Kind>(b, top, n, {0, columns}, triangle);
  }
};

// Returns choose(Isa{}) for the set in use, or for a narrower one if its vector is longer than a block.
template <class T, class Function, class Choose>
Function* for_elimination_vectors(const Choose& choose) {
  return for_instruction_set<Real<T>, Function>([&]<class Isa>(Isa) {
#if defined(__x86_64__)
    return choose(std::conditional_t<(lanes_of<Isa, T> > elimination_block), Avx2, Isa>{});
#else
    return choose(Isa{});
#endif
  });
}

}  // namespace WEFT_NAMESPACE::detail
