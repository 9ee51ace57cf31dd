// Batches of linear systems on a CPU: each thread takes a share of them, and packs those that gain by it.
#pragma once

#include <algorithm>
#include <numeric>

#include "weft/kernels/cpu/packed_systems.hpp"

namespace WEFT_NAMESPACE::detail {

// Calls work(job, numbers) on each thread that has some of the systems.
template <class Space, class Job, class Work>
void share_systems(const Space& space, std::string_view label, const Job& job, const Work& work) {
  const bool parallel =
      job.count > 1 && job.work() * static_cast<double>(job.count) >= CpuKernels::least_parallel_pass;
  run_workers(space, label, parallel, job, [=](const Job& own, int rank, int count) {
    const Interval numbers = share_of(own.count, rank, count);
    if (numbers.size() > 0) work(own, numbers);
  });
}

// A walk through a triangle is no pattern that the hardware would follow.
template <class T>
[[gnu::always_inline]] inline void prefetch_system(const MatrixBatch<T>& batch, Index number) {
  const Index elements = Index{batch.rows()} * batch.columns();
  const auto bytes = elements * Index{sizeof(T)};
  if (batch.step != elements || bytes > CpuKernels::most_prefetched_system_bytes) return;
  for (Index at = 0; at < bytes; at += cache_line_bytes)
    prefetch<2>(address_of(batch.first.data, number * elements) + static_cast<Address>(at));
}

template <class Job>
void run_systems_in_place(const Job& job, Interval numbers) {
  for (Index number = numbers.begin; number < numbers.end; ++number) {
    if constexpr (Job::method != BatchMethod::tridiagonal) prefetch_system(job.a, number + 1);
    job(number);
  }
}

// Zeros at first, so that no padding holds numbers that are slow to compute with.
template <class T>
class ZeroedRoom {
 public:
  explicit ZeroedRoom(Index count) : room_(static_cast<std::size_t>(count) * sizeof(T)) {
    std::fill_n(data(), count, T{});
  }
  T* data() const { return room_.as<T>(); }

 private:
  Workspace<HostSpace> room_;
};

// Copies some matrices, or their upper triangles, to packed ones that lie `apart`, or back from them.
template <bool Packs, bool Upper, class T>
void move_packed(const MatrixBatch<T>& batch, Interval numbers, const PackedRows<T>& packed, Index apart) {
  const Matrix<T, true> a = batch[numbers.begin];
  const auto move = [](T& stored, T& copy) { (Packs ? copy : stored) = Packs ? stored : copy; };
  for (Index i = 0; i < a.rows; ++i) {
    const Index first = Upper ? i : 0;
    if (numbers.size() > 1) {
      for (Index j = first; j < a.columns; ++j) {
        prefetch(a.address(i + 1, j));
        for (Index m = 0; m < numbers.size(); ++m)
          move((&a(i, j))[m * batch.step], (&packed(i, j))[m * apart]);
      }
    } else if (a.column_stride == 1) {
      std::copy_n(Packs ? &a(i, first) : &packed(i, first), a.columns - first,
                  Packs ? &packed(i, first) : &a(i, first));
    } else {
      for (Index j = first; j < a.columns; ++j) move(a(i, j), packed(i, j));
    }
  }
}

template <class Job>
void factor_packed(const Job& job, Interval numbers) {
  using T = typename Job::value_type;
  using Rows = PackedRows<T>;
  constexpr bool is_lu = Job::method == BatchMethod::lu;
  const auto factor = for_elimination_vectors<T, void(Rows, int, T*, int*, int*)>([]<class Isa>(Isa) {
    using Steps = PackedElimination<Isa, T>;
    if constexpr (is_lu) {
      return &Isa::template run<Steps::lu, Rows, int, T*, int*, int*>;
    } else {
      return &Isa::template run<Steps::cholesky, Rows, int, T*, int*, int*>;
    }
  });
  const MatrixBatch<T> stored = is_lu ? job.a : job.a.transposed();
  const int n = stored.rows();
  // Interleaved matrices share their cache lines, so they are copied together.
  const Index together = stored.interleaved() ? min(numbers.size(), Index{cache_line_bytes / sizeof(T)}) : 1;
  const Index apart = Rows::size_for(n, n) + elimination_block;
  const ZeroedRoom<T> room(together * apart + Rows::size_for(n, 1));
  const ZeroedRoom<int> pivots(n);
  const Rows packed{room.data(), Rows::pitch_for(n)};
  for (Index first = numbers.begin; first < numbers.end; first += together) {
    const Interval some{first, min(first + together, numbers.end)};
    move_packed<true, !is_lu>(stored, some, packed, apart);
    for (Index number = some.begin; number < some.end; ++number) {
      factor({packed.data + (number - first) * apart, packed.pitch}, n, packed.data + together * apart,
             pivots.data(), &job.status[number](0, 0));
      for (int k = 0; is_lu && k < n; ++k) job.pivots[number](k, 0) = pivots.data()[k];
    }
    move_packed<false, !is_lu>(stored, some, packed, apart);
  }
}

template <DiagonalKind Kind, class T>
auto packed_substitution() {
  using Rows = PackedRows<T>;
  return for_elimination_vectors<T, void(Rows, int, Rows, int)>([]<class Isa>(Isa) {
    return &Isa::template run<PackedElimination<Isa, T>::template substitute<Kind>, Rows, int, Rows, int>;
  });
}

// Finds the row of b that the exchanges bring to each place, or returns false if a pivot is not a row.
template <class Job>
bool find_sources(const Job& job, [[maybe_unused]] Index number, int* source) {
  const int n = job.b.rows();
  std::iota(source, source + n, 0);
  for (int k = 0; Job::method == BatchMethod::lu && k < n; ++k) {
    const int pivot = job.pivots[number](k, 0);
    if (pivot < 0 || pivot >= n) return false;
    std::swap(source[k], source[pivot]);
  }
  return true;
}

// Each lane of a vector takes one of the systems, whose elements are neighbours.
template <class Job>
void solve_interleaved(const Job& job, Interval numbers) {
  using T = typename Job::value_type;
  constexpr bool is_lu = Job::method == BatchMethod::lu;
  const auto subtract = for_elimination_vectors<T, void(T*, const T*, const T*, Index, bool)>([]<class Isa>(
                                                                                                  Isa) {
    return &Isa::template run<PackedElimination<Isa, T>::subtract_lanes, T*, const T*, const T*, Index, bool>;
  });
  const int n = job.b.rows();
  const Index lanes = min(numbers.size(), CpuKernels::interleaved_systems);
  const ZeroedRoom<T> room(n * lanes);
  const ZeroedRoom<int> source(n);
  const PackedRows<T> x{room.data(), lanes};
  for (Index first = numbers.begin; first < numbers.end; first += lanes) {
    const Index count = min(lanes, numbers.end - first);
    const Matrix<const T, true> a = job.a[first];
    const auto divide = [&](int i) {
      for (Index m = 0; m < count; ++m)
        x(i, m) =
            divisor_of_diagonal<is_lu ? DiagonalKind::general : DiagonalKind::real>((&a(i, i))[m])(x(i, m));
    };
    for (int j = 0; j < job.b.columns(); ++j) {
      for (Index m = 0; m < count; ++m) {
        const bool valid = find_sources(job, first + m, source.data());
        for (int i = 0; i < n; ++i) x(i, m) = valid ? job.b[first + m](source.data()[i], j) : nan_of<T>();
      }
      for (int i = 0; i < n; ++i) {
        for (int k = 0; k < i; ++k) subtract(&x(i, 0), &x(k, 0), &a(i, k), count, false);
        if (!is_lu) divide(i);
      }
      for (int i = n - 1; i >= 0; --i) {
        for (int k = n - 1; k > i; --k)
          subtract(&x(i, 0), &x(k, 0), is_lu ? &a(i, k) : &a(k, i), count, !is_lu);
        divide(i);
        for (Index m = 0; m < count; ++m) job.b[first + m](i, j) = x(i, m);
      }
    }
  }
}

// The upper triangle is packed as a lower one, with its rows and columns reversed.
template <class Job>
void solve_packed(const Job& job, Interval numbers) {
  using T = typename Job::value_type;
  using Rows = PackedRows<T>;
  constexpr bool is_lu = Job::method == BatchMethod::lu;
  const auto forwards = packed_substitution<is_lu ? DiagonalKind::unit : DiagonalKind::real, T>();
  const auto backwards = packed_substitution<is_lu ? DiagonalKind::general : DiagonalKind::real, T>();
  const int n = job.b.rows();
  const int columns = job.b.columns();
  const ZeroedRoom<T> room(Rows::size_for(n, n) + Rows::size_for(n, columns));
  const ZeroedRoom<int> order(n);
  const Rows triangle{room.data(), Rows::pitch_for(n)};
  const Rows x{room.data() + Rows::size_for(n, n), Rows::pitch_for(columns)};
  for (Index number = numbers.begin; number < numbers.end; ++number) {
    const Matrix<const T, true> a = job.a[number];
    const Matrix<T, true> b = job.b[number];
    int* const source = order.data();
    const bool valid = find_sources(job, number, source);
    prefetch_system(job.a, number + 1);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) triangle(i, j) = a(i, j);
      for (int j = 0; j < columns; ++j) x(i, j) = valid ? b(source[i], j) : nan_of<T>();
    }
    forwards(triangle, n, x, columns);
    for (int i = 0, last = n - 1; i < n; ++i) {
      for (int j = 0; j <= i; ++j)
        triangle(i, j) = is_lu ? a(last - i, last - j) : weft::conj(a(last - j, last - i));
      if (i < last - i) std::swap_ranges(&x(i, 0), &x(i, 0) + columns, &x(last - i, 0));
    }
    backwards(triangle, n, x, columns);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < columns; ++j) b(i, j) = x(n - 1 - i, j);
    }
  }
}

template <class Space, class Job>
void CpuKernels::factor_batch(const Space& space, std::string_view label, const Job& job) {
  share_systems(space, label, job, [](const Job& own, Interval numbers) {
    if constexpr (Job::method != BatchMethod::tridiagonal) {
      if (own.a.rows() >= least_packed_order) return factor_packed(own, numbers);
    }
    run_systems_in_place(own, numbers);
  });
}

template <class Space, class Job>
void CpuKernels::solve_batch(const Space& space, std::string_view label, const Job& job) {
  share_systems(space, label, job, [](const Job& own, Interval numbers) {
    if constexpr (Job::method != BatchMethod::tridiagonal) {
      if (own.b.rows() >= least_packed_order && own.b.columns() >= least_packed_sides)
        return solve_packed(own, numbers);
      if (own.a.step == 1 && numbers.size() >= elimination_block) return solve_interleaved(own, numbers);
    }
    run_systems_in_place(own, numbers);
  });
}

// One thread's systems all use one workspace, which stays in its cache.
template <class Space, class Job>
void CpuKernels::tridiagonal_batch(const Space& space, std::string_view label, const Job& job) {
  share_systems(space, label, job, [](Job own, Interval numbers) {
    using T = typename Job::value_type;
    const Workspace<HostSpace> room(static_cast<std::size_t>(own.a.rows()) * 3 * sizeof(T));
    own.u = {{room.as<T>(), own.a.rows(), 3, 3, 1}, 0};
    run_systems_in_place(own, numbers);
  });
}

}  // namespace WEFT_NAMESPACE::detail
