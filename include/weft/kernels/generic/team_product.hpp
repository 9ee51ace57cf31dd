// One small product that a team shares: the portable form.
#pragma once

#include "weft/kernels/generic/small_products.hpp"
#include "weft/parallel/team/nested.hpp"

namespace WEFT_NAMESPACE::detail {

// c = alpha a b + beta c. The functions a and b and the view c give elements that the checked back end
// watches, and `plain` is the same product as addresses and strides.
template <class T, bool Left, class A, class B, class C>
struct TeamProduct {
  static constexpr bool left = Left;  // the layout of c

  SmallProducts<T> plain;
  A a;
  B b;
  const C& c;
};

// Each of the team's threads takes blocks of Size × Size. Unless they are Compact, neighbouring threads take
// neighbouring elements.
template <int Size, bool Compact, class Member, class Job>
WEFT_FORCE_INLINE void multiply_in_team_blocks(const Member& member, const Job& job) {
  const auto alpha = job.plain.alpha;
  const auto beta = job.plain.beta;
  using T = std::remove_const_t<decltype(alpha)>;
  const Array<int, 2> end{job.c.extent_int(0), job.c.extent_int(1)};
  const int depth = alpha == T{0} ? 0 : static_cast<int>(job.plain.a.columns);
  const int down = (end[0] + Size - 1) / Size;
  const int across = (end[1] + Size - 1) / Size;
  constexpr int spacing = Compact ? Size : 1;
  weft::parallel_for(TeamVectorRange(member, Index{down} * across), [&](Index block) {
    const auto k = static_cast<int>(block);
    multiply_in_registers<T, Size, Size, int>(
        {(Job::left ? k % down : k / across) * spacing, (Job::left ? k / down : k % across) * spacing},
        {Compact ? 1 : down, Compact ? 1 : across}, end, depth, job.a, job.b, [&](int i, int j, T sum) {
          job.c(i, j) = static_cast<T>(beta == T{0} ? alpha * sum : alpha * sum + beta * job.c(i, j));
        });
  });
}

template <class Member, class Job>
WEFT_FORCE_INLINE void GenericKernels::team_product(const Member& member, const Job& job) {
  const Index threads = backend_of(member).template count<TeamLevel::all>();
  if (job.plain.out.rows * job.plain.out.columns >= 16 * threads) {
    multiply_in_team_blocks<4, false>(member, job);
  } else {
    multiply_in_team_blocks<2, false>(member, job);
  }
}

}  // namespace WEFT_NAMESPACE::detail
