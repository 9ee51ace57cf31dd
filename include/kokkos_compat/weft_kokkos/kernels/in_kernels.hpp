// Small products and triangular solves inside a kernel, by one thread, by a team's members or by all its
// lanes.
#pragma once

#include "elements.hpp"

namespace KokkosBlas {

struct Mode {
  struct Serial {};
  struct Team {};
  struct TeamVector {};
};

struct Trans {
  struct NoTranspose {
    static constexpr char letter = 'N';
  };
  struct Transpose {
    static constexpr char letter = 'T';
  };
  struct ConjTranspose {
    static constexpr char letter = 'C';
  };
  struct ConjNoTranspose {
    static constexpr char letter = 'R';
  };
};

/// These choose nothing here.
struct Algo {
  struct Level3 {
    struct Unblocked {};
    struct Blocked {};
    struct CompactMKL {};
    using Default = Blocked;
  };
  using Level2 = Level3;
  using Gemm = Level3;
  using Trsm = Level3;
  using Gemv = Level2;
  using Trsv = Level2;
  using Tbsv = Level2;
  using LU = Level3;
  using SolveLU = Level3;
  using InverseLU = Level3;
  using Getrf = Level3;
  using Getrs = Level3;
  using Gbtrf = Level3;
  using Gbtrs = Level3;
  using Pbtrf = Level3;
  using Pbtrs = Level3;
  using Pttrf = Level3;
  using Pttrs = Level3;
};

namespace weft_detail {

// Those who share a call. Under Mode::Team each lane may have a problem of its own.
template <class Sharing, class Member>
struct Sharers {
  static constexpr auto level =
      std::is_same_v<Sharing, Mode::Team> ? weft::detail::TeamLevel::members : weft::detail::TeamLevel::all;

  const Member& member;

  WEFT_FORCE_INLINE bool alone() const {
    if constexpr (std::is_same_v<Sharing, Mode::Serial>) {
      return true;
    } else {
      return backend_of(member).template count<level>() == 1;
    }
  }

  WEFT_FORCE_INLINE void barrier() const {
    if constexpr (!std::is_same_v<Sharing, Mode::Serial>) member.team_barrier();
  }

  // Calls body(i, j) once for each pair. Neighbouring calls differ in i if `by_columns`.
  template <class Body>
  WEFT_FORCE_INLINE void for_each(Index rows, Index columns, bool by_columns, const Body& body) const {
    if constexpr (!std::is_same_v<Sharing, Mode::Serial>) {
      if (!alone()) {
        const auto inner = static_cast<int>(by_columns ? rows : columns);
        return weft::parallel_for(weft::detail::nested_range<level>(member, 0, rows * columns), [&](int k) {
          body(by_columns ? k % inner : k / inner, by_columns ? k / inner : k % inner);
        });
      }
    }
    for (Index j = 0; by_columns && j < columns; ++j) {
      for (Index i = 0; i < rows; ++i) body(i, j);
    }
    for (Index i = 0; !by_columns && i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) body(i, j);
    }
  }

  template <class V, class Body>
  WEFT_FORCE_INLINE void for_each(const V& view, const Body& body) const {
    for_each(view.extent_int(0), view.extent_int(1), V::rank.value == 1 || view.stride(0) <= view.stride(1),
             body);
  }
};

template <class Sharing, class Member>
WEFT_FORCE_INLINE Sharers<Sharing, Member> sharers(const Member& member) {
  return {member};
}

// op(view), where a vector is one column.
template <class V>
struct Operand {
  V view;
  bool transposed;
  bool conjugated;

  WEFT_FORCE_INLINE Index extent(int r) const {
    return static_cast<Index>(view.extent(transposed ? 1 - r : r));
  }
  WEFT_FORCE_INLINE decltype(auto) element(Index i, Index j) const {
    return at(view, transposed ? j : i, transposed ? i : j);
  }
  WEFT_FORCE_INLINE ValueOf<V> operator()(Index i, Index j) const {
    return conjugated_if<ValueOf<V>>(conjugated, element(i, j));
  }
};

template <class V>
WEFT_FORCE_INLINE Operand<V> operand(char mode, const V& view) {
  return {view, mode == 'T' || mode == 'C', mode == 'C' || mode == 'R'};
}

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_extents(const char* name,
                                                                              weft::Array<Index, 4> extents) {
  weft::detail::fail(weft::detail::Message()
                     << name << ": an operand of " << weft::detail::Joined{&extents[0], 2, "×"}
                     << " does not fit one of " << weft::detail::Joined{&extents[2], 2, "×"});
}

template <class A, class B, class C>
WEFT_FORCE_INLINE void check_product(const char* name, const Operand<A>& a, const Operand<B>& b, const C& c) {
  if (a.extent(1) != b.extent(0)) fail_extents(name, {a.extent(0), a.extent(1), b.extent(0), b.extent(1)});
  if (a.extent(0) != c.extent_int(0) || b.extent(1) != c.extent_int(1))
    fail_extents(name, {a.extent(0), b.extent(1), c.extent_int(0), c.extent_int(1)});
}

// Computes one square block of C = alpha A B + beta C. A block at the edge repeats its last row or column.
template <int Edge, class A, class B, class C>
struct Product {
  using T = ValueOf<C>;
  using Sum =
      std::conditional_t<weft::detail::ShortReal<T>, float, decltype(ValueOf<A>() * ValueOf<B>() + T())>;

  static constexpr int width = C::rank.value == 1 ? 1 : Edge;

  T alpha;
  Operand<A> a;
  Operand<B> b;
  T beta;
  C c;

  WEFT_FORCE_INLINE void operator()(Index block_row, Index block_column = 0) const {
    const Index i = block_row * Edge;
    const Index j = block_column * width;
    const Index last_row = a.extent(0) - 1;
    const Index last_column = b.extent(1) - 1;
    Sum sums[Edge][width] = {};
    for (Index k = 0, depth = alpha == T(0) ? 0 : a.extent(1); k < depth; ++k) {
      for (int p = 0; p < Edge; ++p) {
        const Sum left = a(weft::min(i + p, last_row), k);
        for (int q = 0; q < width; ++q) sums[p][q] += left * Sum(b(k, weft::min(j + q, last_column)));
      }
    }
    for (int p = 0; p < Edge; ++p) {
      for (int q = 0; q < width; ++q) {
        if (i + p > last_row || j + q > last_column) continue;
        const Sum kept = beta == T(0) ? Sum(0) : Sum(beta * read(c, i + p, j + q));
        at(c, i + p, j + q) = static_cast<T>(kept + Sum(alpha) * sums[p][q]);
      }
    }
  }
};

template <class Who, class Scalar, class A, class B, class C>
WEFT_FORCE_INLINE int multiply(const char* name, const Who& who, const Scalar& alpha, const Operand<A>& a,
                               const Operand<B>& b, const ValueOf<C>& beta, const C& c) {
  constexpr int edge = 4;
  check_product(name, a, b, c);
  if (who.alone() && a.extent(0) >= edge) {
    using Blocks = Product<edge, A, B, C>;
    who.for_each((a.extent(0) + edge - 1) / edge, (b.extent(1) + Blocks::width - 1) / Blocks::width, false,
                 Blocks{static_cast<ValueOf<C>>(alpha), a, b, beta, c});
  } else {
    who.for_each(c, Product<1, A, B, C>{static_cast<ValueOf<C>>(alpha), a, b, beta, c});
  }
  return 0;
}

// B = alpha A⁻¹ B, for a triangle of A. Each row of unknowns is found, and then taken out of the later rows.
template <class Who, class A, class B>
WEFT_FORCE_INLINE int solve(const Who& who, bool lower, bool unit, const ValueOf<B>& alpha,
                            const Operand<A>& a, const Operand<B>& b) {
  using T = ValueOf<B>;
  const Index size = b.extent(0);
  const Index columns = b.extent(1);
  if (a.extent(0) < size || a.extent(1) < size)
    fail_extents("trsm", {a.extent(0), a.extent(1), size, columns});
  if (alpha != T(1)) who.for_each(b.view, Store<B, Scaled<T, B>>{b.view, {alpha, b.view}});
  const bool by_columns = B::rank.value == 1 || (b.view.stride(0) <= b.view.stride(1)) != b.transposed;
  for (Index step = 0; step < size && alpha != T(0); ++step) {
    const Index pivot = lower ? step : size - 1 - step;
    const Index first = lower ? step + 1 : 0;
    who.barrier();
    if (!unit) {
      who.for_each(1, columns, false, [&](Index /*i*/, Index j) { b.element(pivot, j) /= a(pivot, pivot); });
      who.barrier();
    }
    who.for_each(size - 1 - step, columns, by_columns,
                 [&](Index i, Index j) { b.element(first + i, j) -= a(first + i, pivot) * b(pivot, j); });
  }
  return 0;
}

}  // namespace weft_detail
}  // namespace KokkosBlas
