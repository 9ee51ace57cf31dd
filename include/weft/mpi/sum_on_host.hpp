// Adds terms to an ExactSum on a CPU, at nearly the speed of memory.
#pragma once

#include <bit>

#include "weft/mpi/sum_terms.hpp"
#include "weft/simd/maths.hpp"

namespace WEFT_NAMESPACE::detail {

// On a CPU, terms go in blocks. If a block's magnitudes add up to well under 2^e / 2, then adding a term to a
// sum that starts at 1.5 × 2^e keeps the part above 2^(e - 52) exactly, and leaves an exact rest. Two such
// folds take 92 bits, which is nearly always everything. The last block gives a guess at e, and
// at whether a third fold is needed, so one pass is enough.
template <class Isa>
class BlockSum {
  using Vector = SimdOf<Isa, double>;
  using Bits = SimdOf<Isa, Index>;

  static constexpr Index length = 1024;
  static constexpr Index lanes = Vector::size();
  static constexpr int chains = 2;  // independent sums, to hide an addition's latency
  static constexpr Index step = chains * lanes;

 public:
  template <class R, bool Products>
  static void add_terms(const SumTerms<R, Products>* terms, Interval positions, ExactSum* sum) {
    const CopyLoop innermost = terms->plan.loop[0];
    alignas(64) double block[length];
    Guess guess;
    for (Index position = positions.begin; position < positions.end;) {
      const Index count = min(length, positions.end - position);
      CopyLoop at = terms->locate(position);
      position += count;
      if constexpr (std::is_same_v<R, double>) {
        const bool in_place = guess.size > 0 && innermost.to == 1 && innermost.from == 1 &&
                              at.extent >= length && count == length;
        if (in_place && add_at_once<Products>(terms->x + at.to, terms->y + at.from, length, guess, *sum))
          continue;
      }
      Index filled = 0;
      for (; filled < count; at = terms->locate(position - count + filled)) {
        const Index taken = min(max(at.extent, 1), count - filled);
        load<Products>(block + filled, terms->x + at.to, terms->y + at.from, taken, innermost);
        filled += taken;
      }
      for (; filled % step != 0; ++filled) block[filled] = 0;
      if (guess.size == 0 || !add_at_once<false>(block, block, filled, guess, *sum))
        guess = add_in_rounds(block, filled, *sum);
    }
  }

 private:
  struct Guess {
    double size = 0;  // or zero, after a block that three folds would not have finished
    bool needs_three = false;
  };

  struct Folded {
    double size;  // of the terms, or with `Keeps` of their rests
    bool leaves_rests;
    double parts[3];  // what each fold took
  };

  template <bool Products, class R>
  [[gnu::always_inline]] static void load(double* __restrict to, const R* x, const R* y, Index count,
                                          const CopyLoop& loop) {
    Index i = 0;
    for (; loop.to == 1 && loop.from == 1 && i + lanes <= count; i += lanes) {
      for (int l = 0; l < lanes; ++l) to[i + l] = Products ? double{x[i + l]} * y[i + l] : x[i + l];
    }
    for (; i < count; ++i) to[i] = Products ? double{x[i * loop.to]} * y[i * loop.from] : x[i * loop.to];
  }

  // 1.5 times the power of two that is from 4 to 8 times `size`.
  static double start_above(double size) {
    const std::uint64_t exponent = std::bit_cast<std::uint64_t>(size) >> 52;
    return std::bit_cast<double>((exponent + 3) << 52 | std::uint64_t{1} << 51);
  }

  // Folds each term `Folds` times, for terms of about this size. Exact steps go to the multiply-add units
  // where they can, which some processors have besides their adders. A product does too, so that no compiler
  // fuses it onward.
  template <int Folds, bool Products, bool Keeps>
  [[gnu::always_inline]] static Folded fold(const double* x, const double* y, Index count, double size,
                                            double* rests) {
    double starts[std::size_t{Folds}] = {start_above(size)};
    for (int level = 1; level < Folds; ++level)
      starts[level] = start_above(starts[level - 1] * 0x1p-53 * length);
    Vector totals[std::size_t{Folds}][std::size_t{chains}];
    Vector sizes[chains] = {};
    Bits left = {};
    const Vector minus_one = -1;
    unrolled<Folds * chains>(
        [&](int i) __attribute__((always_inline)) { totals[i % Folds][i / Folds] = starts[i % Folds]; });
    for (Index first = 0; first < count; first += step) {
      unrolled<chains>([&](int chain) __attribute__((always_inline)) {
        const Index at = first + chain * lanes;
        Vector term = {};
        if constexpr (Products) {
          add_product_to(term, Vector::load(x + at), Vector::load(y + at));
        } else {
          term = Vector::load(x + at);
        }
        Vector rest = term;
        unrolled<Folds>([&](int level) __attribute__((always_inline)) {
          const Vector before = totals[level][chain];
          totals[level][chain] += rest;
          add_product_to(rest, totals[level][chain] - before, minus_one);
        });
        left |= same_bits<Bits>(rest);
        add_product_to(sizes[chain], weft::abs(Keeps ? rest : term), minus_one);
        if constexpr (Keeps) rest.store(rests + at);
      });
    }
    Folded folded{};
    unrolled<Folds>([&](int level) __attribute__((always_inline)) {
      const Vector part = (totals[level][0] - starts[level]) + (totals[level][1] - starts[level]);
      for (int l = 0; l < lanes; ++l) folded.parts[level] += part[l];
    });
    const Vector both_sizes = sizes[0] + sizes[1];
    Index bits = 0;
    for (int l = 0; l < lanes; ++l) {
      folded.size -= both_sizes[l];
      bits |= left[l];
    }
    folded.leaves_rests = (bits & largest_index) != 0;
    return folded;
  }

  static void add_parts(const Folded& folded, ExactSum& sum) {
    for (const double part : folded.parts) sum.add(part);
  }

  // Adds nothing, and clears the guess, unless that was near enough for the folds to take everything.
  template <bool Products>
  [[gnu::always_inline]] static bool add_at_once(const double* x, const double* y, Index count, Guess& guess,
                                                 ExactSum& sum) {
    const Folded folded = guess.needs_three ? fold<3, Products, false>(x, y, count, guess.size, nullptr)
                                            : fold<2, Products, false>(x, y, count, guess.size, nullptr);
    const bool exact =
        !folded.leaves_rests && folded.size < 0.3 * start_above(guess.size) && folded.size < largest_size;
    guess = {!exact ? 0 : folded.size > 0 ? folded.size : guess.size, folded.parts[2] != 0};
    if (exact) add_parts(folded, sum);
    return exact;
  }

  // Folds a block until nothing is left, or adds what is left term by term. Returns a guess for the next.
  [[gnu::always_inline]] static Guess add_in_rounds(double* block, Index count, ExactSum& sum) {
    Vector sizes[chains] = {};
    for (Index first = 0; first < count; first += step) {
      unrolled<chains>([&](int chain) __attribute__((always_inline)) {
        sizes[chain] += weft::abs(Vector::load(block + first + chain * lanes));
      });
    }
    double size = 0;
    for (int l = 0; l < lanes; ++l) size += sizes[0][l] + sizes[1][l];
    const double whole = size;
    for (int round = 0; adds_as_written && round < 4 && size < largest_size; ++round) {
      const Folded folded = fold<2, false, true>(block, block, count, size, block);
      add_parts(folded, sum);
      if (!folded.leaves_rests)
        return {round == 0 || (round == 1 && folded.parts[1] == 0) ? whole : 0, round > 0};
      size = folded.size;
    }
    for (Index at = 0; at < count; ++at) sum.add(block[at]);
    return {};
  }

  static constexpr double largest_size = 0x1p1000;  // beyond which a start could overflow
};

template <class R, bool Products>
struct SumOnHost {
  using Terms = SumTerms<R, Products>;

  Terms terms;
  Index parts;
  ExactSum* total;

  void operator()(Index part) const {
    const auto add =
        for_instruction_set<double, void(const Terms*, Interval, ExactSum*)>([]<class Isa>(Isa /*set*/) {
          return &Isa::template run<&BlockSum<Isa>::template add_terms<R, Products>, const Terms*, Interval,
                                    ExactSum*>;
        });
    ExactSum own;
    add(&terms, share_of(terms.count, part, parts), &own);
    own.carry();
    for (int k = 0; k < ExactSum::words; ++k) {
      if (own.word[k] != 0) weft::atomic_add(&total->word[k], own.word[k]);
    }
  }
};

template <ExecutionSpace Space, class R, bool Products>
  requires on_host<Space>
void add_exactly(const Space& space, const SumTerms<R, Products>& terms, ExactSum& total) {
  const Index parts =
      max(terms.count > 8192 ? space.concurrency() : 1, ceil_div(terms.count, Index{1} << 30));
  launch_range(space, "weft::mpi::sum", {0, parts}, SumOnHost<R, Products>{terms, parts, &total});
}

}  // namespace WEFT_NAMESPACE::detail
