// The batched routines of Kokkos Kernels for band and tridiagonal matrices, which are stored as in LAPACK.
#pragma once

#include "batched_lu.hpp"

namespace KokkosBatched {
namespace weft_detail {

using KokkosBlas::weft_detail::at, KokkosBlas::weft_detail::conjugated_if;

// b = t⁻¹ b, for a triangle with `width` diagonals beside its main one.
template <class Triangle, class B>
WEFT_FORCE_INLINE void solve_band(bool lower, bool unit, int width, const Triangle& t, const B& b) {
  const int n = b.extent_int(0);
  for (int j = 0; j < b.extent_int(1); ++j) {
    for (int step = 0; step < n; ++step) {
      const int i = lower ? step : n - 1 - step;
      ValueOf<B> rest = at(b, i, j);
      for (int distance = step < width ? step : width; distance > 0; --distance) {
        const int k = lower ? i - distance : i + distance;
        rest -= t(i, k) * at(b, k, j);
      }
      at(b, i, j) = unit ? rest : rest / t(i, i);
    }
  }
}

// The same with op(T), where each column of `band` holds the diagonals of that column of T.
template <class Band, class B>
WEFT_FORCE_INLINE void solve_stored_band(char mode, bool lower, bool unit, int width, const Band& band,
                                         const B& b) {
  const bool transposed = mode == 'T' || mode == 'C';
  const int main_row = lower ? 0 : width;
  const auto element = [&](int i, int j) {
    return conjugated_if<ValueOf<Band>>(mode == 'C' || mode == 'R',
                                        transposed ? band(main_row + j - i, i) : band(main_row + i - j, j));
  };
  solve_band(lower != transposed, unit, width, element, b);
}

// `above` and `below` count the diagonals beside the main one.
template <class Band>
WEFT_FORCE_INLINE void check_band(const char* name, const Band& band, int below, int above, int columns) {
  if (below < 0 || above < 0)
    weft::detail::fail(weft::detail::Message()
                       << name << ": a band cannot have a negative number of diagonals");
  check_room(name, band, 2 * below + above + 1, columns);
}

}  // namespace weft_detail

template <class Triangle, class Operation, class Diagonal, class Algorithm>
struct SerialTbsv {
  template <class Band, class B>
  WEFT_FUNCTION static int invoke(const Band& band, const B& b, int width) {
    weft_detail::check_band("tbsv", band, 0, width, b.extent_int(0));
    weft_detail::solve_stored_band(Operation::letter, std::is_same_v<Triangle, Uplo::Lower>,
                                   Diagonal::use_unit_diag, width, band, b);
    return 0;
  }
};

/// Cholesky's factorisation. Returns 0, or the first column, counted from 1, whose pivot is not positive.
template <class Triangle, class Algorithm>
struct SerialPbtrf {
  template <class Band>
  WEFT_FUNCTION static int invoke(const Band& band) {
    const int n = band.extent_int(1);
    const int width = band.extent_int(0) - 1;
    weft_detail::check_band("pbtrf", band, 0, n == 0 ? 0 : width, n);
    // U's transpose is the lower factor of A's transpose.
    const auto l = [&](int i, int j) -> weft_detail::ValueOf<Band>& {
      return std::is_same_v<Triangle, Uplo::Lower> ? band(i - j, j) : band(width + j - i, i);
    };
    for (int k = 0; k < n; ++k) {
      const auto pivot = weft::real(l(k, k));
      if (!(pivot > 0)) return k + 1;
      const auto root = std::sqrt(pivot);
      const int end = n - k > width ? k + width + 1 : n;
      l(k, k) = root;
      for (int i = k + 1; i < end; ++i) {
        l(i, k) /= root;
        for (int j = k + 1; j <= i; ++j) l(i, j) -= l(i, k) * weft::conj(l(j, k));
      }
    }
    return 0;
  }
};

template <class Triangle, class Algorithm>
struct SerialPbtrs {
  template <class Band, class B>
  WEFT_FUNCTION static int invoke(const Band& band, const B& b) {
    constexpr bool lower = std::is_same_v<Triangle, Uplo::Lower>;
    if (b.size() == 0) return 0;
    weft_detail::check_room("pbtrs", band, 1, b.extent_int(0));
    weft_detail::solve_stored_band(lower ? 'N' : 'C', lower, false, band.extent_int(0) - 1, band, b);
    weft_detail::solve_stored_band(lower ? 'C' : 'N', lower, false, band.extent_int(0) - 1, band, b);
    return 0;
  }
};

/// L D Lᴴ of a tridiagonal matrix. It returns as SerialPbtrf does.
template <class Algorithm>
struct SerialPttrf {
  template <class D, class E>
  WEFT_FUNCTION static int invoke(const D& d, const E& e) {
    const int n = d.extent_int(0);
    weft_detail::check_room("pttrf", e, n - 1);
    for (int i = 0; i < n; ++i) {
      const auto pivot = weft::real(d(i));
      if (!(pivot > 0)) return i + 1;
      if (i + 1 == n) break;
      const weft_detail::ValueOf<E> beside = e(i);
      e(i) = beside / pivot;
      d(i + 1) -= weft::real(e(i) * weft::conj(beside));
    }
    return 0;
  }
};

template <class Triangle, class Algorithm>
struct SerialPttrs {
  template <class D, class E, class B>
  WEFT_FUNCTION static int invoke(const D& d, const E& e, const B& b) {
    using T = weft_detail::ValueOf<E>;
    constexpr bool lower = std::is_same_v<Triangle, Uplo::Lower>;
    const int n = b.extent_int(0);
    weft_detail::check_room("pttrs", d, n);
    weft_detail::check_room("pttrs", e, n - 1);
    const auto beside = [&](int i, int j) {
      return weft_detail::conjugated_if<T>(lower == (i < j), e(i < j ? i : j));
    };
    weft_detail::solve_band(true, true, 1, beside, b);
    for (int j = 0; j < b.extent_int(1); ++j) {
      for (int i = 0; i < n; ++i) weft_detail::at(b, i, j) /= weft::real(d(i));
    }
    weft_detail::solve_band(false, true, 1, beside, b);
    return 0;
  }
};

/// LU with partial pivoting. The first `below` rows of `band` are room for what the exchanges fill in. The
/// pivots count from 0. Returns 0, or the first column, counted from 1, whose pivot is zero or not finite.
template <class Algorithm>
struct SerialGbtrf {
  template <class Band, class Pivots>
  WEFT_FUNCTION static int invoke(const Band& band, const Pivots& pivots, int below, int above,
                                  int rows = -1) {
    using T = weft_detail::ValueOf<Band>;
    const int n = band.extent_int(1);
    const int m = rows < 0 ? n : rows;
    const int steps = m < n ? m : n;
    weft_detail::check_band("gbtrf", band, below, above, n);
    weft_detail::check_room("gbtrf", pivots, steps);
    const auto a = [&](int i, int j) -> T& { return band(below + above + i - j, j); };
    for (int j = 0; j < n; ++j) {
      for (int i = j > below + above ? j - below - above : 0; i < j - above; ++i) a(i, j) = T{0};
    }
    int status = 0;
    for (int k = 0; k < steps; ++k) {
      const int end = m - k > below ? k + below + 1 : m;
      const int best = weft::detail::OneThread::first_largest(
          k, end, [&](int i) { return weft::detail::pivot_key(a(i, k)); });
      pivots(k) = static_cast<weft_detail::ValueOf<Pivots>>(best);
      weft::detail::exchange_values(a(k, k), a(best, k));
      weft::detail::check_pivot(status, a(k, k), k);
      const weft::detail::RowMultiplier<T> multiplier_of(a(k, k));
      for (int i = k + 1; i < end; ++i) a(i, k) = multiplier_of(a(i, k));
      for (int j = k + 1; j < n && j <= k + below + above; ++j) {
        weft::detail::exchange_values(a(k, j), a(best, j));
        for (int i = k + 1; i < end; ++i) a(i, j) -= a(i, k) * a(k, j);
      }
    }
    return std::abs(status);
  }
};

template <class Operation, class Algorithm>
struct SerialGbtrs {
  template <class Band, class Pivots, class B>
  WEFT_FUNCTION static int invoke(const Band& band, const Pivots& pivots, const B& b, int below, int above) {
    constexpr char mode = Operation::letter;
    constexpr bool transposed = mode == 'T' || mode == 'C';
    const int n = b.extent_int(0);
    weft_detail::check_band("gbtrs", band, below, above, n);
    weft_detail::check_room("gbtrs", pivots, n);
    if constexpr (transposed) weft_detail::solve_stored_band(mode, false, false, below + above, band, b);
    for (int j = 0; j < b.extent_int(1); ++j) {
      const auto x = [&](int i) -> weft_detail::ValueOf<B>& { return weft_detail::at(b, i, j); };
      for (int step = 0; step + 1 < n; ++step) {
        const int k = transposed ? n - 2 - step : step;
        const auto other = static_cast<int>(pivots(k));
        if (other < 0 || other >= n) weft::abort("gbtrs: a pivot is not a row of the matrix");
        if constexpr (!transposed) weft::detail::exchange_values(x(k), x(other));
        for (int i = k + 1; i < n && i <= k + below; ++i) {
          const auto l = weft_detail::conjugated_if<weft_detail::ValueOf<Band>>(
              mode == 'C' || mode == 'R', band(below + above + i - k, k));
          x(transposed ? k : i) -= l * x(transposed ? i : k);
        }
        if constexpr (transposed) weft::detail::exchange_values(x(k), x(other));
      }
    }
    if constexpr (!transposed) weft_detail::solve_stored_band(mode, false, false, below + above, band, b);
    return 0;
  }
};

}  // namespace KokkosBatched
