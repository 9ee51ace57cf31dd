// Multiplies or solves one vector with a stored triangle, on a CPU. A few columns at a time are streamed
// once, and each element serves both its own place and its mirror image.
#pragma once

#include "weft/kernels/cpu/ordered_solve.hpp"
#include "weft/kernels/generic/triangle_vector.hpp"

namespace WEFT_NAMESPACE::detail {

// Columns by their distance from the triangle's long side. So a last, partial group of them has no rows
// outside its own square.
template <class Job>
Interval columns_from_long_side(const Job& job, Interval distance) {
  const Index n = job.a.rows;
  const Interval inside{min(distance.begin, n), min(distance.end, n)};
  return job.lower ? inside : Interval{n - inside.end, n - inside.begin};
}

// The columns that are read together.
template <class Isa, class Job, class T = typename Job::value_type>
struct ColumnGroup {
  static constexpr int most = (Job::direct && Job::mirrored && !has_32_registers<Isa> ? 4 : 8) / reals_in<T>;

  Job job;
  Interval columns;

  // Takes the rows outside the group's square. Adds the columns, times their factors, to `sums`. Adds each
  // one's product with x to its element of `dots`.
  [[gnu::always_inline]] void add_rectangle(const T* factors, T* sums, const T* x, T* dots) const {
    const Interval rows = job.lower ? Interval{columns.end, job.a.rows} : Interval{0, columns.begin};
    const Index whole = job.a.row_stride == 1 ? rows.size() / lanes_of<Isa, T> * lanes_of<Isa, T> : 0;
    add_rows<SimdOf<Isa, T>>({rows.begin, rows.begin + whole}, 1, factors, sums, x, dots);
    add_rows<Simd<T, 1, Isa>>({rows.begin + whole, rows.end}, job.a.row_stride, factors, sums, x, dots);
  }

  // Counted from the long side, the square's triangle is a lower one.
  Index at(int k) const { return job.lower ? columns.begin + k : columns.end - 1 - k; }

  // A constant k keeps the square's sums in registers.
  template <class Visit>
  [[gnu::always_inline]] void for_each_column(const Visit& visit) const {
    unrolled<most>([&](int k) WEFT_DETAIL_INLINED {
      if (k < columns.size()) visit(k);
    });
  }

  template <class V>
  [[gnu::always_inline]] void add_rows(Interval rows, Index stride, const T* factors, T* sums, const T* x,
                                       T* dots) const {
    if (rows.size() == 0) return;
    const T* column[std::size_t{most}];
    V factor[std::size_t{most}];
    V dot[std::size_t{most}];
    unrolled<most>([&](int c) WEFT_DETAIL_INLINED {
      column[c] = &job.a(0, columns.begin + c);
      if constexpr (Job::direct) factor[c] = factors[c];
    });
    WEFT_DETAIL_KEEP_LOOP
    for (Index i = rows.begin; i < rows.end; i += V::size()) {
      V sum = Job::direct ? V::load(sums + i) : V();
      const V of_x = Job::mirrored ? V::load(x + i) : V();
      unrolled<most>([&](int c) WEFT_DETAIL_INLINED {
        const V stored = V::load(column[c] + i * stride);
        if constexpr (Job::direct) add_product_to(sum, conjugated_if(job.a.conjugated, stored), factor[c]);
        if constexpr (Job::mirrored)
          add_product_to(dot[c], conjugated_if(job.conjugates_mirror(), stored), of_x);
      });
      if constexpr (Job::direct) sum.store(sums + i);
    }
    if constexpr (Job::mirrored)
      unrolled<most>([&](int c) WEFT_DETAIL_INLINED { dots[c] += weft::reduce_sum(dot[c]); });
  }
};

// Adds all that a panel of columns contributes to `sums`. The job's x is contiguous.
template <class Isa, class Job, class T = typename Job::value_type>
[[gnu::always_inline]] inline void multiply_panel(const Job& shared, Interval distance, T* sums) {
  using Group = ColumnGroup<Isa, Job>;
  const Job job = shared;
  const T* const x = job.x.data;
  for (Index near = distance.begin; near < distance.end; near += Group::most) {
    const Group group{job, columns_from_long_side(job, {near, near + Group::most})};
    const Index first = group.columns.begin;
    group.add_rectangle(x + first, sums, x, sums + first);
    T of_row[std::size_t{Group::most}] = {};
    group.for_each_column([&](int k) WEFT_DETAIL_INLINED {
      const Index i = group.at(k);
      of_row[k] = job.diagonal_term(i);
      unrolled<Group::most>([&](int earlier) WEFT_DETAIL_INLINED {
        if (earlier >= k) return;
        const Index j = group.at(earlier);
        if constexpr (Job::direct) of_row[k] += job.as_direct(job.a(i, j)) * x[j];
        if constexpr (Job::mirrored) of_row[earlier] += job.as_mirrored(job.a(i, j)) * x[i];
      });
    });
    group.for_each_column([&](int k) WEFT_DETAIL_INLINED { sums[group.at(k)] += of_row[k]; });
  }
}

// Panels of columns, of equal area. Each has sums of its own, so their number depends on the size alone.
template <class Job>
class TrianglePanels {
 public:
  explicit TrianglePanels(const Job& job) : job_(job) {
    const Index n = job.a.rows;
    const Index work = n * n / 2 * reals_in<typename Job::value_type>;
    if (work >= CpuKernels::least_parallel_pass)
      count_ = min(ceil_power_of_two(n / CpuKernels::triangle_panel_columns), CpuKernels::most_parts);
    const auto groups = static_cast<double>(ceil_div(n, 8));
    for (Index panel = 0; panel <= count_; ++panel) {
      const double beyond = std::sqrt(static_cast<double>(count_ - panel) / static_cast<double>(count_));
      cuts_[panel] = min(8 * std::lround(groups * (1 - beyond)), n);
    }
  }

  Index count() const { return count_; }
  Interval distance(Index panel) const { return {cuts_[panel], cuts_[panel + 1]}; }

  // The sums to which a panel contributes.
  Interval rows(Index panel) const {
    return columns_from_long_side(job_, {cuts_[panel], Job::direct ? job_.a.rows : cuts_[panel + 1]});
  }

 private:
  Job job_;
  Index count_ = 1;
  Index cuts_[CpuKernels::most_parts + 1];
};

template <class Space, class Job, class Output>
void CpuKernels::triangle_product(const Space& space, std::string_view label, const Job& job,
                                  const Output& update) {
  using T = typename Job::value_type;
  const auto multiply = for_instruction_set<Real<T>, void(const Job&, Interval, T*)>(
      []<class Isa>(Isa) { return &Isa::template run<multiply_panel<Isa, Job>, const Job&, Interval, T*>; });
  const Index n = job.a.rows;
  const TrianglePanels<Job> panels(job);
  const Index pitch = round_up(n, cache_line_bytes / sizeof(T));
  const Workspace<HostSpace> workspace(static_cast<std::size_t>(pitch * (panels.count() + 1)) * sizeof(T));
  T* const totals = workspace.as<T>();  // and before that, a contiguous x
  T* const of_panels = totals + pitch;
  Job contiguous = job;
  if (job.x.row_stride != 1) {
    for (Index i = 0; i < n; ++i) totals[i] = job.x(i, 0);
    contiguous.x = {totals, n, 1, 1, n};
  }

  run_workers(space, label, panels.count() > 1, contiguous, [=](const Job& own, int rank, int count) {
    const Interval mine = share_of(panels.count(), rank, count);
    for (Index panel = mine.begin; panel < mine.end; ++panel) {
      T* const sums = of_panels + panel * pitch;
      const Interval rows = panels.rows(panel);
      for (Index i = rows.begin; i < rows.end; ++i) sums[i] = T{};
      multiply(own, panels.distance(panel), sums);
    }
  });

  const bool parallel = n * (Job::direct ? panels.count() : 1) >= least_parallel_elements / 2;
  run_workers(space, label, parallel, update, [=](const Output& own, int rank, int count) {
    const Interval mine = aligned_share_of(n, cache_line_bytes / sizeof(T), rank, count);
    for (Index i = mine.begin; i < mine.end; ++i) totals[i] = T{};
    for (Index panel = 0; panel < panels.count(); ++panel) {
      const T* const sums = of_panels + panel * pitch;
      const Index end = min(panels.rows(panel).end, mine.end);
      for (Index i = max(panels.rows(panel).begin, mine.begin); i < end; ++i) totals[i] += sums[i];
    }
    for (Index i = mine.begin; i < mine.end; ++i) own(i, totals[i]);
  });
}

// Substitutes in `x`, which is contiguous. A triangle used as it is stored starts at its long side, and takes
// each solved group out of the rest. A transposed one starts at its tip, and takes the solved rest out of
// each group.
template <class Isa, class Job, class T = typename Job::value_type>
[[gnu::always_inline]] inline void substitute(const Job& shared, T* x) {
  using Group = ColumnGroup<Isa, Job>;
  const Job job = shared;
  const Index groups = ceil_div(job.a.rows, Group::most);
  for (Index step = 0; step < groups; ++step) {
    const Index near = (Job::direct ? step : groups - 1 - step) * Group::most;
    const Group group{job, columns_from_long_side(job, {near, near + Group::most})};
    T of_column[std::size_t{Group::most}] = {};
    if constexpr (Job::mirrored) group.add_rectangle(nullptr, nullptr, x, of_column);
    const auto count = static_cast<int>(group.columns.size());
    const auto in_turn = [&](int k) { return group.at(Job::direct ? k : count - 1 - k); };
    for (int k = 0; k < count; ++k) {
      const Index j = in_turn(k);
      T solved = x[j] - of_column[j - group.columns.begin];
      WEFT_DETAIL_KEEP_LOOP
      for (int earlier = 0; earlier < k; ++earlier) {
        const Index p = in_turn(earlier);
        solved -= (Job::direct ? job.a.value(j, p) : job.a.value(p, j)) * x[p];
      }
      if (!job.unit) solved /= job.a.value(j, j);
      x[j] = solved;
      of_column[j - group.columns.begin] = -solved;
    }
    if constexpr (Job::direct) group.add_rectangle(of_column, x, nullptr, nullptr);
  }
}

template <class Job, class T>
void substitute_in(const Job& job, T* x) {
  for_instruction_set<Real<T>, void(const Job&, T*)>(
      []<class Isa>(Isa) { return &Isa::template run<substitute<Isa, Job>, const Job&, T*>; })(job, x);
}

template <class T>
void solve_in_groups(const Triangles<T>& job) {
  using enum TriangleUse;
  const Index n = job.a.rows;
  const bool gathers = job.b.row_stride != 1;
  const Workspace<HostSpace> gathered(gathers ? static_cast<std::size_t>(n) * sizeof(T) : 0);
  T* const x = gathers ? gathered.as<T>() : job.b.data;
  for (Index i = 0; gathers && i < n; ++i) x[i] = job.b(i, 0);
  if (job.a.leans_left()) {
    substitute_in(TriangleAndVector<T, as_stored>{job.a, {}, job.lower, job.unit, false}, x);
  } else {
    const auto a = job.a.transposed().template with_layout<true>();
    substitute_in(TriangleAndVector<T, transposed>{a, {}, !job.lower, job.unit, false}, x);
  }
  for (Index i = 0; gathers && i < n; ++i) job.b(i, 0) = x[i];
}

template <class Space, class Job>
void CpuKernels::vector_solve([[maybe_unused]] const Space& space, [[maybe_unused]] std::string_view label,
                              const Job& job) {
  if constexpr (strict_fp) {
    solve_in_order(space, label, job);
  } else {
    solve_in_groups(job);
  }
}

}  // namespace WEFT_NAMESPACE::detail
