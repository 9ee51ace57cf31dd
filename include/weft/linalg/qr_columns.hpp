// QR of a few columns of a panel, on gemv: for a machine or a shape that has no leaf kernel.
#pragma once

#include "weft/blas/gemv.hpp"
#include "weft/kernels/reflector.hpp"
#include "weft/linalg/operands.hpp"

namespace WEFT_NAMESPACE::detail {

// From the products of column j with all the leaf's columns, below row j: finds its reflector, and row j of R
// and of L. Columns become reflectors only at the end.
template <class T>
struct FindQrRow {
  QrColumns<T> job;
  Index j;
  const T* products;
  T* factors;  // the multiple of column j that each later one loses
  T* scales;

  WEFT_FUNCTION void operator()(Index column) const {
    const Index own = column - job.columns.begin;
    const auto reflector = Reflector<T>::of(job.panel(j, j), weft::real(products[j - job.columns.begin]));
    const T with_v = job.panel(j, column) + weft::conj(reflector.scale * products[own]);
    if (column < j) {
      job.gram(j, column) = with_v * scales[own];
    } else if (column == j) {
      job.gram(j, j) = gram_diagonal(reflector.tau);
      job.r(j, j) = reflector.beta;
      scales[own] = reflector.scale;
    } else {
      const T loss = weft::conj(reflector.tau) * with_v;
      job.r(j, column) = job.panel(j, column) - loss;
      factors[own] = loss * reflector.scale;
    }
  }
};

template <class T>
struct SubtractMultiples {
  T* later;
  Index pitch;
  const T* column;
  const T* factors;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const {
    later[j * pitch + i] -= column[i] * factors[j];
  }
};

template <class T>
struct FinishReflectors {
  QrColumns<T> job;
  const T* scales;

  WEFT_FORCE_INLINE void operator()(Index i, Index own) const {
    const Index j = job.columns.begin + own;
    T& element = job.panel.data[j * job.panel.column_stride + i];
    if (i < job.columns.begin) job.r(i, j) = element;
    element = i > j ? element * scales[own] : T(i == j ? 1 : 0);
  }
};

template <class Space, class T>
void qr_columns(const Space& space, const char* label, const QrColumns<T>& job) {
  if (Kernels<Space>::qr_columns(space, label, job)) return;
  const Index count = job.columns.size();
  const ScratchMatrix<Space, T> room(space, count, 3);
  const Columns<T> products = room.matrix().columns_in({0, 1});
  T* const factors = &room.matrix()(0, 1);
  T* const scales = &room.matrix()(0, 2);
  for (Index own = 0; own < count; ++own) {
    const Index j = job.columns.begin + own;
    const Columns<T> below = job.panel.block({j + 1, job.panel.rows}, job.columns);
    const Columns<const T> column = below.columns_in({own, own + 1}).readonly();
    run_gemv(space, label, below.readonly().adjoint(), column, Update<T>{T{1}, T{0}, products});
    launch_range(space, label, Range{job.columns.begin, count, least_parallel_elements},
                 FindQrRow<T>{job, j, products.data, factors, scales});
    const Columns<T> later = below.columns_in({own + 1, count});
    launch_matrix(space, label, later.rows, later.columns,
                  SubtractMultiples<T>{later.data, later.column_stride, column.data, factors + own + 1});
  }
  launch_matrix(space, label, job.panel.rows, count, FinishReflectors<T>{job, scales});
}

}  // namespace WEFT_NAMESPACE::detail
