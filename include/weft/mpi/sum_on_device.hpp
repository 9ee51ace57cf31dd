// Adds terms to an ExactSum on a GPU, at nearly the speed of memory.
#pragma once

#include "weft/mpi/sum_terms.hpp"

namespace WEFT_NAMESPACE::detail {

// On a GPU, each thread keeps its sum as three doubles. What they cannot hold, and at the end they
// themselves, go by atomics to one of many copies of the sum.
template <class R, bool Products>
struct SumOnDevice {
  static constexpr Index copies = 512;
  static constexpr int unrolled = 4;

  SumTerms<R, Products> terms;
  Index threads;
  Index* words;  // the copies of each word lie together

  WEFT_FORCE_INLINE void spill(Index thread, double x) const {
    ExactSum::split(
        x, [&](int at, Index amount) { weft::atomic_add(words + at * copies + thread % copies, amount); });
  }

  // Knuth's two-sum: returns the rounding error.
  WEFT_FORCE_INLINE static double add_to(double& total, double term) {
    const double before = total;
    total += term;
    const double taken = total - before;
    return (before - (total - taken)) + (term - taken);
  }

  WEFT_FORCE_INLINE double term(Index position) const {
    const CopyLoop& first = terms.plan.loop[0];
    const CopyLoop at = terms.plan.rank <= 1 ? CopyLoop{0, position * first.to, position * first.from}
                                             : terms.locate(position);
    // This fused form rounds the product, which a compiler could otherwise fuse with the addition that
    // follows.
    return Products ? std::fma(double{terms.x[at.to]}, double{terms.y[at.from]}, 0.0) : terms.x[at.to];
  }

  WEFT_FUNCTION void operator()(Index thread) const {
    double held[3] = {};
    for (Index position = thread; position < terms.count; position += unrolled * threads) {
      double next[unrolled];
      WEFT_UNROLL
      for (int u = 0; u < unrolled; ++u)
        next[u] = position + u * threads < terms.count ? term(position + u * threads) : 0;
      WEFT_UNROLL
      for (double rest : next) {
        if (adds_as_written && std::abs(rest) < 0x1p900) {
          rest = add_to(held[1], add_to(held[0], rest));
          if (rest != 0) rest = add_to(held[2], rest);
          if (rest == 0) continue;
        }
        spill(thread, rest);
      }
    }
    WEFT_UNROLL
    for (const double part : held) spill(thread, part);
  }
};

// Adds up the copies, and carries as it goes so that no word overflows.
template <Index Copies>
struct JoinCopies {
  static constexpr Index groups = 32;

  const Index* words;
  Index* total;

  WEFT_FUNCTION void operator()(Index i) const {
    const Index at = i / groups;
    const bool carries = at + 1 < ExactSum::digits;
    Index low = 0;
    Index high = 0;
    for (Index copy = i % groups; copy < Copies; copy += groups) {
      const Index word = words[at * Copies + copy];
      low += carries ? word & ExactSum::digit_mask : word;
      high += carries ? word >> 32 : 0;
    }
    if (low != 0) weft::atomic_add(total + at, low);
    if (high != 0) weft::atomic_add(total + at + 1, high);
  }
};

template <ExecutionSpace Space, class R, bool Products>
  requires(!on_host<Space>)
void add_exactly(const Space& space, const SumTerms<R, Products>& terms, ExactSum& total) {
  using Kernel = SumOnDevice<R, Products>;
  using Join = JoinCopies<Kernel::copies>;
  constexpr std::size_t bytes = (Kernel::copies + 1) * sizeof total;
  const Workspace room(space, bytes);
  auto* const words = room.template as<Index>();
  Index* const joined = words + Kernel::copies * ExactSum::words;
  const Index threads =
      min(ceil_div(terms.count, 4 * Kernel::unrolled), max(space.concurrency(), Kernel::copies));
  zero_bytes(space, words, bytes);
  launch_range(space, "weft::mpi::sum", {0, threads}, Kernel{terms, threads, words});
  launch_range(space, "weft::mpi::sum", {0, Join::groups * ExactSum::words}, Join{words, joined});
  copy_bytes(space, total.word, joined, sizeof total);
  space.fence();
}

}  // namespace WEFT_NAMESPACE::detail
