// QR of a few columns of a panel: the portable form.
//
// A step needs one sum: the products of its column with all the others, which also give the Gram matrix. It
// writes nothing to the panel. Each pass repeats the earlier steps on a row, and only the last stores it.
#pragma once

#include "weft/kernels/generic/manifest.hpp"
#include "weft/kernels/order.hpp"
#include "weft/kernels/reflector.hpp"
#include "weft/parallel/reduce.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
struct QrRow {
  static constexpr int width = FixedBlocks::qr_leaf_columns;

  T at[width] = {};

  WEFT_FORCE_INLINE QrRow& operator+=(const QrRow& other) {
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) at[k] += other.at[k];
    return *this;
  }

  WEFT_FORCE_INLINE void add_products(const QrRow& row, int step) {
    T own{};
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) own = k == step ? row.at[k] : own;
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) at[k] += weft::conj(own) * row.at[k];
  }
};

// What the steps so far have found. It starts as zeros.
template <class T>
struct QrSteps {
  static constexpr int width = QrRow<T>::width;

  QrRow<T> factors[std::size_t{width}];  // the multiple of a step's column that each later one loses
  QrRow<T> scales;                       // which turn the columns into reflectors
  QrRow<T> products;                     // of the conjugate of the step's column with each, below its row

  WEFT_FORCE_INLINE QrRow<T> applied_to(QrRow<T> row) const {
    WEFT_UNROLL
    for (int step = 0; step < width - 1; ++step) {
      WEFT_UNROLL
      for (int k = step + 1; k < width; ++k) {
        // Several kernels repeat this, and must agree to the bit where a column is all rounding error.
        if constexpr (strict_fp) {
          row.at[k] -= row.at[step] * factors[step].at[k];
        } else {
          subtract_product(row.at[k], row.at[step], factors[step].at[k]);
        }
      }
    }
    return row;
  }

  // Finds the reflector, and the step's row of R and of L.
  WEFT_FUNCTION void take(const QrColumns<T>& job, int step, const QrRow<T>& row) {
    const Index j = job.columns.begin + step;
    const auto reflector = Reflector<T>::of(row.at[step], weft::real(products.at[step]));
    job.gram(j, j) = gram_diagonal(reflector.tau);
    job.r(j, j) = reflector.beta;
    scales.at[step] = reflector.scale;
    for (int k = 0; k < job.columns.size(); ++k) {
      const T with_v = row.at[k] + weft::conj(reflector.scale) * products.at[k];
      const T loss = weft::conj(reflector.tau) * with_v;
      if (k < step) job.gram(j, job.columns.begin + k) = with_v * scales.at[k];
      if (k <= step) continue;
      job.r(j, job.columns.begin + k) = row.at[k] - loss;
      factors[step].at[k] = loss * reflector.scale;
    }
  }

  // Stores a row of the panel as a row of V.
  WEFT_FORCE_INLINE void finish(const QrColumns<T>& job, Index i, const QrRow<T>& row) const {
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) {
      const Index j = job.columns.begin + k;
      if (j >= job.columns.end) break;
      if (i < job.columns.begin) job.r(i, j) = job.panel(i, j);
      job.panel(i, j) = i > j ? row.at[k] * scales.at[k] : T(i == j ? 1 : 0);
    }
  }
};

template <class T>
WEFT_FORCE_INLINE QrRow<T> stored_row(const QrColumns<T>& job, Index i) {
  QrRow<T> row;
  WEFT_UNROLL
  for (int k = 0; k < row.width; ++k)
    row.at[k] = k < job.columns.size() ? job.panel(i, job.columns.begin + k) : T{};
  return row;
}

template <class T>
struct QrPass {
  QrColumns<T> job;
  QrSteps<T>* steps;
  int step;

  WEFT_FORCE_INLINE QrRow<T> current_row(Index i) const { return steps->applied_to(stored_row(job, i)); }
};

template <class T>
struct SumQrProducts : QrPass<T> {
  WEFT_FORCE_INLINE void operator()(Index i, QrRow<T>& sums) const {
    sums.add_products(this->current_row(i), this->step);
  }
};

template <class T>
struct TakeQrStep : QrPass<T> {
  WEFT_FUNCTION void operator()(Index i) const {
    this->steps->take(this->job, this->step, this->current_row(i));
  }
};

template <class T>
struct StoreReflectors : QrPass<T> {
  WEFT_FORCE_INLINE void operator()(Index i) const {
    this->steps->finish(this->job, i, this->current_row(i));
  }
};

template <class Space, class T, class TakeStep>
void take_qr_steps(const Space& space, std::string_view label, const QrColumns<T>& job,
                   const TakeStep& take_step) {
  const Workspace<typename Space::memory_space> room(space, sizeof(QrSteps<T>));
  QrPass<T> pass{job, room.template as<QrSteps<T>>(), 0};
  zero_bytes(space, pass.steps, sizeof(QrSteps<T>));
  for (; pass.step < job.columns.size(); ++pass.step) take_step(pass);
  launch_range(space, label, Range{0, job.panel.rows, least_parallel_elements / 8}, StoreReflectors<T>{pass});
}

template <class Space, class Job>
void GenericKernels::qr_columns(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  take_qr_steps(space, label, job, [&](const QrPass<T>& pass) {
    const Index j = job.columns.begin + pass.step;
    weft::parallel_reduce(label, RangePolicy<Space>(space, j + 1, job.panel.rows), SumQrProducts<T>{pass},
                          View<QrRow<T>, typename Space::memory_space>(&pass.steps->products));
    launch_range(space, label, Range{j, 1}, TakeQrStep<T>{pass});
  });
}

}  // namespace WEFT_NAMESPACE::detail
