// error: a host-only file cannot launch a kernel on the GPU
#include <weft/blas.hpp>

void run(const weft::View<double**>& a, const weft::View<double**>& c) { weft::blas::gemm(1, a, a, 0, c); }
