// Cholesky on a few columns of a panel, on a GPU: one kernel, in which each thread keeps a row in registers.
//
// Every block factors the square for itself, beside its own rows, so none waits for another. Each step moves
// a row down by one register, so the loop is not unrolled.
#pragma once

#include "weft/kernels/generic/panel_columns.hpp"
#include "weft/kernels/gpu/exchange.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
struct GpuCholeskyColumns {
  using R = Real<T>;
  static constexpr int width = GpuKernels::cholesky_leaf<T>;
  static constexpr int threads = 128;
  static constexpr int own_rows = threads - width;

  struct Shared {
    alignas(16) T column[3][width];  // of the square, from the diagonal down, before it is scaled
    bool stores_square;
  };

  // What one thread knows of its row.
  struct Row {
    int in_square;  // or `width`
    T* next;        // where its next element goes, or null
    int buffer = 0;
    R own_pivot = 0;
    R pivot = 0;  // of the step, with the reciprocal of its root and the row's element of L
    R reciprocal = 0;
    T element{};

    WEFT_DEVICE void start(const T* column, const T& unscaled) {
      pivot = weft::real(column[0]);
      reciprocal = strict_fp ? weft::rsqrt(pivot) : Gpu::reciprocal_root(pivot);
      element = unscaled * reciprocal;
    }
  };

  CholeskyColumns<T> job;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    Shared& shared = *static_cast<Shared*>(block.scratch);
    const int thread = static_cast<int>(Gpu::thread_index().x);
    const int count = static_cast<int>(job.a.columns);
    const Index i = thread < width ? thread : count + block.rank * own_rows + thread - width;
    const bool has_row = thread < width ? thread < count : i < job.a.rows;
    Gpu::await_earlier_kernels();
    T x[width];
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) x[k] = has_row && k < count && k <= i ? job.a(i, k) : T{};
    if (thread < width) {
      shared.column[0][thread] = x[0];
      shared.column[1][thread] = shared.column[2][thread] = T{};
    }
    // The last block to have read the square may write it.
    Gpu::block_barrier();
    if (thread == 0) {
      Gpu::Atomics::fence();
      shared.stores_square = GridBarrier(job.exchange).leave();
    }
    Gpu::block_barrier();
    const bool stores = has_row && (thread >= width || shared.stores_square);
    Row row{thread < width ? thread : width, stores ? &job.a(i, 0) : nullptr};
    row.start(shared.column[0], x[0]);
    take_steps<width>(shared, x, row, count);
    if (stores && thread < width) job.a(i, i) = std::sqrt(row.own_pivot);
  }

  // Takes the steps in which about `Open` columns are not finished. A step first updates and shares the next
  // column, whose root is then found while the other columns are updated.
  template <int Open>
  WEFT_DEVICE void take_steps(Shared& shared, T (&x)[width], Row& row, int count) const {
    constexpr int steps = width / 4;
    WEFT_UNROLL_BY(1)
    for (int j = width - Open; j < width - Open + steps && j < count; ++j) {
      const T* const column = shared.column[row.buffer];
      row.buffer = row.buffer == 2 ? 0 : row.buffer + 1;
      T* const next_column = shared.column[row.buffer];
      const R reciprocal = row.reciprocal;
      const T element = row.element;
      const T factor = element * reciprocal;
      const auto reduced = [&](int k) {
        return x[k] -
               (strict_fp ? element * weft::conj(column[k] * reciprocal) : factor * weft::conj(column[k]));
      };
      x[0] = reduced(1);
      if (row.in_square > j && row.in_square < width) next_column[row.in_square - j - 1] = x[0];
      Gpu::block_barrier();
      if (row.in_square == j) row.own_pivot = row.pivot;
      if (row.in_square > j && row.next != nullptr) row.next[j * job.a.column_stride] = element;
      row.start(next_column, x[0]);
      WEFT_UNROLL
      for (int k = 2; k < Open; ++k) x[k - 1] = reduced(k);
    }
    if constexpr (Open > steps) take_steps<Open - steps>(shared, x, row, count);
  }
};

template <class Space, class Job>
void GpuKernels::cholesky_columns(const Space& space, std::string_view label, const Job& job) {
  using Kernel = GpuCholeskyColumns<typename Job::value_type>;
  const Index blocks = max(ceil_div(job.a.rows - job.a.columns, Kernel::own_rows), 1);
  launch_blocks<Kernel::threads, 1, KernelStart::early>(
      space, label, {blocks, {Kernel::threads}, sizeof(typename Kernel::Shared)}, Kernel{job});
}

}  // namespace WEFT_NAMESPACE::detail
