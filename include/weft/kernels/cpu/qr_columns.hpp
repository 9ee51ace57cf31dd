// QR of a few columns of a panel, on a CPU. One pass finishes a step, and sums the products for the next.
#pragma once

#include "weft/kernels/cpu/in_place.hpp"
#include "weft/kernels/generic/qr_columns.hpp"
#include "weft/simd/maths.hpp"

namespace WEFT_NAMESPACE::detail {

// On some rows of the leaf's columns. After the last step, it scales them instead.
template <class Isa, class T>
[[gnu::always_inline]] inline void qr_pass_with(const Columns<T>& part, const QrSteps<T>& steps, int step,
                                                QrRow<T>& products) {
  using V = SimdOf<Isa, T>;
  constexpr int width = QrRow<T>::width;
  const Columns<T> a = part;
  const bool scales = step == a.columns;
  const QrRow<T> factors = scales ? steps.scales : steps.factors[max(step - 1, 0)];
  V sums[std::size_t{width}] = {};
  const auto take = [&](Index i, const auto& load, const auto& store) WEFT_DETAIL_INLINED {
    T* const row = a.data + i;
    if (scales) {
      for (int k = 0; k < step; ++k)
        store(load(row + k * a.column_stride) * V(factors.at[k]), row + k * a.column_stride);
      return;
    }
    const V before = step > 0 ? -load(row + (step - 1) * a.column_stride) : V{};
    const V own =
        weft::conj(weft::multiply_add(before, V(factors.at[step]), load(row + step * a.column_stride)));
    unrolled<width>([&](int k) WEFT_DETAIL_INLINED {
      if (k >= a.columns) return;
      V x = load(row + k * a.column_stride);
      if (k >= step && step > 0) {
        x = weft::multiply_add(before, V(factors.at[k]), x);
        store(x, row + k * a.column_stride);
      }
      sums[k] = weft::multiply_add(own, x, sums[k]);
    });
  };
  Index i = 0;
  for (; i + V::size() <= a.rows; i += V::size()) {
    take(
        i, [](const T* from) WEFT_DETAIL_INLINED { return V::load(from); },
        [](const V& x, T* to) WEFT_DETAIL_INLINED { x.store(to); });
  }
  if (const Index rest = a.rows - i; rest > 0) {
    take(
        i, [=](const T* from) WEFT_DETAIL_INLINED { return load_first<Isa>(from, rest); },
        [=](const V& x, T* to) WEFT_DETAIL_INLINED { store_first<Isa>(to, x, rest); });
  }
  unrolled<width>([&](int k) WEFT_DETAIL_INLINED { products.at[k] = weft::reduce_sum(sums[k]); });
}

template <class Space, class Job>
void CpuKernels::qr_columns(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  if constexpr (strict_fp) {
    GenericKernels::qr_columns(space, label, job);
  } else {
    const auto pass = for_instruction_set<Real<T>, void(const Columns<T>&, const QrSteps<T>&, int,
                                                        QrRow<T>&)>([]<class Isa>(Isa) {
      return &Isa::template run<qr_pass_with<Isa, T>, const Columns<T>&, const QrSteps<T>&, int, QrRow<T>&>;
    });
    const Columns<T> a = job.panel.block({job.columns.begin, job.panel.rows}, job.columns);
    const Index parts = min(max(a.rows / qr_part_rows, 1), most_parts);
    QrSteps<T> steps;
    Array<QrRow<T>, most_parts> sums;
    for (int step = 0; step <= a.columns; ++step) {
      const bool scales = step == a.columns;
      if (!scales && step > 0) pass(a.rows_in({step, step + 1}), steps, step, sums[0]);
      const Index first = scales ? step : step + 1;
      run_workers(space, label, parts > 1, a, [&](const Columns<T>& all, int rank, int threads) {
        const Interval mine = share_of(parts, rank, threads);
        for (Index part = mine.begin; part < mine.end; ++part) {
          const Interval rows = aligned_share_of(all.rows, 16, part, parts);
          pass(all.rows_in({max(rows.begin, first), rows.end}), steps, step, sums[part]);
        }
      });
      if (scales) break;
      steps.products = {};
      for (Index part = 0; part < parts; ++part) steps.products += sums[part];
      steps.take(job, step, stored_row(job, job.columns.begin + step));
    }
    for (Index i = 0; i < job.columns.end; ++i) steps.finish(job, i, stored_row(job, i));
  }
}

}  // namespace WEFT_NAMESPACE::detail
