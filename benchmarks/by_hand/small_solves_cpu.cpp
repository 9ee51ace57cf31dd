// Eigen's fixed-size solves, in an OpenMP loop.
#include <Eigen/LU>

#include "by_hand/small_solves.hpp"

namespace bench::by_hand {

template <int N>
void small_solves(double* x, const double* a, const double* b, std::int64_t count) {
  using Vector = Eigen::Matrix<double, N, 1>;
  using Stored = Eigen::Matrix<double, N, N, Eigen::RowMajor>;
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (std::int64_t k = 0; k < count; ++k) {
    const Eigen::PartialPivLU<Eigen::Matrix<double, N, N>> lu(Eigen::Map<const Stored>(a + k * N * N));
    Eigen::Map<Vector>(x + k * N) = lu.solve(Eigen::Map<const Vector>(b + k * N));
  }
}

template void small_solves<3>(double*, const double*, const double*, std::int64_t);
template void small_solves<5>(double*, const double*, const double*, std::int64_t);
template void small_solves<8>(double*, const double*, const double*, std::int64_t);

}  // namespace bench::by_hand
