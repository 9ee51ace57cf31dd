// A strip of row sums on a CPU, in the fixed order of WEFT_STRICT_FP.
#pragma once

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/generic/row_sums.hpp"

namespace WEFT_NAMESPACE::detail {

// Each of a strip's rows has all its accumulators in memory, so the strip is short.
inline constexpr Index ordered_strip_bytes = 4096;

// The accumulators of one row are the lanes of a few vectors. `x` is contiguous if the row is.
template <class Isa, class Job, class T>
[[gnu::always_inline]] inline T sum_row_in_order(const Job& job, const T* x, Index i, Interval depth) {
  using V = SimdOf<Isa, T>;
  using One = Simd<T, 1, Isa>;
  constexpr int count = row_accumulators<T>;
  constexpr int vectors = count / V::size();
  V sums[std::size_t{vectors}];
  Index p = depth.begin;
  const auto add_singly = [&](Index end) WEFT_DETAIL_INLINED {
    if (p >= end) return;
    T lanes[std::size_t{count}];
    unrolled<vectors>([&](int v) WEFT_DETAIL_INLINED { sums[v].store(lanes + v * V::size()); });
    for (; p < end; ++p) {
      One sum = lanes[p % count];
      job.add(sum, One(job.a(i, p)), One(job.x_at(p)));
      lanes[p % count] = sum[0];
    }
    unrolled<vectors>([&](int v) WEFT_DETAIL_INLINED { sums[v] = V::load(lanes + v * V::size()); });
  };
  if (job.a.column_stride == 1) {
    add_singly(min((p + count - 1) & -Index{count}, depth.end));
    const auto add_vector = [&](int v) WEFT_DETAIL_INLINED {
      job.add(sums[v], V::load(&job.a(i, 0) + p), Job::has_x ? V::load(x + p) : V());
      p += V::size();
    };
    // A second stream keeps more of the memory's bandwidth busy.
    const Address ahead = address_step<T>(max(job.a.row_stride, 2048 / sizeof(T)));
    while (p + count <= depth.end) {
      prefetch<2>(job.a.address(i, p) + ahead);
      prefetch<2>(job.a.address(i, p) + ahead + cache_line_bytes);
      unrolled<vectors>(add_vector);
    }
    unrolled<vectors - 1>([&](int v) WEFT_DETAIL_INLINED {
      if (p + V::size() <= depth.end) add_vector(v);
    });
  }
  add_singly(depth.end);
  fold_halves<vectors>(sums);
  return weft::reduce_sum(sums[0]);
}

// Adds the columns p, p + row_accumulators, ... to the accumulators that they share, which start at zero if
// `starts`.
template <class Isa, int Count, class Job, class T>
[[gnu::always_inline]] inline void add_columns_in_order(const Job& job, Interval rows, Index p, bool starts,
                                                        T* sums) {
  const T* column[std::size_t{Count}];
  unrolled<Count>([&](int c)
                      WEFT_DETAIL_INLINED { column[c] = &job.a(rows.begin, p + c * row_accumulators<T>); });
  const auto add_rows = [&]<class V>(std::type_identity<V>, Index begin, Index end) WEFT_DETAIL_INLINED {
    V x[std::size_t{Count}];
    unrolled<Count>([&](int c) WEFT_DETAIL_INLINED { x[c] = job.x_at(p + c * row_accumulators<T>); });
    WEFT_DETAIL_KEEP_LOOP
    for (Index i = begin; i < end; i += V::size()) {
      V sum = starts ? V() : V::load(sums + i);
      unrolled<Count>([&](int c) WEFT_DETAIL_INLINED { job.add(sum, V::load(column[c] + i), x[c]); });
      sum.store(sums + i);
    }
  };
  const Index whole = rows.size() / lanes_of<Isa, T> * lanes_of<Isa, T>;
  add_rows(std::type_identity<SimdOf<Isa, T>>{}, 0, whole);
  if (whole < rows.size()) add_rows(std::type_identity<Simd<T, 1, Isa>>{}, whole, rows.size());
}

// Vectors run down the columns. `room` has row_accumulators columns for the strip.
template <class Isa, class Job, class T>
[[gnu::always_inline]] inline void sum_columns_in_order(const Job& job, Interval rows, Interval depth,
                                                        T* room, T* sums) {
  constexpr Index count = row_accumulators<T>;
  constexpr int at_once = 8 / reals_in<T>;
  const Index height = rows.size();
  const Index pitch = height < 64 ? height : round_up(height, 64) + Index{cache_line_bytes / sizeof(T)};
  Index used = Job::is_triangle ? count : min(count, depth.size());
  for (Index e = 0; Job::is_triangle && e < used * pitch; ++e) room[e] = T{};
  for (Index p = depth.begin; p < depth.end;) {
    const Index last = p + at_once * count - 1;
    const bool starts = !Job::is_triangle && p == depth.begin;
    // Short columns are read in the order of memory.
    if (last < depth.end && height * Index{sizeof(T)} >= 512 && job.rows_of(p, rows).size() == height &&
        job.rows_of(last, rows).size() == height) {
      for (Index w = 0; w < count; ++w)
        add_columns_in_order<Isa, at_once>(job, rows, p + w, starts, room + w * pitch);
      p = last + 1;
      continue;
    }
    for (Index w = 0; w < count && p < depth.end; ++w, ++p) {
      if (const Interval own = job.rows_of(p, rows); own.size() > 0)
        add_columns_in_order<Isa, 1>(job, own, p, starts, room + w * pitch + (own.begin - rows.begin));
    }
  }
  for (Index distance = count / 2; distance > 0; distance /= 2) {
    for (Index w = distance; w < used; ++w) {
      T* __restrict const into = room + (w - distance) * pitch;
      const T* __restrict const from = room + w * pitch;
      for (Index i = 0; i < height; ++i) into[i] += from[i];
    }
    used = min(used, distance);
  }
  for (Index i = 0; i < height; ++i) sums[i] = used > 0 ? room[i] : T{};
}

// `sums` has room for the strip's sums, and after them for its accumulators.
template <class Isa, class Job, class T = typename Job::value_type>
[[gnu::always_inline]] inline void sum_strip_in_order(const Job& shared, const T* contiguous_x, Interval rows,
                                                      Interval depth, T* sums) {
  const CopyIfCheap<Job> job = shared;
  constexpr Index strip_height = ordered_strip_bytes / sizeof(T);
  if (walks_columns(job.a)) return sum_columns_in_order<Isa>(job, rows, depth, sums + strip_height, sums);
  for (Index i = rows.begin; i < rows.end; ++i)
    sums[i - rows.begin] = sum_row_in_order<Isa>(job, contiguous_x, i, job.columns_of(i, depth));
}

}  // namespace WEFT_NAMESPACE::detail
