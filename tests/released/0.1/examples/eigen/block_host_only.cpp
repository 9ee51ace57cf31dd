// weft's GEMM on blocks of an Eigen matrix, in place: one update step of a blocked LU factorisation.
//
// The matrix lives in host memory, so in a CUDA build this file need not go through nvcc.
#include <Eigen/Core>
#include <cstdio>
#include <weft/blas.hpp>

namespace {

// Eigen's outer stride is the leading dimension.
weft::View<double**, weft::LayoutLeft, weft::HostSpace> view_of(Eigen::Ref<Eigen::MatrixXd> block) {
  return {block.data(),
          weft::LayoutLeft(block.rows(), block.cols()).with_leading_dimension(block.outerStride())};
}

}  // namespace

int main() {
  constexpr int panel = 40;
  constexpr int rest = 161;
  Eigen::MatrixXd a = Eigen::MatrixXd::Random(panel + rest, panel + rest);
  Eigen::MatrixXd expected = a;
  expected.bottomRightCorner(rest, rest) -=
      a.bottomLeftCorner(rest, panel).lazyProduct(a.topRightCorner(panel, rest));

  weft::blas::gemm(-1, view_of(a.bottomLeftCorner(rest, panel)), view_of(a.topRightCorner(panel, rest)), 1,
                   view_of(a.bottomRightCorner(rest, rest)));

  const double difference = (a - expected).norm() / expected.norm();
  std::printf("weft and Eigen differ by %.1e\n", difference);
  return difference < 1e-14 ? 0 : 1;
}
