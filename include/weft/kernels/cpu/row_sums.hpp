// Sums terms along each row of a matrix, on a CPU. Each element is read once, so nothing is packed: a strip
// of rows is streamed in memory order.
#pragma once

#include "weft/kernels/cpu/ordered_row_sums.hpp"

namespace WEFT_NAMESPACE::detail {

// Adds Count columns of a strip, which are contiguous, to its sums.
template <class Isa, int Count, class Job, class T>
[[gnu::always_inline]] inline void add_columns(const Job& job, const CpuOperand<T>& a, Index first, Index p,
                                               T* sums) {
  const T* column[std::size_t{Count}];
  unrolled<Count>([&](int c) WEFT_DETAIL_INLINED { column[c] = &a(0, first + c); });
  const auto add_rows = [&]<class V>(std::type_identity<V>, Index begin, Index end) WEFT_DETAIL_INLINED {
    V x[std::size_t{Count}];
    unrolled<Count>([&](int c) WEFT_DETAIL_INLINED { x[c] = job.x_at(p + c); });
    WEFT_DETAIL_KEEP_LOOP
    for (Index i = begin; i < end; i += V::size()) {
      V sum = V::load(sums + i);
      unrolled<Count>([&](int c) WEFT_DETAIL_INLINED { job.add(sum, V::load(column[c] + i), x[c]); });
      sum.store(sums + i);
    }
  };
  const Index whole = a.rows / lanes_of<Isa, T> * lanes_of<Isa, T>;
  add_rows(std::type_identity<SimdOf<Isa, T>>{}, 0, whole);
  if (whole < a.rows) add_rows(std::type_identity<Simd<T, 1, Isa>>{}, whole, a.rows);
}

// For columns of 2 to 2 Lanes elements. Two vectors that may overlap cover one, and neighbouring columns have
// sums of their own, or each would wait for the last.
template <class Isa, int Lanes, class Job, class T>
[[gnu::always_inline]] inline void sum_short_columns(const Job& job, const CpuOperand<T>& a, Index first,
                                                     T* sums) {
  if constexpr (Lanes > 2) {
    if (a.rows <= Lanes) return sum_short_columns<Isa, Lanes / 2>(job, a, first, sums);
  }
  using V = Simd<T, Lanes, Isa>;
  constexpr int ways = 4;
  V top[ways];
  V bottom[ways];
  const auto add = [&](int way, Index p) WEFT_DETAIL_INLINED {
    const V x = job.x_at(first + p);
    job.add(top[way], V::load(&a(0, p)), x);
    job.add(bottom[way], V::load(&a(a.rows - Lanes, p)), x);
  };
  Index p = 0;
  for (; p + ways <= a.columns; p += ways)
    unrolled<ways>([&](int way) WEFT_DETAIL_INLINED { add(way, p + way); });
  for (; p < a.columns; ++p) add(0, p);
  ((top[0] + top[1]) + (top[2] + top[3])).store(sums);
  ((bottom[0] + bottom[1]) + (bottom[2] + bottom[3])).store(sums + a.rows - Lanes);
}

// Sums the whole vectors of Count rows, which are contiguous, as x is. A row's sum does not depend on Count.
template <class Isa, int Count, class Job, class T>
[[gnu::always_inline]] inline void sum_vectors_of_rows(const Job& job, const CpuOperand<T>& a, const T* x,
                                                       Index first, T* sums) {
  using V = SimdOf<Isa, T>;
  V of_row[std::size_t{Count}];
  for (Index p = 0; p + V::size() <= a.columns; p += V::size()) {
    const V of_x = Job::has_x ? V::load(x + p) : V();
    unrolled<Count>([&](int r)
                        WEFT_DETAIL_INLINED { job.add(of_row[r], V::load(&a(first + r, 0) + p), of_x); });
  }
  unrolled<Count>([&](int r) WEFT_DETAIL_INLINED { sums[first + r] = weft::reduce_sum(of_row[r]); });
}

// Several short rows or columns at once are read out of order within a page, which hides the stream from the
// processor's prefetchers. This asks for the memory that follows, in order.
template <class T>
class ShortLinePrefetcher {
 public:
  ShortLinePrefetcher(const T* first, Index length, Index stride, Index count)
      : first_(reinterpret_cast<const char*>(first)), step_(stride * Index{sizeof(T)}) {
    const bool dense = length <= stride && stride < 2 * length;
    if (dense && step_ <= CpuKernels::short_line_bytes && count * step_ >= CpuKernels::least_prefetched_bytes)
      end_ = (count - 1) * step_;
  }

  // Call it before reading the lines up to this one.
  [[gnu::always_inline]] void reach(Index line) {
    const Index end = min(line * step_ + CpuKernels::prefetch_bytes_ahead, end_);
    for (; next_ < end; next_ += Index{cache_line_bytes}) __builtin_prefetch(first_ + next_);
  }

 private:
  const char* first_;
  Index step_;
  Index next_ = 0;
  Index end_ = 0;
};

// If rows are contiguous, `contiguous_x` has the job's x.
template <class Isa, class Job, class T = typename Job::value_type>
[[gnu::always_inline]] inline void sum_strip(const Job& shared, const T* contiguous_x, Interval rows,
                                             Interval depth, T* sums) {
  const CopyIfCheap<Job> job = shared;
  const CpuOperand<T> a = job.a.block(rows, depth).template with_layout<true>();
  constexpr int at_once = 8 / reals_in<T>;
  Index done = 0;
  if (walks_columns(job.a)) {
    if constexpr (constexpr int lanes = lanes_of<Isa, T>; lanes > 1) {
      if (job.a.rows <= 2 * lanes) return sum_short_columns<Isa, lanes>(job, a, depth.begin, sums);
    }
    for (Index i = 0; i < a.rows; ++i) sums[i] = T{};
    ShortLinePrefetcher<T> prefetcher(a.data, a.rows, a.column_stride, a.columns);
    for (; done + at_once <= a.columns; done += at_once) {
      prefetcher.reach(done + at_once);
      add_columns<Isa, at_once>(job, a, done, depth.begin + done, sums);
    }
    for (; done < a.columns; ++done) add_columns<Isa, 1>(job, a, done, depth.begin + done, sums);
    return;
  }
  const Index whole = a.column_stride == 1 ? a.columns / lanes_of<Isa, T> * lanes_of<Isa, T> : 0;
  if (whole > 0) {
    const T* const x = Job::has_x ? contiguous_x + depth.begin : nullptr;
    ShortLinePrefetcher<T> prefetcher(a.data, a.columns, a.row_stride, a.rows);
    for (; done + at_once <= a.rows; done += at_once) {
      prefetcher.reach(done + at_once);
      sum_vectors_of_rows<Isa, at_once>(job, a, x, done, sums);
    }
    for (; done < a.rows; ++done) sum_vectors_of_rows<Isa, 1>(job, a, x, done, sums);
  }
  for (Index i = 0; (whole == 0 || whole < a.columns) && i < a.rows; ++i) {
    using One = Simd<T, 1, Isa>;
    One sum = whole > 0 ? sums[i] : T{};
    for (Index p = whole; p < a.columns; ++p) job.add(sum, One(a(i, p)), One(job.x_at(depth.begin + p)));
    sums[i] = sum[0];
  }
}

template <class Job, class Visit>
struct RowSumsAndVisit {
  Job job;
  Visit visit;
};

template <class Space, class Job, class Visit>
void CpuKernels::row_sums(const Space& space, std::string_view label, const Job& job, Index parts,
                          const Visit& visit) {
  using T = typename Job::value_type;
  const auto& a = job.a;
  const auto sum = for_instruction_set<Real<T>, void(const Job&, const T*, Interval, Interval,
                                                     T*)>([]<class Isa>(Isa) {
    if constexpr (has_fixed_order<T>) {
      return &Isa::template run<sum_strip_in_order<Isa, Job>, const Job&, const T*, Interval, Interval, T*>;
    } else {
      return &Isa::template run<sum_strip<Isa, Job>, const Job&, const T*, Interval, Interval, T*>;
    }
  });
  const bool gathers = Job::has_x && !walks_columns(a) && a.column_stride == 1 && job.x.row_stride != 1;
  const Workspace<HostSpace> gathered(gathers ? static_cast<std::size_t>(a.columns) * sizeof(T) : 0);
  for (Index p = 0; gathers && p < a.columns; ++p) gathered.as<T>()[p] = job.x_at(p);
  const T* const x = gathers ? gathered.as<T>() : job.x.data;

  // Strips of columns start at whole vectors, so the same rows are left to single lanes at any thread count.
  const Index unit = walks_columns(a) ? 64 : 8;
  const bool parallel = a.rows * a.columns * reals_in<T> >= least_parallel_pass;
  // In the fixed order there may be any number of parts, and each thread should get as many tasks.
  const Index threads = parallel ? space.concurrency() : 1;
  const Index wanted = has_fixed_order<T> && parts < 8 * threads ? threads * (Job::is_triangle ? 2 : 1)
                                                                 : ceil_div(threads, parts);
  constexpr Index bytes = has_fixed_order<T> ? ordered_strip_bytes : strip_bytes;
  const Index strips = min(round_up(ceil_div(a.rows, bytes / sizeof(T)), wanted), ceil_div(a.rows, unit));
  using Body = RowSumsAndVisit<Job, Visit>;
  run_workers(
      space, label, parallel && strips * parts > 1, Body{borrow(job), borrow(visit)},
      [=](const Body& own, int rank, int count) {
        const Workspace<HostSpace> workspace(
            has_fixed_order<T> ? (row_accumulators<T> + 1) * (bytes + cache_line_bytes) : bytes);
        T* const sums = workspace.as<T>();
        const Interval tasks = share_of(strips * parts, rank, count);
        for (Index task = tasks.begin; task < tasks.end; ++task) {
          // To even out a triangle's work, a thread's strips come from its two ends in turn.
          const Index part = Job::is_triangle ? task % parts : task / strips;
          const Index turn = Job::is_triangle ? task / parts : task % strips;
          const Index strip = !Job::is_triangle ? turn : turn % 2 == 0 ? turn / 2 : strips - 1 - turn / 2;
          const Interval rows = aligned_share_of(own.job.a.rows, unit, strip, strips);
          sum(own.job, x, rows, part_of_row<T>(own.job.a.columns, part, parts), sums);
          for (Index i = 0; i < rows.size(); ++i) own.visit(rows.begin + i, part, sums[i]);
        }
      });
}

// Enough for many threads, if each still reads long stretches of memory.
template <class Job>
Index CpuKernels::row_sum_parts(const Job& job) {
  const Index strips =
      ceil_div(job.a.rows, Job::left ? strip_bytes / Index{sizeof(typename Job::value_type)} : 8);
  // Columns too short for a vector take about four times as long for each element.
  const Index weight = Job::left && job.a.rows < 16 ? 4 : 1;
  const Index most = job.a.columns / max(512, least_parallel_pass / (weight * job.a.rows));
  return ceil_power_of_two(min(ceil_div(most_parts, strips), (most + 1) / 2));
}

}  // namespace WEFT_NAMESPACE::detail
