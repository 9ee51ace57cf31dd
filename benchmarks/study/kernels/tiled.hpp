// The two classic float products: naive, and tiled through team scratch. The square matrices lie by rows in
// flat views, so that every offset is computed in the index type I, and has one bounds check.
#pragma once

#include "kernels/data.hpp"

#if defined(__CUDA_ARCH__)
#define STUDY_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define STUDY_NO_UNROLL
#else
#define STUDY_NO_UNROLL _Pragma("GCC unroll 1")
#endif

namespace study {

using Floats = weft::View<float*>;

/// The operands of c = a b.
struct Matrices {
  Floats a;
  Floats b;
  Floats c;
  Index n;

  explicit Matrices(Index edge);
  Strided<float> square(const Floats& flat) const { return RowMajor<float>(flat.data(), n, n); }
  Action loader() const;

  /// A contender for a function that computes the first rows of c, in multiples of `block`.
  Contender contender(const std::string& name, const Tags& tags,
                      void (*multiply)(const Matrices&, Index rows), Index block = 1) const;
};

// Each file has its own kernels, as the files differ in whether they check bounds.
// NOLINTNEXTLINE(misc-anonymous-namespace-in-header)
namespace {

template <class I>
struct Naive {
  Floats a;
  Floats b;
  Floats c;
  I n;

  WEFT_FORCE_INLINE void operator()(I i, I j) const {
    float sum = 0;
    for (I k = 0; k < n; ++k) sum += a(i * n + k) * b(k * n + j);
    c(i * n + j) = sum;
  }

  static void run(const Matrices& m, Index rows) {
    const weft::Array<Index, 2> block{on_gpu ? 8 : 0, on_gpu ? 32 : 0};  // as in the hand-written kernel
    weft::parallel_for("naive",
                       weft::MDRangePolicy<weft::Rank<2, weft::Iterate::Right>>({0, 0}, {rows, m.n}, block),
                       Naive{m.a, m.b, m.c, static_cast<I>(m.n)});
  }
};

// A team computes one block of c. On a GPU it has a thread for each element; on a CPU it is one member.
template <class I, int Block, int Unroll>
struct Tiled {
  using Policy = weft::TeamPolicy<>;
  using Tile = weft::View<float[Block * Block], Space::scratch_memory_space>;

  Floats a;
  Floats b;
  Floats c;
  I n;
  int blocks;  // along each edge

  // Calls visit(i, j, sum) for each of this member's elements.
  template <class Visit>
  WEFT_FORCE_INLINE static void each_element(const Policy::member_type& team, float* sums,
                                             const Visit& visit) {
    if constexpr (on_gpu) {
      visit(I{team.team_rank() / Block}, I{team.team_rank() % Block}, sums[0]);
    } else {
      weft::parallel_for(weft::TeamThreadRange(team, Block), [&](I i) {
        weft::parallel_for(weft::ThreadVectorRange(team, Block),
                           [&](I j) { visit(i, j, sums[i * Block + j]); });
      });
    }
  }

  template <int... U>
  WEFT_FORCE_INLINE static float add_terms(float sum, const Tile& left, const Tile& right, I i, I j,
                                           std::integer_sequence<int, U...> /*unrolled*/) {
    STUDY_NO_UNROLL
    for (I k = 0; k < Block; k += I{sizeof...(U)}) {
      ((sum += left(i * Block + k + U) * right((k + U) * Block + j)), ...);
    }
    return sum;
  }

  WEFT_FUNCTION void operator()(const Policy::member_type& team) const {
    const Tile left(team.team_scratch(0));
    const Tile right(team.team_scratch(0));
    float sums[on_gpu ? 1 : Block * Block] = {};
    const I top = static_cast<I>(team.league_rank()) / blocks * Block;
    const I side = static_cast<I>(team.league_rank()) % blocks * Block;
    for (I k = 0; k < n; k += Block) {
      each_element(team, sums, [&](I i, I j, float /*sum*/) {
        left(i * Block + j) = top + i < n && k + j < n ? a((top + i) * n + k + j) : 0;
        right(i * Block + j) = k + i < n && side + j < n ? b((k + i) * n + side + j) : 0;
      });
      team.team_barrier();
      each_element(team, sums, [&](I i, I j, float& sum) {
        sum = add_terms(sum, left, right, i, j, std::make_integer_sequence<int, Unroll>{});
      });
      team.team_barrier();
    }
    each_element(team, sums, [&](I i, I j, float sum) {
      if (top + i < n && side + j < n) c((top + i) * n + side + j) = sum;
    });
  }

  static void run(const Matrices& m, Index rows) {
    const auto across = static_cast<int>((m.n + Block - 1) / Block);
    const Index league = (rows + Block - 1) / Block * across;
    Policy policy = on_gpu ? Policy(league, Block * Block) : Policy(league, weft::AUTO);
    weft::parallel_for("tiled", policy.set_scratch_size(0, weft::PerTeam(2 * Tile::shmem_size())),
                       Tiled{m.a, m.b, m.c, static_cast<I>(m.n), across});
  }
};

}  // namespace
}  // namespace study
