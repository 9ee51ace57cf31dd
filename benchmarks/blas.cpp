// AXPY, GEMV and GEMM beside the vendor's BLAS.
#include "products.hpp"
#include "sections.hpp"

void bench::blas_beside_vendor() {
  start_table("AXPY, GEMV and GEMM beside the vendor's BLAS", "vendor");
  axpy_row<double>(25);
  axpy_row<float>(25);
  gemv_rows<double>(4096, 4096);
  gemv_rows<float>(4096, 4096);
  const auto sizes = on_gpu ? std::vector{4096} : std::vector{1024, 2048};
  for (const int size : sizes) gemm_rows<double>(size);
  for (const int size : sizes) gemm_rows<float>(size);
}
