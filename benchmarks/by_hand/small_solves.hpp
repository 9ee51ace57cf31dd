// The peer of `solve` on a Mat: Eigen's fixed-size LU on a CPU, and an unrolled CUDA kernel on a GPU.
#pragma once

#include <cstdint>

namespace bench::by_hand {

/// Solves `count` systems of order N, which is 3, 5 or 8. The matrices lie one after another, by rows.
template <int N>
void small_solves(double* x, const double* a, const double* b, std::int64_t count);

}  // namespace bench::by_hand
