// LU and Cholesky on a few columns of a panel, on a CPU. They look left: a column takes all its products in
// one pass, with its sums in registers.
#pragma once

#include "weft/kernels/cpu/interchanges.hpp"
#include "weft/kernels/cpu/largest.hpp"
#include "weft/kernels/generic/panel_columns.hpp"

namespace WEFT_NAMESPACE::detail {

// The last column of `a` loses each other one times its factor, and is then passed through `finish`, which
// takes a vector or a number.
template <class Isa, class T, class Finish>
[[gnu::always_inline]] inline void reduce_last_column(const Columns<T>& a, const T* factors,
                                                      const Finish& finish) {
  using V = SimdOf<Isa, T>;
  const Index count = a.columns - 1;
  const Index rows = a.rows;
  const Index pitch = a.column_stride;
  const T* const first = a.data;
  T* const column = a.data + (rows > 0 ? count * pitch : 0);
  Index i = 0;
  const auto take_rows = [&]<int Vectors>(std::integral_constant<int, Vectors>) WEFT_DETAIL_INLINED {
    for (; i + Index{Vectors} * V::size() <= rows; i += Index{Vectors} * V::size()) {
      V x[std::size_t{Vectors}];
      unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { x[v] = V::load(column + i + v * V::size()); });
      for (Index k = 0; k < count; ++k) {
        const V factor = strict_fp ? factors[k] : -factors[k];
        unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED {
          const V earlier = V::load(first + k * pitch + i + v * V::size());
          x[v] = strict_fp ? x[v] - earlier * factor : weft::multiply_add(earlier, factor, x[v]);
        });
      }
      unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED {
        finish(x[v]);
        x[v].store(column + i + v * V::size());
      });
    }
  };
  take_rows(std::integral_constant<int, 4>{});
  take_rows(std::integral_constant<int, 1>{});
  for (; i < rows; ++i) {
    T x = column[i];
    for (Index k = 0; k < count; ++k) x -= first[k * pitch + i] * factors[k];
    finish(x);
    column[i] = x;
  }
}

template <class Isa, class T>
[[gnu::always_inline]] inline void lu_columns_with(const LuColumns<T>& job) {
  const Columns<T> a = job.panel.block({job.columns.begin, job.panel.rows}, job.columns);
  Index* const pivots = job.pivots + job.columns.begin;
  for (Index j = 0; j < a.columns; ++j) {
    for (Index k = 0; k < j; ++k) {
      for (Index i = k + 1; i < j; ++i) a(i, j) -= a(i, k) * a(k, j);
    }
    reduce_last_column<Isa>(a.block({j, a.rows}, {0, j + 1}), &a(0, j),
                            [](auto& /*x*/) WEFT_DETAIL_INLINED {});
    Largest<T> largest{};
    search_part<Isa>(a.block({j, a.rows}, {j, j + 1}).readonly(), largest);
    pivots[j] = job.columns.begin + j + largest.loc;
    for (Index k = 0; k < a.columns; ++k) std::swap(a(j, k), a(j + largest.loc, k));
    const PivotDivisor<T> divide{a(j, j)};
    const Columns<T> below = a.block({j + 1, a.rows}, {j, j + 1});
    if (divide.has_reciprocal) {
      reduce_last_column<Isa, T>(
          below, nullptr, [factor = divide.reciprocal](auto& x) WEFT_DETAIL_INLINED { x = x * factor; });
    } else {
      for (Index i = 0; i < below.rows; ++i) below(i, 0) = divide(below(i, 0));
    }
  }
}

template <class Space, class Job>
void CpuKernels::lu_columns(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  for_instruction_set<Real<T>, void(const Job&)>(
      []<class Isa>(Isa) { return &Isa::template run<lu_columns_with<Isa, T>, const Job&>; })(job);
  const Interchanges<T> swaps{job.panel, job.pivots, job.columns, job.columns, false};
  interchange_columns(swaps, {0, job.columns.begin});
  interchange_columns(swaps, {job.columns.end, job.panel.columns});
  for (Index j = job.columns.begin; j < job.columns.end; ++j) job.pivots[j] += job.first_row;
  clear_zero_signs(space, label, job.panel.block({job.columns.begin, job.panel.rows}, job.columns));
}

template <class Isa, class T>
[[gnu::always_inline]] inline void cholesky_rows_with(const CholeskyColumns<T>& job) {
  const Interval rows{job.a.columns, job.a.rows};
  Array<T, FixedBlocks::leaf_columns<float>> factors;
  for (Index j = 0; j < job.a.columns; ++j) {
    for (Index k = 0; k < j; ++k) factors[k] = weft::conj(job.a(j, k));
    const Real<T> reciprocal = job.reciprocal(j);
    reduce_last_column<Isa>(job.a.block(rows, {0, j + 1}), factors.data(),
                            [reciprocal]<class V>(V& x) WEFT_DETAIL_INLINED {
                              if constexpr (AnySimd<V> && is_complex<T>) {
                                x = V([&](int lane) WEFT_DETAIL_INLINED { return x[lane] * reciprocal; });
                              } else {
                                x = x * reciprocal;
                              }
                            });
  }
}

template <class Space, class Job>
void CpuKernels::cholesky_columns(const Space& /*space*/, std::string_view /*label*/, const Job& job) {
  using T = typename Job::value_type;
  job.factor_square();
  for_instruction_set<Real<T>, void(const Job&)>(
      []<class Isa>(Isa) { return &Isa::template run<cholesky_rows_with<Isa, T>, const Job&>; })(job);
}

}  // namespace WEFT_NAMESPACE::detail
