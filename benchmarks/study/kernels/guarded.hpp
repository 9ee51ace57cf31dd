// The kernels of the checks study. Two files compile them: with WEFT_BOUNDS_CHECK, and without.
#pragma once

#include "kernels/tiled.hpp"

namespace study {

inline constexpr int guarded_block = 16;

struct Guarded {
  bool checks_bounds;
  int index_bits;
  void (*copy)(const Floats& to, const Floats& from);
  void (*naive)(const Matrices&, Index rows);
  void (*tiled)(const Matrices&, Index rows);
};

std::vector<Guarded> kernels_with_checks();

// NOLINTNEXTLINE(misc-anonymous-namespace-in-header)
namespace {

template <class I>
struct Copy {
  Floats to;
  Floats from;

  WEFT_FORCE_INLINE void operator()(I i) const { to(i) = from(i); }

  static void run(const Floats& target, const Floats& source) {
    weft::parallel_for("copy", target.size(), Copy{target, source});
  }
};

template <class... I>
std::vector<Guarded> kernels_of_this_file() {
  return {{weft::detail::bounds_check, 8 * int{sizeof(I)}, Copy<I>::run, Naive<I>::run,
           Tiled<I, guarded_block, guarded_block>::run}...};
}

}  // namespace
}  // namespace study
