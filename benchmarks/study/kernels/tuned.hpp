// weft's BLAS and the vendor's, behind plain functions, as each instantiation is costly to compile.
#pragma once

#include "kernels/data.hpp"

namespace study {

void tuned_gemm(const Space& space, const Strided<double>& a, const Strided<double>& b,
                const Strided<double>& c);
void tuned_gemv(const Space& space, const Strided<double>& a,
                const weft::View<double*, weft::LayoutStride>& x,
                const weft::View<double*, weft::LayoutStride>& y);
void tuned_axpy(const Space& space, const Strided<double>& x, const Strided<double>& y);

/// blas::gemm and the vendor's GEMM, on three new square matrices.
template <class T>
Trial tuned_products(Index n);

/// The same product of floats in each of blas::gemm's precisions, with their errors.
Trial products_by_precision(Index n);

}  // namespace study
