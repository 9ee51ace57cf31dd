// The product of each row of a matrix with one vector, on a CPU. Such a product reads each element once, so
// nothing is packed: the kernels stream the matrix in memory order.
#pragma once

#include "weft/backend/host/loops.hpp"
#include "weft/backend/host/workspace.hpp"
#include "weft/tile/host/pack.hpp"
#include "weft/tile/host/tuning.hpp"

namespace WEFT_NAMESPACE::detail {

// A null vector stands for all ones.
template <class T>
[[gnu::always_inline]] inline T element_of(const HostOperand<T>& x, Index p) {
  return x.data != nullptr ? x(p, 0) : T{1};
}

template <class T>
[[gnu::always_inline]] inline T add_row_elements(T sum, const HostOperand<T>& a, const HostOperand<T>& x,
                                                 Index i, Index first) {
  for (Index p = first; p < a.columns; ++p) {
    T element = a(i, p);
    if constexpr (is_complex<T>) element = a.conjugated ? conj(element) : element;
    sum += element * element_of(x, p);
  }
  return sum;
}

// A complex sum, from the sums of products of a's real and imaginary parts with x's.
template <class T, class R = Real<T>>
[[gnu::always_inline]] inline T combine_parts(bool conjugated, R re_re, R im_re, R re_im, R im_im) {
  return conjugated ? T(re_re + im_im, re_im - im_re) : T(re_re - im_im, re_im + im_re);
}

// Adds Count columns to the sums. The sums with x's imaginary parts follow those with its real parts.
template <class Isa, int Count, class T>
[[gnu::always_inline]] inline void add_columns(const HostOperand<T>& a, const HostOperand<T>& x, Index first,
                                               Real<T>* sums) {
  using S = Simd<Isa, Real<T>>;
  constexpr int reals = reals_in<T>;
  const Index length = a.rows * reals;
  const Index whole = length / S::lanes * S::lanes;
  const Real<T>* column[std::size_t{Count}];
  typename S::Vector factor[std::size_t{Count}][std::size_t{reals}];
  unrolled<Count>([&](int c) WEFT_DETAIL_INLINED {
    column[c] = reinterpret_cast<const Real<T>*>(&a(0, first + c));
    const T value = element_of(x, first + c);
    S::broadcast(factor[c][0], real(value));
    if constexpr (reals == 2) S::broadcast(factor[c][1], imag(value));
  });
  for (Index i = 0; i < whole; i += S::lanes) {
    unrolled<reals>([&](int part) WEFT_DETAIL_INLINED {
      typename S::Vector sum;
      S::load(sum, sums + part * length + i);
      unrolled<Count>([&](int c) WEFT_DETAIL_INLINED {
        typename S::Vector elements;
        S::load(elements, column[c] + i);
        Isa::multiply_add(sum, elements, factor[c][part]);
      });
      S::store(sums + part * length + i, sum);
    });
  }
  for (Index i = whole; i < length; ++i) {
    unrolled<reals>([&](int part) WEFT_DETAIL_INLINED {
      Real<T> sum = sums[part * length + i];
      unrolled<Count>([&](int c) WEFT_DETAIL_INLINED { sum += column[c][i] * factor[c][part][0]; });
      sums[part * length + i] = sum;
    });
  }
}

// Finishes Count rows. A row's sum does not depend on Count.
template <class Isa, int Count, class T>
[[gnu::always_inline]] inline void finish_rows(const HostOperand<T>& a, const HostOperand<T>& x, Index first,
                                               T* results) {
  using S = Simd<Isa, Real<T>>;
  constexpr int reals = reals_in<T>;
  const Index whole = a.columns * reals / S::lanes * S::lanes;
  typename S::Vector sums[std::size_t{Count}][std::size_t{reals}];
  unrolled<Count * reals>([&](int e)
                              WEFT_DETAIL_INLINED { sums[e / reals][e % reals] = typename S::Vector{}; });
  for (Index p = 0; p < whole; p += S::lanes) {
    typename S::Vector factor[std::size_t{reals}];
    S::load(factor[0], reinterpret_cast<const Real<T>*>(x.data) + p);
    if constexpr (reals == 2) S::template exchange<1>(factor[1], factor[0], typename S::Lanes{});
    unrolled<Count>([&](int r) WEFT_DETAIL_INLINED {
      typename S::Vector elements;
      S::load(elements, reinterpret_cast<const Real<T>*>(&a(first + r, 0)) + p);
      unrolled<reals>([&](int part)
                          WEFT_DETAIL_INLINED { Isa::multiply_add(sums[r][part], elements, factor[part]); });
    });
  }
  unrolled<Count>([&](int r) WEFT_DETAIL_INLINED {
    unrolled<reals>([&](int part) WEFT_DETAIL_INLINED { S::template fold<reals>(sums[r][part]); });
    if constexpr (reals == 2) {
      results[first + r] =
          combine_parts<T>(a.conjugated, sums[r][0][0], sums[r][1][1], sums[r][1][0], sums[r][0][1]);
    } else {
      results[first + r] = sums[r][0][0];
    }
  });
}

// Several short rows or columns at once are read out of order within a page, which hides the stream from the
// processor's prefetchers. This asks for the memory that follows, in order.
template <class T>
class ShortLinePrefetcher {
 public:
  ShortLinePrefetcher(const T* first, Index length, Index stride, Index count)
      : first_(reinterpret_cast<const char*>(first)), step_(stride * Index{sizeof(T)}) {
    const bool dense = length <= stride && stride < 2 * length;
    if (dense && step_ <= host_tuning::short_line_bytes && count * step_ >= host_tuning::least_fed_bytes)
      end_ = (count - 1) * step_;
  }

  // Call it before reading the lines up to this one.
  [[gnu::always_inline]] void reach(Index line) {
    const Index end = min(line * step_ + host_tuning::fed_bytes_ahead, end_);
    for (; next_ < end; next_ += Index{cache_line_bytes}) __builtin_prefetch(first_ + next_);
  }

 private:
  const char* first_;
  Index step_;
  Index next_ = 0;
  Index end_ = 0;
};

// `results` has room for two sums for each row. If rows are contiguous, x is too.
template <class Isa, class T>
[[gnu::always_inline]] inline void multiply_strip(const HostOperand<T>& matrix, const HostOperand<T>& vector,
                                                  T* results) {
  const HostOperand<T> a = matrix;
  const HostOperand<T> x = vector;
  constexpr int at_once = 8 / reals_in<T>;
  Index done = 0;
  if (a.row_stride == 1) {
    for (Index i = 0; i < a.rows * reals_in<T>; ++i) results[i] = T{};
    auto* const sums = reinterpret_cast<Real<T>*>(results);
    ShortLinePrefetcher<T> prefetcher(a.data, a.rows, a.column_stride, a.columns);
    for (; done + at_once <= a.columns; done += at_once) {
      prefetcher.reach(done + at_once);
      add_columns<Isa, at_once>(a, x, done, sums);
    }
    for (; done < a.columns; ++done) add_columns<Isa, 1>(a, x, done, sums);
    if constexpr (is_complex<T>) {
      for (Index i = 0; i < a.rows; ++i) {
        const T with_real = results[i];
        const T with_imag = results[a.rows + i];
        results[i] = combine_parts<T>(a.conjugated, with_real.real(), with_real.imag(), with_imag.real(),
                                      with_imag.imag());
      }
    }
    return;
  }
  constexpr Index lanes = Isa::vector_bytes / sizeof(T);
  const Index whole = a.column_stride == 1 ? a.columns / lanes * lanes : 0;
  if (whole > 0) {
    ShortLinePrefetcher<T> prefetcher(a.data, a.columns, a.row_stride, a.rows);
    for (; done + at_once <= a.rows; done += at_once) {
      prefetcher.reach(done + at_once);
      finish_rows<Isa, at_once>(a, x, done, results);
    }
    for (; done < a.rows; ++done) finish_rows<Isa, 1>(a, x, done, results);
  }
  for (Index i = 0; whole < a.columns && i < a.rows; ++i) {
    results[i] = add_row_elements(whole > 0 ? results[i] : T{}, a, x, i, whole);
  }
}

// Calls visit(i, part, sum) with the product of row i and x over each of `parts` parts of the depth.
template <HostExecutionSpace Space, class T, bool Left, class Visit>
void launch_gemv(const Space& space, std::string_view label, const Matrix<const T, Left>& matrix,
                 HostOperand<T> x, Index parts, const Visit& visit) {
  HostOperand<T> a = matrix.template with_layout<true>();
  if (a.rows == 1) a.row_stride = 0;  // so that a lone contiguous row is read as a row
  const auto multiply = for_instruction_set<Real<T>, void(const HostOperand<T>&, const HostOperand<T>&, T*)>(
      []<class Isa>(Isa) {
        return &Isa::template run<multiply_strip<Isa, T>, const HostOperand<T>&, const HostOperand<T>&, T*>;
      });
  const bool gathers = a.row_stride != 1 && a.column_stride == 1 && (x.row_stride != 1 || x.data == nullptr);
  const Workspace<HostSpace> gathered(gathers ? static_cast<std::size_t>(a.columns) * sizeof(T) : 0);
  if (gathers) {
    for (Index p = 0; p < a.columns; ++p) gathered.as<T>()[p] = element_of(x, p);
    x = {gathered.as<T>(), a.columns, 1, 1};
  }

  // Strips of columns start at whole vectors, so the same rows are left to scalar code at any thread count.
  const Index unit = a.row_stride == 1 ? 64 : 8;
  const bool parallel = a.rows * a.columns * reals_in<T> >= host_tuning::least_parallel_rows;
  constexpr Index longest = host_tuning::strip_bytes / sizeof(T) / reals_in<T>;
  const Index wanted = parallel ? ceil_div(space.concurrency(), parts) : 1;
  const Index strips = min(round_up(ceil_div(a.rows, longest), wanted), ceil_div(a.rows, unit));
  run_workers(space, label, parallel && strips * parts > 1, visit,
              [&](const Visit& own, int rank, int count) {
                const Workspace<HostSpace> sums(host_tuning::strip_bytes);
                const Interval jobs = share_of(strips * parts, rank, count);
                for (Index job = jobs.begin; job < jobs.end; ++job) {
                  const Index part = job / strips;
                  const Interval rows = aligned_share_of(a.rows, unit, job % strips, strips);
                  const Interval depth = aligned_share_of(a.columns, split_k_unit, part, parts);
                  T* const results = sums.as<T>();
                  multiply(a.rows_in(rows).columns_in(depth), x.rows_in(depth), results);
                  for (Index i = 0; i < rows.size(); ++i) own(rows.begin + i, part, results[i]);
                }
              });
}

// Into how many parts to cut the depth, so that many threads can each read long runs. It ignores the thread
// count, so that the bits do too.
template <HostExecutionSpace Space, class T, bool Left>
Index gemv_split_k(const Space& /*space*/, const Matrix<const T, Left>& a) {
  const Index strips = ceil_div(a.rows, Left ? host_tuning::strip_bytes / Index{sizeof(T)} : 8);
  const Index most = a.columns / max(512, host_tuning::least_parallel_rows / a.rows);
  return ceil_power_of_two(min(ceil_div(host_tuning::most_parts, strips), (most + 1) / 2));
}

}  // namespace WEFT_NAMESPACE::detail
