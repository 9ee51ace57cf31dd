// Solves one vector with a triangle on a CPU, in the fixed order of WEFT_STRICT_FP: each row has one chain,
// which takes the unknowns in the order in which they are found.
#pragma once

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/generic/triangles.hpp"

namespace WEFT_NAMESPACE::detail {

// Steps count the unknowns in that order.
template <class T>
struct OrderedSolve {
  static constexpr int together = 8 / reals_in<T>;

  Triangles<T> job;
  T* chains;

  Index row_at(Index step) const { return job.lower ? step : job.a.rows - 1 - step; }
  Interval rows_at(Interval steps) const {
    return job.lower ? steps : Interval{job.a.rows - steps.end, job.a.rows - steps.begin};
  }

  // Without a branch, so that loops vectorise.
  [[gnu::always_inline]] T oriented(const T& stored) const {
    if constexpr (is_complex<T>)
      return {stored.real(), stored.imag() * (job.a.conjugated ? Real<T>{-1} : Real<T>{1})};
    return stored;
  }

  // Adds the terms of some known steps to the chains of later ones. If there are any, the known come in whole
  // groups.
  [[gnu::always_inline]] static void add_terms(const OrderedSolve& shared, Interval later, Interval known) {
    const OrderedSolve own = shared;
    const Interval rows = own.rows_at(later);
    if (rows.size() == 0) return;
    own.job.a.row_stride == 1 ? own.add_columns(rows, known) : own.add_rows(rows, known);
  }

  [[gnu::always_inline]] void add_columns(Interval rows, Interval known) const {
    T* __restrict const sums = chains;
    for (Index step = known.begin; step < known.end; step += together) {
      const T* column[std::size_t{together}];
      T x[std::size_t{together}];
      unrolled<together>([&](int c) WEFT_DETAIL_INLINED {
        column[c] = &job.a(0, row_at(step + c));
        x[c] = job.b(row_at(step + c), 0);
      });
      for (Index i = rows.begin; i < rows.end; ++i) {
        T sum = sums[i];
        unrolled<together>([&](int c)
                               WEFT_DETAIL_INLINED { add_triangle_term(sum, oriented(column[c][i]), x[c]); });
        sums[i] = sum;
      }
    }
  }

  // Several rows at once hide the time for which each chain waits. Those beyond the last repeat it.
  [[gnu::always_inline]] void add_rows(Interval rows, Interval known) const {
    for (Index first = rows.begin; first < rows.end; first += together) {
      const auto row = [&](int r) WEFT_DETAIL_INLINED { return min(first + r, rows.end - 1); };
      T sums[std::size_t{together}];
      unrolled<together>([&](int r) WEFT_DETAIL_INLINED { sums[r] = chains[row(r)]; });
      for (Index step = known.begin; step < known.end; ++step) {
        const Index p = row_at(step);
        unrolled<together>([&](int r) WEFT_DETAIL_INLINED {
          add_triangle_term(sums[r], oriented(job.a(row(r), p)), job.b(p, 0));
        });
      }
      unrolled<together>([&](int r) WEFT_DETAIL_INLINED { chains[row(r)] = sums[r]; });
    }
  }

  // Finds the unknowns of these steps, whose chains have the terms of all earlier ones.
  [[gnu::always_inline]] static void substitute(const OrderedSolve& own, Interval steps) {
    const Triangles<T> job = own.job;
    for (Index first = steps.begin; first < steps.end; first += together) {
      const Index end = min(first + together, steps.end);
      for (Index step = first; step < end; ++step) {
        const Index i = own.row_at(step);
        T chain = own.chains[i];
        WEFT_DETAIL_KEEP_LOOP
        for (Index known = first; known < step; ++known)
          add_triangle_term(chain, job.a.value(i, own.row_at(known)), job.b(own.row_at(known), 0));
        job.b(i, 0) = job.solved(i, job.b(i, 0), chain);
      }
      add_terms(own, {end, steps.end}, {first, end});
    }
  }
};

template <class Space, class T>
void solve_in_order(const Space& space, std::string_view label, const Triangles<T>& job) {
  using Solve = OrderedSolve<T>;
  const auto substitute = for_instruction_set<Real<T>, void(const Solve&, Interval)>(
      []<class Isa>(Isa) { return &Isa::template run<Solve::substitute, const Solve&, Interval>; });
  const auto add_terms = for_instruction_set<Real<T>, void(const Solve&, Interval, Interval)>(
      []<class Isa>(Isa) { return &Isa::template run<Solve::add_terms, const Solve&, Interval, Interval>; });
  const Index n = job.a.rows;
  const Workspace<HostSpace> chains(static_cast<std::size_t>(n) * sizeof(T));
  const Solve solve{job, chains.as<T>()};
  for (Index i = 0; i < n; ++i) solve.chains[i] = T{};
  constexpr Index block = 128;
  for (Index first = 0; first < n; first += block) {
    const Interval known{first, min(first + block, n)};
    substitute(solve, known);
    const Index later = n - known.end;
    run_workers(space, label, later * block >= CpuKernels::least_parallel_pass, solve,
                [=](const Solve& own, int rank, int count) {
                  const Interval share = aligned_share_of(later, 16, rank, count);
                  add_terms(own, {known.end + share.begin, known.end + share.end}, known);
                });
  }
}

}  // namespace WEFT_NAMESPACE::detail
