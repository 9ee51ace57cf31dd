// Many small products on a CPU whose batch index is the contiguous one: each lane of a vector has a product.
//
// An operand is then thousands of streams, more than any prefetcher follows. So while one cache line of
// products is multiplied, the next is prefetched and packed, and finished sums are stored. Those accesses are
// spread evenly among the multiply-adds: in bursts they fill the core's queues, and nothing overlaps.
#pragma once

#include "weft/kernels/cpu/batch_lines.hpp"
#include "weft/kernels/cpu/small_products.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int lines_in_block = sliver_rows * sliver_rows;

// The product of a packed sliver of A and one of B, column after column. It calls meanwhile(0) to
// meanwhile(sliver_rows - 1) at even intervals.
template <class Isa, class T, class Meanwhile>
[[gnu::always_inline]] inline void multiply_lines(const BatchLine<T>* a, const BatchLine<T>* b, Index depth,
                                                  BatchLine<T>* block, const Meanwhile& meanwhile) {
  using R = Real<T>;
  using V = SimdOf<Isa, R>;
  constexpr int columns = has_32_registers<Isa> ? 4 : 2;
  constexpr int vectors = sizeof(BatchLine<T>) / Isa::vector_bytes;
  constexpr int passes = vectors * sliver_rows / columns;
  int calls = 0;
  Index credit = 0;
  for (int pass = 0; pass < passes; ++pass) {
    const int left = pass / vectors * columns;
    const int lane = pass % vectors * V::size();
    RegisterTile<V, sliver_rows, columns> tile;
    for (Index p = 0; p < depth; ++p) {
      unrolled<reals_in<T>>([&](int part) WEFT_DETAIL_INLINED {
        const auto load = [&](const BatchLine<T>* sliver, int row) WEFT_DETAIL_INLINED {
          return V::load(reinterpret_cast<const R*>(sliver + (p * sliver_rows + row) * reals_in<T> + part) +
                         lane);
        };
        tile.add_outer_product([&](int r) WEFT_DETAIL_INLINED { return load(a, r); },
                               [&](int c) WEFT_DETAIL_INLINED { return load(b, left + c); });
      });
      for (credit += sliver_rows; credit >= passes * depth; credit -= passes * depth) meanwhile(calls++);
    }
    tile.for_each([&](int r, int c, const V& sum) WEFT_DETAIL_INLINED {
      sum.store(reinterpret_cast<R*>(block + (left + c) * sliver_rows + r) + lane);
    });
  }
}

// A result that outgrows the caches goes past them, if it is not read and its lines are aligned.
template <class T>
bool streams_lines(const SmallProducts<T>& job) {
  constexpr Index line = cache_line_bytes / sizeof(T);
  return job.beta == T{0} && job.batches.out_step == 1 && job.out.row_stride % line == 0 &&
         job.out.column_stride % line == 0 &&
         reinterpret_cast<std::uintptr_t>(job.out.data) % sizeof(T) == 0 &&
         job.batches.count * job.out.rows * job.out.columns >=
             CpuKernels::least_streamed_bytes / Index{sizeof(T)};
}

// A block of sums, and for each where its first lane goes: null outside the result, or once it has gone.
template <class T>
struct LineBlock {
  alignas(cache_line_bytes) BatchLine<T> sums[lines_in_block];
  T* out[lines_in_block] = {};

  [[gnu::always_inline]] void aim_at(const Matrix<T, true>& result, Index i, Index j) {
    for (int e = 0; e < lines_in_block; ++e) {
      const bool inside = i + e % sliver_rows < result.rows && j + e / sliver_rows < result.columns;
      out[e] = inside ? &result(i + e % sliver_rows, j + e / sliver_rows) : nullptr;
    }
  }

  template <class Isa>
  [[gnu::always_inline]] void scale(T alpha) {
    if (alpha == T{1} && !strict_fp) return;
    for (BatchLine<T>& line : sums)
      change_vectors<Isa>(line, [&]<class V>(const V& sum, int /*first*/) WEFT_DETAIL_INLINED {
        return (has_fixed_order<T> ? V() + sum : sum) * alpha;
      });
  }

  template <class Isa>
  [[gnu::always_inline]] void update(T beta, Index step, Interval lanes) {
    for (int e = 0; e < lines_in_block; ++e) {  // NOLINT(modernize-loop-convert): it indexes two arrays
      if (out[e] == nullptr) continue;
      if (beta != T{0}) {
        BatchLine<T> old;
        const T* from = out[e];
        if (step != 1 || lanes.size() != old.size()) {
          load_line(old, from, step, lanes);
          from = SimdAccess::lanes(old).elements;
        }
        change_vectors<Isa>(sums[e], [&]<class V>(const V& sum, int first)
                                         WEFT_DETAIL_INLINED { return sum + V::load(from + first) * beta; });
      }
      store_line(sums[e], std::exchange(out[e], nullptr), step, lanes);
    }
  }

  template <class Isa>
  [[gnu::always_inline]] void stream(int e) const {
    if (out[e] != nullptr) stream_batch_line<Isa>(sums[e], out[e]);
  }
};

// A pipeline of packed operands, with a place for each of a few lines of products: half is multiplied while
// half is filled.
template <class T>
class PackedLines {
  using Line = BatchLine<T>;

 public:
  explicit PackedLines(const SmallProducts<T>& job)
      : job_(job),
        b_(job.b.transposed().template with_layout<true>()),
        lines_of_a_(packed_elements(job.a) * reals_in<T>),
        lines_(lines_of_a_ + packed_elements(b_) * reals_in<T>),
        buffers_(static_cast<std::size_t>(2 * lines_packed_together * lines_) * sizeof(Line)),
        list_(static_cast<std::size_t>(lines_ + CpuKernels::batch_lines_ahead) * sizeof(Address)) {
    auto* end = list_.as<Address>();
    const auto append = [&](const T* element) { *end++ = address_of(element); };
    if (job.batches.a_step == 1) in_packed_order(job.a, append);
    listed_of_a_ = end - list_.as<Address>();
    if (job.batches.b_step == 1) in_packed_order(b_, append);
    listed_ = end - list_.as<Address>();
    for (Index e = 0; listed_ > 0 && e < CpuKernels::batch_lines_ahead; ++e, ++end)
      *end = end[-listed_] + address_step<T>(lines_packed_together * Line::size());
  }

  Index listed() const { return listed_; }
  Line* a(Index number) const { return buffers_.as<Line>() + number % (2 * lines_packed_together) * lines_; }
  Line* b(Index number) const { return a(number) + lines_of_a_; }

  // Packs a few lines of products from this number on, but for what it leaves to the loader. A shared matrix
  // stays packed.
  [[gnu::noinline]] LineLoader<T> start(Index number, Index batch) const {
    const bool whole = batch >= 0 && batch + lines_packed_together * Line::size() <= job_.batches.count;
    const auto pack = [&](const CpuOperand<T>& operand, bool is_a, Index step) {
      if (step == 0 ? number >= 2 * lines_packed_together : step == 1 && whole) return;
      for (Index r = 0; r < lines_packed_together; ++r) {
        const Index first = batch + r * Line::size();
        const Interval lanes =
            step == 0 ? Interval{0, Line::size()} : lanes_from<T>(first, job_.batches.count);
        if (lanes.size() <= 0) continue;
        pack_lines(operand.moved_by((first + lanes.begin) * step), is_a, step, lanes,
                   is_a ? a(number + r) : b(number + r));
      }
    };
    pack(job_.a, true, job_.batches.a_step);
    pack(b_, false, job_.batches.b_step);
    const Address* const list = list_.as<Address>();
    return {list,
            list + listed_of_a_,
            list + (whole ? listed_ : 0),
            batch,
            listed_of_a_ > 0 ? a(number) : b(number),
            lines_};
  }

 private:
  SmallProducts<T> job_;
  CpuOperand<T> b_;
  Index lines_of_a_;
  Index lines_;
  Workspace<HostSpace> buffers_;
  Workspace<HostSpace> list_;
  Index listed_of_a_ = 0;
  Index listed_ = 0;
};

// `batches` is whole lines, so it may reach past either end of the job's.
template <class Isa, class T>
[[gnu::always_inline]] inline void multiply_interleaved(const SmallProducts<T>& shared,
                                                        const PackedLines<T>& packed, Interval batches) {
  using Line = BatchLine<T>;
  const SmallProducts<T> job = shared;
  const Index depth = job.a.columns;
  const Index calls =
      round_up(job.a.rows, sliver_rows) * ceil_div(job.b.columns, sliver_rows);  // of meanwhile
  const Index portion = ceil_div(packed.listed(), lines_packed_together * calls);
  LineBlock<T> blocks[2];
  LineBlock<T>* block = &blocks[0];
  LineBlock<T>* before = &blocks[1];
  packed.start(0, batches.begin).pack(packed.listed(), job);
  LineLoader<T> loader{};

  for (Index number = 0, first = batches.begin; first < batches.end; ++number, first += Line::size()) {
    const Index later = first + lines_packed_together * Line::size();
    if (number % lines_packed_together == 0 && later < batches.end)
      loader = packed.start(number + lines_packed_together, later);
    const Interval lanes = lanes_from<T>(first, job.batches.count);
    if (lanes.size() <= 0) {  // the line lies outside the job, but the loader must keep its pace
      loader.pack(portion * calls, job);
      continue;
    }
    const bool streams = lanes.size() == Line::size() && streams_lines(job);
    const Matrix<T, true> out = job.out.moved_by((first + lanes.begin) * job.batches.out_step);
    const auto meanwhile = [&](int column) WEFT_DETAIL_INLINED {
      loader.pack(portion, job);
      for (int e = column * sliver_rows; e < (column + 1) * sliver_rows; ++e) {
        before->template stream<Isa>(e);
        if (!streams && block->out[e] != nullptr) prefetch_line(address_of(block->out[e]));
      }
    };
    for (Index j = 0; j < out.columns; j += sliver_rows) {
      for (Index i = 0; i < out.rows; i += sliver_rows, std::swap(block, before)) {
        block->aim_at(out, i, j);
        multiply_lines<Isa>(packed.a(number) + i * depth * reals_in<T>,
                            packed.b(number) + j * depth * reals_in<T>, depth, block->sums, meanwhile);
        // From the copy, the compiler would keep alpha and beta in registers that the sums need.
        block->template scale<Isa>(shared.alpha);
        if (!streams) block->template update<Isa>(shared.beta, job.batches.out_step, lanes);
      }
    }
  }
  for (int e = 0; e < lines_in_block; ++e) before->template stream<Isa>(e);
  Isa::finish_streams();
}

template <class Space, class T>
void multiply_in_lines(const Space& space, std::string_view label, const SmallProducts<T>& job) {
  using Line = BatchLine<T>;
  const auto multiply =
      for_instruction_set<Real<T>, void(const SmallProducts<T>&, const PackedLines<T>&, Interval)>(
          []<class Isa>(Isa) {
            return &Isa::template run<multiply_interleaved<Isa, T>, const SmallProducts<T>&,
                                      const PackedLines<T>&, Interval>;
          });
  // The first line starts this many batches early, so that the others are aligned in the result.
  constexpr Index unit = lines_packed_together * Line::size();
  const auto early = static_cast<Index>(reinterpret_cast<std::uintptr_t>(job.out.data) / sizeof(T) % unit);
  const Index units = ceil_div(early + job.batches.count, unit);
  const bool parallel = units > 1 && job.work() >= CpuKernels::least_parallel_pass;
  run_workers(space, label, parallel, job, [=](const SmallProducts<T>& own, int rank, int count) {
    const Interval share = share_of(units, rank, count);
    if (share.size() > 0)
      multiply(own, PackedLines<T>(own), {share.begin * unit - early, share.end * unit - early});
  });
}

template <class Space, class Job>
void CpuKernels::interleaved_products(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  if (job.batches.count < BatchLine<T>::size() / 2 || !job.has_one_segment() ||
      (packed_elements(job.a) + packed_elements(job.transposed().a)) * reals_in<T> > most_packed_lines) {
    GenericKernels::interleaved_products(space, label, job);
  } else if constexpr (strict_fp && is_complex<T>) {  // lines do not keep a complex sum's four chains
    small_products(space, label, job);
  } else {
    multiply_in_lines(space, label, job);
  }
}

}  // namespace WEFT_NAMESPACE::detail
