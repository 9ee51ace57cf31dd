// Scans lines on a CPU. A thread takes a segment of a strip of lines.
#pragma once

#include "weft/kernels/cpu/fold_lines.hpp"

namespace WEFT_NAMESPACE::detail {

// For lines that lie side by side in the source and in the result: a row at a time, in vectors.
template <class Job, class T>
[[gnu::always_inline]] inline void scan_rows(const Job& job, Point<Job::rank> point, Index terms, Index width,
                                             bool writes, T* __restrict carries, T* __restrict values) {
  for (Index done = 0; done < terms; done += line_chunk) {
    for (Index k = 0; k < width; ++k) values[k] = job.fold.identity;
    for (Index t = done; t < min(done + line_chunk, terms); ++t, ++point[1]) {
      if (writes) {
        T* __restrict const out = job.result(point);
        for (Index k = 0; k < width; ++k) {
          const T value = job.fold(values[k], job.template term<0>(point, k, 0));
          values[k] = value;
          out[k] = job.fold(carries[k], value);
        }
      } else {
        for (Index k = 0; k < width; ++k) values[k] = job.fold(values[k], job.template term<0>(point, k, 0));
      }
    }
    for (Index k = 0; k < width; ++k) carries[k] = job.fold(carries[k], values[k]);
  }
}

// Scans a part of one line, and returns its last result. The processor overlaps the chunks' chains of joins.
template <class Job, class T>
[[gnu::always_inline]] inline T scan_chunks(const Job& job, const Point<Job::rank>& start, Index terms,
                                            bool writes, T carry) {
  T unwanted = carry;
  T* const out = writes ? job.result(start) : &unwanted;
  const Index step = writes ? job.steps[1] : 0;
  Index p = 0;
  T value = carry;
  const auto add = [&]() WEFT_DETAIL_INLINED {
    value = job.fold(value, job.term(start, 0, p));
    out[p++ * step] = job.fold(carry, value);
    asm volatile("");  // vectors would gain nothing
  };
  for (; p + line_chunk <= terms; carry = job.fold(carry, value)) {
    value = job.fold.identity;
    for (int t = 0; t < line_chunk; ++t) add();
  }
  for (value = job.fold.identity; p < terms;) add();
  return job.fold(carry, value);
}

template <class Space, class Job, class Segments>
void CpuKernels::scan_lines(const Space& space, std::string_view label, const Job& job,
                            const Segments& segments) {
  using T = typename Job::Value;
  const Index threads = threads_for_lines(space, job);
  const bool writes = segments.totals == nullptr;
  const bool in_rows = job.unit && job.extent[0] >= 8 && (job.steps[0] == 1 || !writes);
  // Any other strip goes in square blocks, so that both sides use whole cache lines, unless its lines are
  // contiguous on both.
  const int across = job.extent[0] > 1 ? 0 : 2;
  const Index block = across == 2 && job.steps[1] == 1 ? segments.length : 2 * line_chunk;
  const Index widest = in_rows ? line_strip_bytes / Index{sizeof(T)} : max(32, 1024 / segments.length);
  Point<Job::rank> tasks = job.extent;
  tasks[1] = segments.count;
  const Index others = job.count / tasks[across] * tasks[1];
  const Index width = strip_width<T>(tasks[across], widest, others, threads);
  tasks[across] = ceil_div(tasks[across], width);
  run_workers<WideTask>(
      space, label, threads > 1, job, [=](const Job& own, int rank, int count) WEFT_DETAIL_INLINED {
        const Workspace<HostSpace> room(static_cast<std::size_t>(2 * width) * sizeof(T));
        T* const carries = room.as<T>();
        const Interval share = share_of(tasks[across] * others, rank, count);
        for (Index task = share.begin; task < share.end; ++task) {
          Point<Job::rank> point = point_at<true>(tasks, task);
          point[across] *= width;
          const Index lines = min(width, own.extent[across] - point[across]);
          Index number = point[1];
          for (int k = Job::rank - 1; k >= 0; --k)
            number = k == 1 ? number : number * own.extent[k] + point[k];
          point[1] *= segments.length;
          const Index terms = min(segments.length, own.length() - point[1]);
          if (segments.running == nullptr || number < own.count) {
            std::fill_n(carries, lines, own.fold.identity);
          } else {
            std::copy_n(segments.running + (number - own.count), lines, carries);
          }
          if (in_rows) scan_rows(own, point, terms, lines, writes, carries, carries + width);
          for (Index done = 0; !in_rows && done < terms; done += block, point[1] += block) {
            Point<Job::rank> start = point;
            for (Index k = 0; k < lines;
                 ++k, start[0] += across == 0 ? 1 : 0, start[2] += across == 0 ? 0 : 1) {
              carries[k] = scan_chunks(own, start, min(block, terms - done), writes, carries[k]);
            }
          }
          if (!writes) std::copy_n(carries, lines, segments.totals + number);
        }
      });
}

}  // namespace WEFT_NAMESPACE::detail
