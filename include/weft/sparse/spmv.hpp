// The product of a sparse matrix and a vector.
#pragma once

#include "weft/blas/update.hpp"
#include "weft/sparse/csr.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

template <class A, class X>
struct SparseProduct {
  using T = typename A::value_type;

  const typename A::offset_type* offsets;
  const typename A::ordinal_type* columns;
  const T* values;
  X x;
  Update<T> update;

  // A CPU would otherwise wait for the two streams after each row's mispredicted end.
  [[gnu::always_inline]] void prefetch(Index entry) const {
    detail::prefetch(address_of(values, entry + sparse_tuning::prefetch_entries));
    detail::prefetch(address_of(columns, entry + sparse_tuning::prefetch_entries));
  }

  WEFT_FORCE_INLINE Index start_of(Index row) const { return static_cast<Index>(offsets[row]); }
  WEFT_FORCE_INLINE T term(Index entry) const { return static_cast<T>(values[entry] * x(columns[entry])); }
};

// On a CPU, each team of one takes a run of rows with an equal share of the entries.
template <class Space, class Product>
struct RowRuns {
  Product product;

  // The first row with at least this many entries and rows before it.
  WEFT_FUNCTION Index row_at(Index work) const {
    Interval range{0, product.update.out.rows};
    while (range.size() > 0) {
      const Index middle = range.begin + range.size() / 2;
      range = product.start_of(middle) + middle < work ? Interval{middle + 1, range.end}
                                                       : Interval{range.begin, middle};
    }
    return range.begin;
  }

  WEFT_FORCE_INLINE void operator()(const TeamMember<Space>& team) const {
    const Index rows = product.update.out.rows;
    const Interval work = share_of(product.start_of(rows) + rows, team.league_rank(), team.league_size());
    const Index last = row_at(work.end);
    const Product own = product;  // a local, which no store can change
    Index row = row_at(work.begin);
    for (Index entry = own.start_of(row); row < last; ++row) {
      typename Product::T sum{};
      const Index end = own.start_of(row + 1);
      for (; entry + 4 <= end; entry += 4) {
        WEFT_IF_HOST(own.prefetch(entry);)
        sum += (own.term(entry) + own.term(entry + 1)) + (own.term(entry + 2) + own.term(entry + 3));
      }
      WEFT_IF_HOST(own.prefetch(entry);)
      for (int turn = 0; turn < 3 && entry < end; ++turn) sum += own.term(entry++);
      own.update(row, 0, sum);
    }
  }
};

// On a GPU, a member's lanes read a share's entries side by side, whatever rows they belong to.
template <class Space, class Product>
struct RowShares {
  using T = typename Product::T;
  using Terms = View<T*, ScratchSpace<Space>, MemoryUnmanaged>;
  static constexpr int lanes = sparse_tuning::lanes;
  static constexpr int loads = sparse_tuning::loads;

  Product product;
  const RowShare* shares;
  Index count;
  T* partials;

  WEFT_FORCE_INLINE void operator()(const TeamMember<Space>& member) const {
    const Index own = member.league_rank() * member.team_size() + member.team_rank();
    if (own >= count) return;
    const RowShare share = shares[own];
    if (share.rows == 1) {
      sum_piece(member, share);
    } else {
      sum_rows(member, share);
    }
  }

  // Every load is unconditional, so that all are in flight before the first is needed.
  WEFT_FORCE_INLINE Array<T, loads> load_terms(const RowShare& share, int first) const {
    Array<T, loads> terms;
    WEFT_UNROLL
    for (int u = 0; u < loads; ++u) {
      const int entry = first + u * lanes;
      terms[u] = product.term(share.first_entry + (entry < share.entries ? entry : share.entries - 1));
    }
    return terms;
  }

  WEFT_FORCE_INLINE void sum_piece(const TeamMember<Space>& member, const RowShare& share) const {
    T total{};
    weft::parallel_reduce(
        ThreadVectorRange(member, lanes),
        [&](Index lane, T& sum) {
          for (auto first = static_cast<int>(lane); first < share.entries; first += lanes * loads) {
            const Array<T, loads> terms = load_terms(share, first);
            WEFT_UNROLL
            for (int u = 0; u < loads; ++u) sum += first + u * lanes < share.entries ? terms[u] : T{};
          }
        },
        total);
    weft::single(PerThread(member), [&] {
      if (share.partial < 0) return product.update(share.first_row, 0, total);
      partials[share.partial] = total;
    });
  }

  WEFT_FORCE_INLINE void sum_rows(const TeamMember<Space>& member, const RowShare& share) const {
    const Terms staged(member.thread_scratch(0), sparse_tuning::packed_entries);
    weft::parallel_for(ThreadVectorRange(member, share.entries > 0 ? lanes : 0), [&](Index lane) {
      const Array<T, loads> terms = load_terms(share, static_cast<int>(lane));
      WEFT_UNROLL
      for (int u = 0; u < loads; ++u) staged(static_cast<int>(lane) + u * lanes) = terms[u];
    });
    weft::parallel_for(
        ThreadVectorRange(member, share.first_row, share.first_row + share.rows), [&](Index row) {
          const auto end = static_cast<int>(product.start_of(row + 1) - share.first_entry);
          T sum{};
          for (auto e = static_cast<int>(product.start_of(row) - share.first_entry); e < end; ++e)
            sum += staged(e);
          product.update(row, 0, sum);
        });
  }
};

template <class Space, class T>
struct JoinPieces {
  const SplitRow* rows;
  const T* partials;
  Update<T> update;

  WEFT_FORCE_INLINE void operator()(const TeamMember<Space>& member) const {
    const SplitRow split = rows[member.league_rank()];
    T total{};
    weft::parallel_reduce(
        ThreadVectorRange(member, split.partials.begin, split.partials.end),
        [&](Index piece, T& sum) { sum += partials[piece]; }, total);
    weft::single(PerThread(member), [&] { update(split.row, 0, total); });
  }
};

template <class Space, class A, class X>
void run_spmv(const Space& space, const A& a, const SparseProduct<A, X>& product) {
  using T = typename A::value_type;
  if constexpr (on_host<Space>) {
    const Index work = a.entries() + a.rows();
    const Index each = min(ceil_div(work / space.concurrency() + 1, sparse_tuning::run_work), 32);
    const Index runs = work < sparse_tuning::least_parallel_work ? 1 : each * space.concurrency();
    weft::parallel_for("spmv", TeamPolicy<Space>(space, runs, 1),
                       RowRuns<Space, SparseProduct<A, X>>{product});
  } else {
    using Kernel = RowShares<Space, SparseProduct<A, X>>;
    const auto plan = device_plan_of(a);
    const auto count = static_cast<Index>(plan.shares.size());
    const Workspace<typename Space::memory_space> partials(static_cast<std::size_t>(plan.partials) *
                                                           sizeof(T));
    TeamPolicy<Space> teams(space, ceil_div(count, sparse_tuning::members), sparse_tuning::members,
                            sparse_tuning::lanes);
    teams.set_scratch_size(0, PerThread(Kernel::Terms::shmem_size(sparse_tuning::packed_entries)));
    weft::parallel_for("spmv", teams, Kernel{product, plan.shares.data(), count, partials.template as<T>()});
    if (plan.partials == 0) return;
    weft::parallel_for(
        "spmv", TeamPolicy<Space>(space, plan.split_rows.size(), 1, sparse_tuning::lanes),
        JoinPieces<Space, T>{plan.split_rows.data(), partials.template as<T>(), product.update});
  }
}

template <class A>
void check_spmv(const A& a, const Named& x, const Named& y) {
  Named matrix{"A", a.label().c_str(), {nullptr, 0, Geometry<2>{{a.rows(), a.columns()}, {}}}};
  check_extents("spmv", matrix, 1, x, 0);
  check_extents("spmv", matrix, 0, y, 0);
  check_writable("spmv", y);
  check_input("spmv", x, y);
  matrix.place = footprint(a.values());
  check_input("spmv", matrix, y);
}

template <class A>
inline constexpr bool is_csr = false;
template <class T, class Space, class Ordinal, class Offset>
inline constexpr bool is_csr<CsrMatrix<T, Space, Ordinal, Offset>> = true;

template <class A, class Y>
concept CsrFor = is_csr<A> && std::is_same_v<typename A::value_type, typename Y::value_type> &&
                 std::is_same_v<typename A::memory_space, typename Y::memory_space>;

namespace qualified_only {

/// y = alpha A x + beta y, in order on `space`. y is not read if beta is 0, nor A and x if alpha is. Throws
/// Error if the extents do not match or y overlaps x or A's values.
template <blas::Output<1> Y, CsrFor<Y> A, blas::InputLike<Y> X, blas::SpaceFor<Y> Space>
void spmv(const Space& space, ScalarFor<Y> alpha, const A& a, const X& x, ScalarFor<Y> beta, const Y& y) {
  using T = typename Y::value_type;
  check_spmv(a, named("x", x), named("y", y));
  if (a.rows() == 0) return;
  const ProfiledLaunch profiled(space, "spmv");
  const Update<T> update{alpha, beta, matrix_of<T>(y)};
  if (alpha == T{0}) return scale_output(space, "spmv", update);
  run_spmv(
      space, a,
      SparseProduct<A, X>{a.row_offsets().data(), a.column_indices().data(), a.values().data(), x, update});
}

template <blas::Output<1> Y, CsrFor<Y> A, blas::InputLike<Y> X>
void spmv(ScalarFor<Y> alpha, const A& a, const X& x, ScalarFor<Y> beta, const Y& y) {
  qualified_only::spmv(typename Y::execution_space{}, alpha, a, x, beta, y);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
