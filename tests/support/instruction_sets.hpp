// Repeats a test for each instruction set of this processor.
#pragma once

#include <utility>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/tile.hpp"

namespace test {

/// Calls `check` once for each instruction set that the tile kernels can use here, or just once on a GPU.
template <class Check>
void for_each_instruction_set(const Check& check) {
  using weft::detail::InstructionSet;
  if constexpr (on_gpu) return check();
  struct Restore {
    InstructionSet best = weft::detail::instruction_set();
    ~Restore() { weft::detail::instruction_set() = best; }
  } const restore{};
  for (const auto set :
       {InstructionSet::portable, InstructionSet::neon, InstructionSet::avx2, InstructionSet::avx512}) {
    if (!weft::detail::processor_has(set)) continue;
    INFO("instruction set: " << weft::detail::name_of(set));
    weft::detail::instruction_set() = set;
    check();
  }
}

}  // namespace test
