// The vendor's level 3 and batched products. Matrices are stored by columns, with no padding.
#pragma once

namespace bench {

enum class Level3 { symm, syrk, syr2k, trmm, trsm };

/// On n × n matrices, with a lower triangle, an alpha of 1 and a beta of 0. Complex types take the Hermitian
/// forms. trmm and trsm work on c in place.
template <class T>
void vendor_level3(Level3 routine, bool from_right, int n, const T* a, const T* b, T* c);

/// c = a b for `count` products of m × k by k × n that lie one after another. On a CPU, all but MKL get
/// a parallel loop over its gemm.
void vendor_gemm_batched(int count, int m, int n, int k, const double* a, const double* b, double* c);

}  // namespace bench
