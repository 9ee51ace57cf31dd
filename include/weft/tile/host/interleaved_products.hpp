// Many small products on a CPU whose batch index is the contiguous one: each lane of a vector has a product.
//
// An operand is then thousands of streams, more than any prefetcher follows. So while one run of products is
// multiplied, the next is prefetched and packed, and finished sums are stored. Those accesses are spread
// evenly among the multiply-adds: in bursts they fill the core's queues, and nothing overlaps.
#pragma once

#include "weft/backend/host/loops.hpp"
#include "weft/backend/host/workspace.hpp"
#include "weft/tile/host/batch_runs.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int runs_in_block = run_sliver * run_sliver;

// The product of a packed sliver of A and one of B, column after column. It calls meanwhile(0) to
// meanwhile(run_sliver - 1) at even intervals.
template <class Isa, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_runs(const BatchRun<T>* a, const BatchRun<T>* b, Index depth,
                                                 BatchRun<T>* block, const Meanwhile& meanwhile) {
  using R = Real<T>;
  using S = Simd<Isa, R>;
  using Vector = typename S::Vector;
  constexpr int rows = run_sliver;
  constexpr int columns = Isa::vectors > 2 ? 4 : 2;  // with 32 registers, or 16
  constexpr Index reals = reals_in<T>;
  constexpr int vectors = sizeof(BatchRun<T>) / Isa::vector_bytes;
  constexpr int passes = vectors * run_sliver / columns;
  int turn = 0;
  Index credit = 0;
  WEFT_UNROLL_BY(1)
  for (int pass = 0; pass < passes; ++pass) {
    const int left = pass / vectors * columns;
    const int lane = pass % vectors * S::lanes;
    Vector sums[std::size_t{columns} * rows];
    unrolled<columns * rows>([&](int e) WEFT_DETAIL_INLINED { sums[e] = Vector{}; });
    for (Index p = 0; p < depth; ++p) {
      unrolled<reals>([&](int part) WEFT_DETAIL_INLINED {
        const auto load = [&](Vector& to, const BatchRun<T>* sliver, int row) WEFT_DETAIL_INLINED {
          S::load(to, reinterpret_cast<const R*>(sliver + (p * run_sliver + row) * reals + part) + lane);
        };
        Vector of_a[rows];
        unrolled<rows>([&](int r) WEFT_DETAIL_INLINED { load(of_a[r], a, r); });
        unrolled<columns>([&](int c) WEFT_DETAIL_INLINED {
          Vector of_b;
          load(of_b, b, left + c);
          unrolled<rows>([&](int r)
                             WEFT_DETAIL_INLINED { Isa::multiply_add(sums[c * rows + r], of_a[r], of_b); });
        });
      });
      for (credit += run_sliver; credit >= passes * depth; credit -= passes * depth) meanwhile(turn++);
    }
    unrolled<columns * rows>([&](int e) WEFT_DETAIL_INLINED {
      S::store(reinterpret_cast<R*>(block + left * rows + e) + lane, sums[e]);
    });
  }
}

// A result that outgrows the caches goes past them, if it is not read and its runs are whole lines.
template <class T>
bool streams_runs(const SmallProducts<T>& job) {
  constexpr Index line = cache_line_bytes / sizeof(T);
  return job.beta == T{0} && job.batches.out_step == 1 && job.out.row_stride % line == 0 &&
         job.out.column_stride % line == 0 &&
         reinterpret_cast<std::uintptr_t>(job.out.data) % sizeof(T) == 0 &&
         job.batches.count * job.out.rows * job.out.columns >=
             host_tuning::least_streamed_bytes / Index{sizeof(T)};
}

// A block of sums, and for each where its first lane goes: null outside the result, or once it has gone.
template <class T>
struct RunBlock {
  BatchRun<T> sums[runs_in_block];
  T* out[runs_in_block] = {};

  [[gnu::always_inline]] void aim_at(const Matrix<T, true>& result, Index i, Index j) {
    for (int e = 0; e < runs_in_block; ++e) {
      const bool inside = i + e % run_sliver < result.rows && j + e / run_sliver < result.columns;
      out[e] = inside ? &result(i + e % run_sliver, j + e / run_sliver) : nullptr;
    }
  }

  [[gnu::always_inline]] void scale(T alpha) {
    if (alpha == T{1}) return;
    for (BatchRun<T>& run : sums) {
      for (T& sum : run.values) sum *= alpha;
    }
  }

  [[gnu::always_inline]] void update(T beta, Index step, Interval lanes) {
    WEFT_UNROLL_BY(1)
    for (int e = 0; e < runs_in_block; ++e) {
      if (out[e] == nullptr) continue;
      if (beta != T{0}) {
        BatchRun<T> old;
        old.load(out[e], step, lanes);
        for (Index lane = 0; lane < old.length; ++lane) sums[e].values[lane] += beta * old.values[lane];
      }
      sums[e].store(std::exchange(out[e], nullptr), step, lanes);
    }
  }

  template <class Isa>
  [[gnu::always_inline]] void stream(int e) const {
    if (out[e] != nullptr) sums[e].template stream<Isa>(out[e]);
  }
};

// A pipeline of packed operands, with a place for each turn: half is multiplied while half is filled.
template <class T>
class PackedRuns {
  using Run = BatchRun<T>;

 public:
  explicit PackedRuns(const SmallProducts<T>& job)
      : job_(job),
        b_(job.b.transposed().template with_layout<true>()),
        runs_of_a_(packed_elements(job.a) * reals_in<T>),
        runs_(runs_of_a_ + packed_elements(b_) * reals_in<T>),
        buffers_(static_cast<std::size_t>(2 * runs_fed_together * runs_) * sizeof(Run)),
        list_(static_cast<std::size_t>(runs_ + host_tuning::batch_runs_ahead) * sizeof(Address)) {
    auto* end = list_.as<Address>();
    const auto append = [&](const T* element) { *end++ = address_of(element); };
    if (job.batches.a_step == 1) in_packed_order(job.a, append);
    listed_of_a_ = end - list_.as<Address>();
    if (job.batches.b_step == 1) in_packed_order(b_, append);
    listed_ = end - list_.as<Address>();
    for (Index e = 0; listed_ > 0 && e < host_tuning::batch_runs_ahead; ++e, ++end)
      *end = end[-listed_] + address_step<T>(runs_fed_together * Run::length);
  }

  Index listed() const { return listed_; }
  Run* a(Index turn) const { return buffers_.as<Run>() + turn % (2 * runs_fed_together) * runs_; }
  Run* b(Index turn) const { return a(turn) + runs_of_a_; }

  // Packs the runs of some turns from this one on, but for what it leaves to the loader. A shared matrix
  // stays packed.
  [[gnu::noinline]] RunLoader<T> start(Index turn, Index batch) const {
    const bool whole = batch >= 0 && batch + runs_fed_together * Run::length <= job_.batches.count;
    const auto pack = [&](const HostOperand<T>& operand, bool is_a, Index step) {
      if (step == 0 ? turn >= 2 * runs_fed_together : step == 1 && whole) return;
      for (Index r = 0; r < runs_fed_together; ++r) {
        const Index first = batch + r * Run::length;
        const Interval lanes =
            step == 0 ? Interval{0, Run::length} : Run::lanes_from(first, job_.batches.count);
        if (lanes.size() <= 0) continue;
        pack_runs(operand.moved_by((first + lanes.begin) * step), is_a, step, lanes,
                  is_a ? a(turn + r) : b(turn + r));
      }
    };
    pack(job_.a, true, job_.batches.a_step);
    pack(b_, false, job_.batches.b_step);
    const Address* const list = list_.as<Address>();
    return {
        list, list + listed_of_a_, list + (whole ? listed_ : 0), batch, listed_of_a_ > 0 ? a(turn) : b(turn),
        runs_};
  }

 private:
  SmallProducts<T> job_;
  HostOperand<T> b_;
  Index runs_of_a_;
  Index runs_;
  Workspace<HostSpace> buffers_;
  Workspace<HostSpace> list_;
  Index listed_of_a_ = 0;
  Index listed_ = 0;
};

// `batches` is whole runs, so it may reach past either end of the job's.
template <class Isa, class T>
[[gnu::always_inline]] inline void run_interleaved(const SmallProducts<T>& shared,
                                                   const PackedRuns<T>& packed, Interval batches) {
  using Run = BatchRun<T>;
  const SmallProducts<T> job = shared;
  const Index depth = job.a.columns;
  const Index calls = round_up(job.a.rows, run_sliver) * ceil_div(job.b.columns, run_sliver);  // of meanwhile
  const Index portion = ceil_div(packed.listed(), runs_fed_together * calls);
  RunBlock<T> blocks[2];
  RunBlock<T>* block = &blocks[0];
  RunBlock<T>* before = &blocks[1];
  packed.start(0, batches.begin).pack(packed.listed(), job);
  RunLoader<T> loader{};

  for (Index turn = 0, first = batches.begin; first < batches.end; ++turn, first += Run::length) {
    const Index later = first + runs_fed_together * Run::length;
    if (turn % runs_fed_together == 0 && later < batches.end)
      loader = packed.start(turn + runs_fed_together, later);
    const Interval lanes = Run::lanes_from(first, job.batches.count);
    if (lanes.size() <= 0) {  // the run lies outside the job, but the loader must keep its pace
      loader.pack(portion * calls, job);
      continue;
    }
    const bool streams = lanes.size() == Run::length && streams_runs(job);
    const Matrix<T, true> out = job.out.moved_by((first + lanes.begin) * job.batches.out_step);
    const auto meanwhile = [&](int column) WEFT_DETAIL_INLINED {
      loader.pack(portion, job);
      for (int e = column * run_sliver; e < (column + 1) * run_sliver; ++e) {
        before->template stream<Isa>(e);
        if (!streams && block->out[e] != nullptr) Run::prefetch(address_of(block->out[e]));
      }
    };
    for (Index j = 0; j < out.columns; j += run_sliver) {
      for (Index i = 0; i < out.rows; i += run_sliver, std::swap(block, before)) {
        block->aim_at(out, i, j);
        multiply_runs<Isa>(packed.a(turn) + i * depth * reals_in<T>, packed.b(turn) + j * depth * reals_in<T>,
                           depth, block->sums, meanwhile);
        block->scale(job.alpha);
        if (!streams) block->update(job.beta, job.batches.out_step, lanes);
      }
    }
  }
  for (int e = 0; e < runs_in_block; ++e) before->template stream<Isa>(e);
  Isa::finish_streams();
}

template <HostExecutionSpace Space, class T>
void launch_interleaved_products(const Space& space, std::string_view label, const SmallProducts<T>& job) {
  using Run = BatchRun<T>;
  if (job.batches.count < Run::length / 2 ||
      (packed_elements(job.a) + packed_elements(job.b.transposed().template with_layout<true>())) *
              reals_in<T> >
          host_tuning::most_packed_runs) {
    return launch_register_products(space, label, job);
  }
  const auto run =
      for_instruction_set<Real<T>, void(const SmallProducts<T>&, const PackedRuns<T>&, Interval)>(
          []<class Isa>(Isa) {
            return &Isa::template run<run_interleaved<Isa, T>, const SmallProducts<T>&, const PackedRuns<T>&,
                                      Interval>;
          });
  // The first run starts this many batches early, so that the others are aligned in the result.
  constexpr Index unit = runs_fed_together * Run::length;
  const auto early = static_cast<Index>(reinterpret_cast<std::uintptr_t>(job.out.data) / sizeof(T) % unit);
  const Index units = ceil_div(early + job.batches.count, unit);
  const bool parallel = units > 1 && job.work() >= host_tuning::least_parallel_rows;
  run_workers(space, label, parallel, job, [=](const SmallProducts<T>& own, int rank, int count) {
    const Interval share = share_of(units, rank, count);
    if (share.size() > 0)
      run(own, PackedRuns<T>(own), {share.begin * unit - early, share.end * unit - early});
  });
}

}  // namespace WEFT_NAMESPACE::detail
