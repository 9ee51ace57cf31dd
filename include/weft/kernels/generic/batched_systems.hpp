// Batches of small linear systems: the jobs, and the portable form, in which one thread takes each system.
#pragma once

#include "weft/backend/backend.hpp"
#include "weft/kernels/generic/manifest.hpp"
#include "weft/kernels/generic/tridiagonal.hpp"
#include "weft/kernels/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

enum class BatchMethod { lu, cholesky, tridiagonal };

// Matrices of one shape, a fixed step apart. A vector is one column. No extent exceeds an int.
template <class T>
struct MatrixBatch {
  Matrix<T, true> first;
  Index step = 0;

  WEFT_FORCE_INLINE Matrix<T, true> operator[](Index number) const { return first.moved_by(number * step); }
  WEFT_FORCE_INLINE int rows() const { return static_cast<int>(first.rows); }
  WEFT_FORCE_INLINE int columns() const { return static_cast<int>(first.columns); }
  WEFT_FORCE_INLINE MatrixBatch<const T> readonly() const { return {first.readonly(), step}; }

  WEFT_FORCE_INLINE MatrixBatch transposed() const {
    return {first.transposed().template with_layout<true>(), step};
  }

  WEFT_FORCE_INLINE auto vector(Index number) const {
    return [data = first.data + number * step, stride = first.row_stride](int i) -> T& {
      return data[i * stride];
    };
  }

  // Whether neighbouring matrices lie closer than neighbouring elements.
  WEFT_FORCE_INLINE bool interleaved() const { return step < first.row_stride && step < first.column_stride; }
};

// The matrices are not empty. Cholesky has no pivots.
template <class T, BatchMethod Method>
struct BatchFactors {
  using value_type = T;
  static constexpr BatchMethod method = Method;

  Index count;
  MatrixBatch<T> a;
  MatrixBatch<int> pivots;
  MatrixBatch<int> status;

  // `matrix` is the one of this number, or a copy of it.
  template <class Threads, class A>
  WEFT_FORCE_INLINE int factor(const Threads& threads, Index number, const A& matrix) const {
    if constexpr (Method == BatchMethod::lu) {
      return factor_small_lu<T>(threads, a.rows(), a.rows(), matrix, pivots.vector(number));
    } else {
      return factor_small_cholesky<T>(threads, a.rows(), matrix);
    }
  }

  // For a tridiagonal matrix.
  template <class Sweep>
  WEFT_FORCE_INLINE void sweep(Index number) const {
    status[number](0, 0) = factor_tridiagonal<T, Sweep>(a.rows(), a[number], pivots.vector(number));
  }

  WEFT_FUNCTION void operator()(Index number) const {
    if constexpr (Method == BatchMethod::tridiagonal) {
      sweep<OneThreadSweep>(number);
    } else {
      status[number](0, 0) = factor(OneThread{}, number, a[number]);
    }
  }

  // Roughly, in multiply-adds for one matrix.
  double work() const {
    const auto n = static_cast<double>(a.rows());
    return Method == BatchMethod::tridiagonal ? 50 * n : n * n * (n / 3 + 10);
  }
};

template <class T, BatchMethod Method>
struct BatchSolves {
  using value_type = T;
  static constexpr BatchMethod method = Method;

  Index count;
  MatrixBatch<const T> a;
  MatrixBatch<const int> pivots;
  MatrixBatch<T> b;

  template <class Threads>
  WEFT_FORCE_INLINE void solve(const Threads& threads, Index number) const {
    const Matrix<T, true> x = b[number];
    if constexpr (Method == BatchMethod::lu) {
      solve_by_lu<T>(threads, b.rows(), b.columns(), a[number], pivots.vector(number), x);
    } else {
      solve_by_cholesky<T>(threads, b.rows(), b.columns(), a[number], x);
    }
  }

  // For a tridiagonal matrix.
  template <class Sweep>
  WEFT_FORCE_INLINE void sweep(Index number) const {
    const Matrix<T, true> x = b[number];
    for (int j = 0; j < b.columns(); ++j) {
      solve_by_tridiagonal_lu<T, Sweep>(b.rows(), a[number], pivots.vector(number),
                                        [&](int i) -> T& { return x(i, j); });
    }
  }

  WEFT_FUNCTION void operator()(Index number) const {
    if constexpr (Method == BatchMethod::tridiagonal) {
      sweep<OneThreadSweep>(number);
    } else {
      solve(OneThread{}, number);
    }
  }

  double work() const {
    const auto n = static_cast<double>(b.rows());
    return (Method == BatchMethod::tridiagonal ? 30 : n + 10) * n * b.columns();
  }
};

template <class T>
struct TridiagonalSystems {
  using value_type = T;
  static constexpr BatchMethod method = BatchMethod::tridiagonal;

  Index count;
  MatrixBatch<const T> a;
  MatrixBatch<T> b;
  MatrixBatch<int> status;
  MatrixBatch<T> u{};  // workspace

  template <class Sweep>
  WEFT_FORCE_INLINE void sweep(Index number) const {
    // With no right side, b may have no memory to point into.
    const Matrix<T, true> x = b.columns() > 0 ? b[number] : b.first;
    status[number](0, 0) = solve_tridiagonal<T, Sweep>(a.rows(), b.columns(), a[number], u[number], x);
  }

  WEFT_FUNCTION void operator()(Index number) const { sweep<OneThreadSweep>(number); }

  std::size_t room_bytes() const { return static_cast<std::size_t>(3 * count * a.rows()) * sizeof(T); }

  TridiagonalSystems with_room(T* room, bool interleaved) const {
    const Index n = a.rows();
    if (interleaved) return {count, a, b, status, {{room, n, 3, 3 * count, count}, 1}};
    return {count, a, b, status, {{room, n, 3, 1, n}, 3 * n}};
  }

  double work() const { return 80.0 * a.rows() * b.columns(); }
};

template <class Space, class Job>
void GenericKernels::factor_batch(const Space& space, std::string_view label, const Job& job) {
  launch_range(space, label, Range{0, job.count}, job);
}

template <class Space, class Job>
void GenericKernels::solve_batch(const Space& space, std::string_view label, const Job& job) {
  launch_range(space, label, Range{0, job.count}, job);
}

template <class Space, class Job>
void GenericKernels::tridiagonal_batch(const Space& space, std::string_view label, const Job& job) {
  const Workspace room(space, job.room_bytes());
  launch_range(space, label, Range{0, job.count},
               job.with_room(room.template as<typename Job::value_type>(), true));
}

}  // namespace WEFT_NAMESPACE::detail
