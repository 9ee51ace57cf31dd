// Small, awkward, thin and complex products beside the vendor's BLAS.
#include "products.hpp"
#include "sections.hpp"

void bench::other_shapes_beside_vendor() {
  using weft::LayoutLeft;
  start_table("Small, awkward, thin and complex products", "vendor");
  double product = 1;
  for (const int size : {16, 32, 64, 128, 256})
    product *= gemm_row<double, LayoutLeft, LayoutLeft>(size, size, size);
  std::printf("%-81s %7.2f\n", "gemm double 16 to 256, geometric mean", std::pow(product, 0.2));
  for (const int size : {512, 1000, 1023, 1500}) gemm_row<double, LayoutLeft, LayoutLeft>(size, size, size);
  if (on_gpu) {
    gemm_rows<double>(2048);
    gemm_rows<float>(2048);
  }
  gemm_row<double, LayoutLeft, LayoutLeft>(64, 64, 100'000);
  gemm_row<double, LayoutLeft, LayoutLeft>(100'000, 64, 64);
  gemm_row<double, LayoutLeft, LayoutLeft>(4096, 4096, 64);
  gemm_row<weft::complex<double>, LayoutLeft, LayoutLeft>(2048, 2048, 2048);
  gemv_rows<double>(8192, 8192);
  gemv_rows<double>(1'000'000, 16);
  gemv_rows<double>(16, 1'000'000);
}
