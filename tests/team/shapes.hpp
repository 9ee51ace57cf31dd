// The team shapes that each test of teams runs on.
#pragma once

#include "support/catch.hpp"
#include "support/views.hpp"

namespace test {

using Policy = weft::TeamPolicy<>;
using Member = Policy::member_type;
template <class DataType>
using Scratch =
    weft::View<DataType, weft::DefaultExecutionSpace::scratch_memory_space, weft::MemoryUnmanaged>;

/// AUTO, and sizes that fill no warp, several warps, and the largest block.
inline Policy generate_policy(int league_size) {
  const int shape = GENERATE(range(0, 7));
  constexpr int sizes[][2] = {{1, 1}, {7, 1}, {100, 1}, {1024, 1}, {5, 8}, {3, 32}};
  return shape == 6 ? Policy(league_size, weft::AUTO, 4)
                    : Policy(league_size, sizes[shape][0], sizes[shape][1]);
}

/// Counts the expectations that hold and that fail inside kernels, by number.
struct Faults {
  weft::View<int*> counts{"faults", 12};
  weft::View<int*> passes{"passes", 12};

  WEFT_FUNCTION void expect(int which, bool holds) const {
    weft::atomic_inc(holds ? &passes(which) : &counts(which));
  }

  /// None has failed, and each of the first `expectations` has held at least `times` times.
  void check(int expectations, int times) const {
    CHECK(elements(counts) == std::vector<int>(12, 0));
    const std::vector<int> held = elements(passes);
    for (int which = 0; which < expectations; ++which) {
      CAPTURE(which);
      CHECK(held.data()[which] >= times);
    }
  }
};

}  // namespace test
